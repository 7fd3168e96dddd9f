// Follows calls: of whatever leads to a launch, as far as the observer allows,
// and of small helpers for their values. A reference parameter is copied in and
// out.

#include "Frontend/HostOnly.h"
#include "Frontend/Launches/HostInterpreter.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cuda2ir {

static constexpr unsigned MaxCallDepth = 24;
/// A helper's size, and the steps of one call with all that it calls.
static constexpr unsigned MaxHelperNodes = 1000, MaxHelperSteps = 2000;

/// Whether it takes `argv`, so that its result is an input like `atoi`'s.
static bool readsCommandLine(const FunctionDecl &F) {
  return llvm::any_of(F.parameters(), [](const ParmVarDecl *Parameter) {
    QualType Word = Parameter->getType()->getPointeeType();
    return !Word.isNull() && Word->isPointerType() &&
           Word->getPointeeType()->isCharType();
  });
}

SmallVector<const FunctionDecl *> HostInterpreter::callStack() const {
  SmallVector<const FunctionDecl *> Stack;
  for (const Frame *In = Top; In; In = In->IsEntry ? nullptr : In->Caller)
    Stack.push_back(&In->Function);
  return Stack;
}

void HostInterpreter::run(const FunctionDecl &F) {
  SmallVector<HostValue> Arguments;
  for (const ParmVarDecl *Parameter : F.parameters())
    Arguments.push_back(
        freshInput(Formula::Free,
                   Parameter->getIdentifier() ? Parameter->getName() : "arg",
                   Parameter->getType()));
  enter(F, input(Formula::State, "this", AST.VoidPtrTy), Arguments,
        /*IsEntry=*/true);
}

/// Gives the result, `*this` and the parameters as fields.
HostValue HostInterpreter::enter(const FunctionDecl &F, HostValue Object,
                                 ArrayRef<HostValue> Arguments, bool IsEntry) {
  Frame Own{F, Analysis.of(F), Top, IsEntry, ++Frames, Path.size()};
  llvm::SaveAndRestore Inside(Top, &Own);
  llvm::SaveAndRestore Deeper(Depth, Depth + 1);
  for (auto [Parameter, Argument] : llvm::zip(F.parameters(), Arguments))
    set(Parameter, Argument);
  const auto *Method = dyn_cast<CXXMethodDecl>(&F);
  if (Method && !Method->isStatic() && !Method->getParent()->isLambda())
    set(nullptr, Object);
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&F))
    for (const CXXCtorInitializer *Initializer : Constructor->inits()) {
      HostValue V = evaluate(Initializer->getInit()), Whole = read(nullptr);
      const FieldDecl *Field = Initializer->getMember();
      if (Initializer->isDelegatingInitializer())
        Whole = std::move(V);
      else if (Field && !Field->isBitField()) {
        Whole.Fields.resize(Field->getFieldIndex() + 1);
        Whole.Fields.back() = std::move(V);
      }
      set(nullptr, std::move(Whole));
    }
  execute(F.getBody());
  leave({});

  Path.resize(Own.FirstCondition);
  Reachable = true;
  if (Own.Returns.size() == 1)
    llvm::append_range(Path, Own.Returns[0].first.Assumed);
  HostValue State;
  for (const auto &[Exit, Left] : llvm::reverse(Own.Returns))
    State = State.isUnknown() ? Left : merge(Exit.Condition, Left, State);
  return State;
}

const FunctionDecl *HostInterpreter::toFollow(const FunctionDecl *Callee) {
  // The cache may leave out the bodies of the C++ library's functions.
  if (!Callee || Callee->hasAttr<CUDAGlobalAttr>() || isOfCxxLibrary(*Callee))
    return nullptr;
  if (isFromLibrary(*Callee) && !Observer.leadsToLaunch(*Callee) &&
      (isa<CXXMethodDecl>(Callee) || !Callee->getIdentifier() ||
       Callee->getName().starts_with("cuda")))
    return nullptr;
  const FunctionDecl *F = definitionOf(Callee);
  if (!F || Analysis.of(*F).HasErrors || Depth > MaxCallDepth)
    return nullptr;
  for (const Frame *In = Top; In; In = In->Caller)
    if (&In->Function == F)
      return nullptr;
  if (Observer.leadsToLaunch(*F))
    return Observer.follows(*F) ? F : nullptr;
  return Analysis.of(*F).Nodes <= MaxHelperNodes &&
                 (!HelperDeadline || Steps < HelperDeadline)
             ? F
             : nullptr;
}

HostValue HostInterpreter::call(const Expr &Call, const FunctionDecl *Callee,
                                const FunctionDecl *Definition,
                                const HostValue &Object,
                                ArrayRef<const Expr *> Written,
                                MutableArrayRef<HostValue> Arguments) {
  HostValue State;
  if (Definition) {
    llvm::SaveAndRestore Limit(HelperDeadline);
    if (!HelperDeadline && !Observer.leadsToLaunch(*Definition))
      HelperDeadline = Steps + MaxHelperSteps;
    for (HostValue &Argument : Arguments)
      for (HostValue::Target &Each : Argument.Targets)
        Each.PassedAt = Each.PassedAt ? Each.PassedAt : &Call;
    State = enter(*Definition, Object, Arguments, /*IsEntry=*/false);
    if (Arch.affects(Definition))
      State = {};
  }
  for (auto [Index, Argument] : llvm::enumerate(Written)) {
    if (Analysis.accessOf(Callee, Index) != Access::Write)
      continue;
    const Expr *Pointee = Arguments[Index].Pointee;
    if (Argument->isGLValue())
      assign(Argument, State.field(Index + 2));
    else if (Pointee && Arguments[Index].Frame == Top->Number)
      assign(Pointee,
             freshInput(Formula::State, Callee->getName(), Pointee->getType()));
    else
      assign(Argument, {});
  }
  return State;
}

HostValue
HostInterpreter::evaluateConstruction(const CXXConstructExpr &Construct) {
  const CXXConstructorDecl *Constructor = Construct.getConstructor();
  const CXXRecordDecl &Class = *Constructor->getParent();
  HostValue Given;
  for (const Expr *Argument : Construct.arguments())
    Given.Fields.push_back(evaluate(Argument));
  bool IsDim3 = Class.getName() == "dim3" &&
                Class.getDeclContext()->getRedeclContext()->isTranslationUnit();
  if (Construct.getNumArgs() == 1 && (IsDim3 || Constructor->isTrivial()))
    return Given.Fields[0];
  if (IsDim3 || !Reachable)
    return Given;
  if (isPlainPair(Class) && Construct.getNumArgs() == 2) {
    for (auto [V, Field, Written] :
         llvm::zip(Given.Fields, Class.fields(), Construct.arguments()))
      V = V.Number || AST.hasSameUnqualifiedType(Field->getType(),
                                                 Written->getType())
              ? convert(V, Field->getType(), AST)
              : HostValue();
    return Given;
  }
  // A copy of a library's object, such as a tensor, has the same inputs.
  if (Constructor->isCopyOrMoveConstructor() && isFromLibrary(*Constructor))
    return {nullptr, {}, Given.Fields[0].Name, Given.Fields[0].NameKind};
  bool IsPlain = !Class.isUnion() && !Construct.getType()->isArrayType();
  HostValue Made =
      call(Construct, Constructor, IsPlain ? toFollow(Constructor) : nullptr,
           {}, {Construct.getArgs(), Construct.getNumArgs()}, Given.Fields)
          .field(1);
  return Made.isUnknown() && Construct.getNumArgs()
             ? evaluateConstant(&Construct)
             : Made;
}

/// Has Clang run a `constexpr` function on the integers that we have for its
/// arguments. Such a function is often a table, too long for us to follow.
HostValue HostInterpreter::foldCall(const CallExpr &Call,
                                    ArrayRef<HostValue> Arguments) {
  if (Call.getStmtClass() != Stmt::CallExprClass ||
      Arguments.size() != Call.getNumArgs())
    return evaluateConstant(&Call);
  llvm::hash_code Key = llvm::hash_value(Call.getDirectCallee());
  for (auto [Written, Argument] : llvm::zip(Call.arguments(), Arguments)) {
    if (!Argument.count() || Written->isGLValue())
      return evaluateConstant(&Call);
    Key = llvm::hash_combine(Key, *Argument.count());
  }
  auto [Known, IsNew] = Folded.try_emplace(Key);
  if (!IsNew)
    return Known->second;
  SmallVector<Expr *> Literals;
  for (auto [Written, Argument] : llvm::zip(Call.arguments(), Arguments))
    Literals.push_back(ImplicitCastExpr::Create(
        AST, Written->getType(), CK_IntegralCast,
        IntegerLiteral::Create(AST, llvm::APInt(64, *Argument.count()),
                               AST.UnsignedLongLongTy, Call.getRParenLoc()),
        nullptr, VK_PRValue, {}));
  return Known->second = evaluateConstant(CallExpr::Create(
             AST, const_cast<Expr *>(Call.getCallee()), Literals,
             Call.getType(), Call.getValueKind(), Call.getRParenLoc(), {}));
}

HostValue HostInterpreter::evaluateCall(const CallExpr &Call) {
  if (returnsItsArgument(Call))
    return evaluate(Call.getArg(0));
  // For a method this is the object.
  HostValue Object = evaluate(Call.getCallee());
  const FunctionDecl *Callee = Call.getDirectCallee();
  if (!Callee && Object.Targets.size() == 1 &&
      constantOf(Object.Targets[0].When))
    Callee = Object.Targets[0].Function;
  ArrayRef<const Expr *> Written(Call.getArgs(), Call.getNumArgs());
  const Expr *Self = nullptr;
  if (isa<CXXOperatorCallExpr>(Call) && isa<CXXMethodDecl>(Callee)) {
    Self = Written.consume_front();
    Object = isa<LambdaExpr>(Self->IgnoreImplicit()->IgnoreParenImpCasts())
                 ? HostValue()
                 : evaluate(Self);
  }
  SmallVector<HostValue> Arguments;
  for (const Expr *Argument : Written)
    Arguments.push_back(evaluate(Argument));
  if (const auto *Launch = dyn_cast<CUDAKernelCallExpr>(&Call))
    // On the device side, the kernel and its parameters come first.
    for (const Expr *E : Launch->getConfig()->arguments())
      if (!E->getType()->isPointerType())
        Arguments.push_back(evaluate(E));
  if (!Reachable)
    return {};
  if (isPlainAssignment(Call)) {
    assign(Self,
           Arch.touches(Call.getSourceRange()) ? HostValue() : Arguments[0]);
    return Arguments[0];
  }
  if (Call.getDirectCallee() && isFromLibrary(*Callee))
    if (std::optional<HostValue> V = callLibrary(Call, Object, Arguments))
      return *V;

  const FunctionDecl *Definition =
      isa<CUDAKernelCallExpr>(Call) ? nullptr : toFollow(Callee);
  if (!Definition)
    Observer.onCall(Call, Object, Arguments, *this);
  HostValue V =
      call(Call, Call.getDirectCallee(), Definition, Object, Written, Arguments)
          .field(0);
  if (Callee && (Callee->isNoReturn() || calleeName(Call) == "__assert_fail") &&
      !Arch.touches(Call.getBeginLoc()))
    Reachable = false;
  if (Call.getType()->isVoidType() || Arch.affects(Call.getCallee()))
    return {};
  if (Callee && (Callee->isConstexpr() || Callee->getBuiltinID()) &&
      !constantOf(V.Number))
    if (HostValue Known =
            Call.getDirectCallee() ? foldCall(Call, Arguments) : HostValue();
        !Known.isUnknown())
      return Known;
  if (Callee && readsCommandLine(*Callee) && !V.count())
    return freshInput(Formula::State, calleeName(Call).str() + "()",
                      Call.getType());
  return V.isUnknown() ? resultOfUnknown(Call, Object, Arguments) : V;
}

} // namespace cuda2ir
