#include "Frontend/Reachability.h"

#include "Frontend/Dialect/Dialect.h"
#include "Frontend/Dialect/Repairs.h"
#include "Frontend/Internals/Internals.h"
#include "Frontend/NvccWarnings.h"

#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Sema/Sema.h"

#include <deque>

using namespace clang;

namespace cuda2ir {
namespace {

class DeviceWalker {
public:
  DeviceWalker(Sema &S, const CompileOptions &Options)
      : S(S), SM(S.getSourceManager()), Options(Options) {}

  ReachedCode run(ArrayRef<DeclaratorDecl *> Roots) {
    for (DeclaratorDecl *Root : Roots)
      enqueue(Root, Root->getLocation());
    for (; !Pending.empty(); Pending.pop_front()) {
      Current = Pending.front();
      if (auto *F = dyn_cast<FunctionDecl>(Current.Entity))
        walkFunction(F);
      else if (auto *Var = cast<VarDecl>(Current.Entity)->getDefinition())
        walkVariable(Var);
    }
    return std::move(Reached);
  }

private:
  struct Work {
    DeclaratorDecl *Entity = nullptr;
    SourceLocation UserLoc;
    /// In device-only code a host call is an error, elsewhere a warning.
    bool DeviceOnly = true;
  };

  /// Loc itself, or the user's line that led into the library that holds it.
  SourceLocation userLoc(SourceLocation Loc) const {
    bool IsUsers = Loc.isValid() && !SM.isInSystemHeader(SM.getFileLoc(Loc)) &&
                   !(Current.Entity && Current.Entity->isImplicit());
    return IsUsers || Current.UserLoc.isInvalid() ? Loc : Current.UserLoc;
  }

  void enqueue(DeclaratorDecl *D, SourceLocation Loc) {
    if (!Reached
             .try_emplace(cast<NamedDecl>(D->getCanonicalDecl()), userLoc(Loc))
             .second)
      return;
    bool DeviceOnly = true;
    if (auto *F = dyn_cast<FunctionDecl>(D)) {
      ExecutionSpace Space = declaredSpace(*F);
      DeviceOnly =
          Space.Device ? !Space.Host : F->isDefaulted() && Current.DeviceOnly;
    }
    Pending.push_back({D, userLoc(Loc), DeviceOnly});
  }

  void use(const FunctionDecl *Callee, SourceLocation Loc,
           const Expr *Call = nullptr) {
    auto *F = const_cast<FunctionDecl *>(Callee);
    if (!F || F->isTrivial() || F->isConsteval())
      return;
    if (!F->hasAttr<CUDAGlobalAttr>() && !runsOnDevice(*F)) {
      if (!Call || !isInDeadOperand(Current.Entity->getBody(), *Call))
        reportHostCall(F, Loc);
      // CodeGen would emit a member that is defined in its class by itself.
      if (FunctionDecl *Definition = F->getDefinition())
        dropBody(*Definition);
      return;
    }
    if (Current.DeviceOnly && needsRelaxedConstexpr(*F, Options) &&
        !SM.isInSystemHeader(SM.getFileLoc(Loc)) &&
        !(Call && Call->isEvaluatable(S.Context)))
      reportCustom(
          S.Diags, userLoc(Loc),
          "device code calls the constexpr host function %q0, which needs "
          "--expt-relaxed-constexpr")
          << F;
    enqueue(F, Loc);
  }

  /// nvcc drops an operand that a constant condition rules out.
  bool isInDeadOperand(const Stmt *Node, const Expr &Call,
                       bool IsDead = false) const {
    if (!Node || Node == &Call)
      return Node && IsDead;
    const Expr *Dead = nullptr;
    bool Value;
    auto IsKnown = [&](const Expr *Condition) {
      return !Condition->isValueDependent() &&
             Condition->EvaluateAsBooleanCondition(Value, S.Context);
    };
    if (const auto *Choice = dyn_cast<ConditionalOperator>(Node);
        Choice && IsKnown(Choice->getCond()))
      Dead = Value ? Choice->getFalseExpr() : Choice->getTrueExpr();
    if (const auto *Logic = dyn_cast<BinaryOperator>(Node);
        Logic && Logic->isLogicalOp() && IsKnown(Logic->getLHS()) &&
        Value == (Logic->getOpcode() == BO_LOr))
      Dead = Logic->getRHS();
    return llvm::any_of(Node->children(), [&](const Stmt *Child) {
      return isInDeadOperand(Child, Call, IsDead || Child == Dead);
    });
  }

  void reportHostCall(const FunctionDecl *F, SourceLocation Loc) {
    if (!Reported.insert({F, userLoc(Loc)}).second)
      return;
    if (Current.DeviceOnly)
      reportCustom(S.Diags, userLoc(Loc),
                   "device code calls the host function %q0")
          << F;
    else if (!SM.isInSystemHeader(SM.getFileLoc(Loc)))
      S.Diags.Report(
          userLoc(Loc),
          diagnosticID(S.Diags, NvccWarning::CrossExecutionSpaceCall))
          << F;
    else
      return;
    S.Diag(F->getLocation(), diag::note_previous_decl) << F;
  }

  void destroy(QualType T, SourceLocation Loc) {
    if (const auto *Record =
            T->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
        Record && Record->hasDefinition())
      use(Record->getDestructor(), Loc);
  }

  /// A constructor stores the vtable, which uses every virtual function.
  void useVirtualFunctions(const CXXRecordDecl *Record, SourceLocation Loc) {
    for (const CXXMethodDecl *Method : Record->methods())
      if (Method->isVirtual() && !Method->isPureVirtual() &&
          runsOnDevice(*Method))
        enqueue(const_cast<CXXMethodDecl *>(Method), Loc);
  }

  /// Reports the device-only errors that Sema deferred for this function.
  void reportDeferred(const FunctionDecl *F) {
    auto Deferred = S.DeviceDeferredDiags.find(F);
    if (Deferred == S.DeviceDeferredDiags.end())
      return;
    for (const auto &[Loc, Message] : Deferred->second)
      Message.Emit(S.Diags.Report(Loc, Message.getDiagID()));
    if (Current.UserLoc != F->getLocation())
      S.Diag(Current.UserLoc, diag::note_used_here);
  }

  void walkFunction(FunctionDecl *Declared) {
    FunctionDecl *F = Declared->getDefinition();
    if (!F)
      return;
    reportDeferred(F);
    SourceLocation Loc = F->getLocation();
    if (auto *Constructor = dyn_cast<CXXConstructorDecl>(F)) {
      for (CXXCtorInitializer *Initializer : Constructor->inits())
        walk(Initializer->getInit());
      useVirtualFunctions(Constructor->getParent(), Loc);
    } else if (auto *Destructor = dyn_cast<CXXDestructorDecl>(F)) {
      if (!Destructor->getParent()->isUnion())
        for (const FieldDecl *Member : Destructor->getParent()->fields())
          destroy(Member->getType(), Loc);
      for (const CXXBaseSpecifier &Base : Destructor->getParent()->bases())
        destroy(Base.getType(), Loc);
    } else if (auto *Method = dyn_cast<CXXMethodDecl>(F);
               Method && Method->isLambdaStaticInvoker() &&
               !Method->getParent()->isGenericLambda()) {
      use(Method->getParent()->getLambdaCallOperator(), Loc);
    }
    walk(F->getBody());
  }

  /// Only a constant initialiser is kept, so only its addresses count as uses.
  void walkVariable(VarDecl *Var) {
    finishMemorySpace(S, *Var);
    rejectWideShifts(*Var);
    rejectDynamicMember(*Var);
    if (Var->hasInit() && !Var->hasAttr<CUDASharedAttr>())
      if (const APValue *Value = Var->evaluateValue())
        walkConstant(*Value, Var->getLocation());
  }

  void walkConstant(const APValue &Value, SourceLocation Loc) {
    if (Value.isLValue()) {
      const auto *Base = Value.getLValueBase().dyn_cast<const ValueDecl *>();
      useDeclaration(Base, Loc);
    } else if (Value.isMemberPointer()) {
      useDeclaration(Value.getMemberPointerDecl(), Loc);
    } else if (Value.isArray()) {
      for (unsigned I = 0; I < Value.getArrayInitializedElts(); ++I)
        walkConstant(Value.getArrayInitializedElt(I), Loc);
    } else if (Value.isStruct()) {
      for (unsigned I = 0; I < Value.getStructNumBases(); ++I)
        walkConstant(Value.getStructBase(I), Loc);
      for (unsigned I = 0; I < Value.getStructNumFields(); ++I)
        walkConstant(Value.getStructField(I), Loc);
    } else if (Value.isUnion()) {
      walkConstant(Value.getUnionValue(), Loc);
    }
  }

  void useDeclaration(const ValueDecl *D, SourceLocation Loc) {
    if (const auto *F = dyn_cast_or_null<FunctionDecl>(D))
      use(F, Loc);
    else if (const auto *Var = dyn_cast_or_null<VarDecl>(D);
             Var && Var->hasGlobalStorage())
      enqueue(const_cast<VarDecl *>(Var), Loc);
  }

  /// A reference that is no ODR-use reads only the value of a constant.
  void refer(const ValueDecl *D, NonOdrUseReason NotUsed, SourceLocation Loc) {
    if (!NotUsed)
      useDeclaration(D, Loc);
    else if (const auto *Var = dyn_cast<VarDecl>(D);
             Var && Constants.insert(Var).second)
      rejectWideShifts(*Var);
  }

  void walkDeclarations(DeclStmt *Statement) {
    for (Decl *D : Statement->decls()) {
      auto *Var = dyn_cast<VarDecl>(D);
      if (!Var)
        continue;
      if (Var->hasGlobalStorage()) {
        enqueue(Var, Var->getLocation());
        continue;
      }
      finishMemorySpace(S, *Var);
      rejectWideShifts(*Var);
      keepTemporaryAlive(*Var);
      if (const APValue *Value =
              Var->isConstexpr() ? Var->evaluateValue() : nullptr)
        walkConstant(*Value, Var->getLocation());
      else
        Stack.push_back(Var->getInit());
      destroy(Var->getType(), Var->getLocation());
      if (auto *Decomposition = dyn_cast<DecompositionDecl>(Var))
        for (BindingDecl *Binding : Decomposition->flat_bindings())
          if (VarDecl *Holder = Binding->getHoldingVar())
            Stack.push_back(Holder->getInit());
    }
  }

  /// Returns whether the statement's children are still to be walked.
  bool visitCall(CallExpr *Call) {
    FunctionDecl *Callee = Call->getDirectCallee();
    if (isa<CUDAKernelCallExpr>(Call) && !Options.Relocatable) {
      reportCustom(S.Diags, userLoc(Call->getExprLoc()),
                   "a kernel launch in device code needs -rdc=true",
                   Current.DeviceOnly ? DiagnosticsEngine::Error
                                      : DiagnosticsEngine::Warning);
      return false;
    }
    if (Call->isUnevaluatedBuiltinCall(S.Context))
      return false;
    if (!Callee)
      return true;
    use(Callee, Call->getExprLoc(), Call);
    if (auto *Member =
            dyn_cast<MemberExpr>(Call->getCallee()->IgnoreParenImpCasts()))
      Stack.push_back(Member->getBase());
    if (auto *Launch = dyn_cast<CUDAKernelCallExpr>(Call))
      Stack.push_back(Launch->getConfig());
    llvm::append_range(Stack, Call->arguments());
    return false;
  }

  bool visit(Stmt *Node) {
    if (isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr, ConstantExpr,
            RequiresExpr, ConceptSpecializationExpr>(Node))
      return false;
    SourceLocation Loc =
        isa<Expr>(Node) ? cast<Expr>(Node)->getExprLoc() : SourceLocation();
    checkToleratedForm(S, *Node);
    if (auto *Call = dyn_cast<CallExpr>(Node))
      return visitCall(Call);
    if (auto *Declarations = dyn_cast<DeclStmt>(Node)) {
      walkDeclarations(Declarations);
      return false;
    }
    if (auto *Lambda = dyn_cast<LambdaExpr>(Node)) {
      llvm::append_range(Stack, Lambda->capture_inits());
      return false;
    }
    if (auto *If = dyn_cast<IfStmt>(Node); If && If->isConstexpr()) {
      Stack.insert(Stack.end(),
                   {If->getInit(),
                    If->getNondiscardedCase(S.Context).value_or(nullptr)});
      return false;
    }

    defineConstantOperation(S.Context, *Node);
    if (auto *Reference = dyn_cast<DeclRefExpr>(Node)) {
      refer(Reference->getDecl(), Reference->isNonOdrUse(), Loc);
    } else if (auto *Member = dyn_cast<MemberExpr>(Node)) {
      refer(Member->getMemberDecl(), Member->isNonOdrUse(), Loc);
    } else if (auto *Construct = dyn_cast<CXXConstructExpr>(Node)) {
      use(Construct->getConstructor(), Loc, Construct);
    } else if (auto *Inherited = dyn_cast<CXXInheritedCtorInitExpr>(Node)) {
      use(Inherited->getConstructor(), Loc);
    } else if (auto *Temporary = dyn_cast<CXXBindTemporaryExpr>(Node)) {
      destroy(Temporary->getType(), Loc);
    } else if (auto *New = dyn_cast<CXXNewExpr>(Node)) {
      use(New->getOperatorNew(), Loc);
    } else if (auto *Delete = dyn_cast<CXXDeleteExpr>(Node)) {
      use(Delete->getOperatorDelete(), Loc);
      destroy(Delete->getDestroyedType(), Loc);
    } else if (auto *Argument = dyn_cast<CXXDefaultArgExpr>(Node)) {
      Stack.push_back(Argument->getExpr());
    } else if (auto *Default = dyn_cast<CXXDefaultInitExpr>(Node)) {
      Stack.push_back(Default->getExpr());
    } else if (auto *List = dyn_cast<InitListExpr>(Node)) {
      Stack.push_back(List->getArrayFiller());
    } else if (auto *Opaque = dyn_cast<OpaqueValueExpr>(Node)) {
      Stack.push_back(Opaque->getSourceExpr());
    } else if (auto *Asm = dyn_cast<GCCAsmStmt>(Node)) {
      spliceConstantOperands(S, *Asm);
    } else if (isa<CXXTypeidExpr>(Node) ||
               (isa<CXXDynamicCastExpr>(Node) &&
                cast<CastExpr>(Node)->getCastKind() == CK_Dynamic)) {
      reportCustom(S.Diags, userLoc(Loc), "device code cannot use %0")
          << (isa<CXXTypeidExpr>(Node) ? "typeid" : "dynamic_cast");
    }
    return true;
  }

  void walk(Stmt *Body) {
    Stack.push_back(Body);
    while (!Stack.empty()) {
      Stmt *Node = Stack.pop_back_val();
      size_t Start = Stack.size();
      if (Node && visit(Node))
        llvm::append_range(Stack, Node->children());
      std::reverse(Stack.begin() + Start, Stack.end());
    }
  }

  Sema &S;
  const SourceManager &SM;
  const CompileOptions &Options;
  ReachedCode Reached;
  std::deque<Work> Pending;
  Work Current;
  SmallVector<Stmt *, 64> Stack;
  llvm::DenseSet<const VarDecl *> Constants;
  llvm::DenseSet<std::pair<const Decl *, SourceLocation>> Reported;
};

} // namespace

ReachedCode reachDeviceCode(Sema &S, ArrayRef<DeclaratorDecl *> Roots,
                            const CompileOptions &Options) {
  return DeviceWalker(S, Options).run(Roots);
}

} // namespace cuda2ir
