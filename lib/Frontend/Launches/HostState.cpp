// The interpreter's variables and inputs, and how its paths part and join.
// Every change is logged, so a branch costs only as much as it changes.

#include "Frontend/Launches/HostInterpreter.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTLambda.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cuda2ir {

static constexpr unsigned MaxDepth = 32, MaxElements = 16, MaxConditions = 64;

static StringRef nameOf(const VarDecl *Var) {
  return !Var ? "this" : Var->getIdentifier() ? Var->getName() : "unnamed";
}

/// Of an input that describes the device or the command line; otherwise 0.
static Numeric usualValue(StringRef Name) {
  return llvm::StringSwitch<Numeric>(Name.substr(Name.rfind('.') + 1))
      .Cases({"warpSize", "warp_size"}, 32)
      .Case("maxThreadsPerBlock", 1024)
      .Case("maxThreadsPerMultiProcessor", 2048)
      .Case("multiProcessorCount", 4)
      .Cases({"sharedMemPerBlock", "sharedMemPerBlockOptin"}, 48 << 10)
      .StartsWith("maxGridSize[", 65535)
      .StartsWith("maxThreadsDim[", 1024)
      .Case("argc", 1)
      .Default(0);
}

HostValue HostInterpreter::input(Formula::KindType Kind, std::string Name,
                                 QualType T) {
  T = T.getNonReferenceType();
  if (std::optional<NumberType> Type = numberTypeOf(T, AST))
    return {makeLeaf(Kind, *Type, usualValue(Name), Name)};
  // What a pointer leads to is a structure with rules of its own.
  if (T->isPointerType() && Kind == Formula::Free)
    Kind = Formula::State;
  return {nullptr, {}, std::move(Name), Kind};
}

HostValue HostInterpreter::freshInput(Formula::KindType Kind, StringRef Name,
                                      QualType T) {
  unsigned Count = ++NameCounts[Name];
  return input(Kind,
               Count == 1 ? Name.str() : (Name + "#" + Twine(Count)).str(), T);
}

FormulaRef HostInterpreter::conditionOf(const HostValue &V) {
  return V.Number ? makeFormula(Formula::Cast, BoolType, {V.Number})
                  : freshInput(Formula::Opaque, "if", AST.BoolTy).Number;
}

HostValue HostInterpreter::member(const HostValue &Object,
                                  const FieldDecl &Field) {
  QualType T = Field.getType();
  if (T->isReferenceType() || T.isVolatileQualified() || Field.isMutable())
    return {};
  HostValue V = Object.field(Field.getFieldIndex());
  if (!V.isUnknown() || Object.Name.empty())
    return V;
  return input(Object.NameKind, Object.Name + "." + Field.getName().str(), T);
}

HostValue HostInterpreter::dereference(const HostValue &Pointer) {
  if (Pointer.Pointee && Pointer.Frame == Top->Number &&
      locate(Pointer.Pointee))
    return evaluate(Pointer.Pointee);
  return {nullptr, {}, Pointer.Name, Pointer.NameKind};
}

HostValue HostInterpreter::readOutside(const VarDecl &Var) {
  if (auto [Known, IsNew] = Outside.try_emplace(&Var); !IsNew)
    return Known->second;
  QualType T = Var.getType();
  bool IsSame = !Arch.affects(&Var);
  const Expr *Init = isa<ParmVarDecl>(Var) ? nullptr : Var.getAnyInitializer();
  HostValue First;
  if (Init && IsSame && Depth < MaxDepth && Analysis.of(Init).Nodes < 4096) {
    // The initialiser ran earlier, so the current local values do not apply.
    Frame Earlier{Top->Function, Top->All, nullptr,
                  true,          ++Frames, Path.size()};
    llvm::SaveAndRestore Own(Top, &Earlier);
    llvm::SaveAndRestore Deeper(Depth, Depth + 1);
    explore(makeBool(true), [&] { First = evaluate(Init); });
  }
  // Past our limits, fall back on the value that Clang computed.
  if (IsSame && !constantOf(First.Number) && Var.isConstexpr() &&
      Var.getEvaluatedValue())
    if (HostValue V = HostValue::from(*Var.getEvaluatedValue()); !V.isUnknown())
      First = V;
  if (!T.isConstant(AST) || T.isVolatileQualified() || First.isUnknown()) {
    HostValue Changed =
        freshInput(IsSame ? Formula::State : Formula::Opaque, nameOf(&Var), T);
    // A global most often keeps the value that it starts with.
    First = First.count() > 0u
                ? merge(freshInput(Formula::State, "if", AST.BoolTy).Number,
                        Changed, First)
                : Changed;
  }
  return Outside[&Var] = First;
}

/// Whether a lambda sees the present value of a variable from outside it.
static bool capturesByReference(const FunctionDecl &Operator,
                                const VarDecl *Var) {
  return llvm::any_of(cast<CXXMethodDecl>(Operator).getParent()->captures(),
                      [&](const LambdaCapture &Capture) {
                        return Capture.getCaptureKind() == LCK_ByRef &&
                               Capture.getCapturedVar() == Var;
                      });
}

HostValue HostInterpreter::read(const VarDecl *Var) {
  bool IsPresent = true;
  for (const Frame *In = Top; In; In = In->Caller) {
    bool IsLambda = isLambdaCallOperator(&In->Function);
    if (auto Known = In->Values.find(Var); Known != In->Values.end())
      return IsPresent || !In->All.Assigned.contains(Var) ? Known->second
                                                          : HostValue();
    IsPresent &=
        !In->IsEntry && (!IsLambda || capturesByReference(In->Function, Var));
    if (!Var &&
        !(IsLambda && In->Caller &&
          In->Function.getParent()->getParent() == &In->Caller->Function))
      break;
  }
  return Var ? readOutside(*Var) : HostValue();
}

void HostInterpreter::store(const VarDecl *Var, HostValue V) {
  if (auto [Known, IsNew] = Top->Values.try_emplace(Var, V); !IsNew)
    Top->Trail.emplace_back(Var, std::exchange(Known->second, std::move(V)));
}

void HostInterpreter::set(const VarDecl *Var, HostValue V) {
  const FunctionDecl &F = Top->Function;
  bool IsTracked = !Top->All.Escaped.contains(Var);
  if (!Var)
    IsTracked = isa<CXXConstructorDecl>(F) ? IsTracked
                                           : !Top->All.Assigned.contains(Var);
  else if (!Var->hasLocalStorage() || Var->getDeclContext() != &F)
    return;
  else
    IsTracked &=
        !Var->getType().isVolatileQualified() && !Arch.affects(Var) &&
        (Var->getType().isConstQualified() || !Var->getIdentifier() ||
         !Arch.isNamedInSkippedText(Var->getName(), F.getSourceRange()));
  // An object that comes from outside has no certain parts to lose.
  if (!IsTracked && !V.Name.empty())
    V = {nullptr, {}, V.Name, std::max(V.NameKind, Formula::State)};
  else if (!IsTracked || V.isUnknown())
    V = freshInput(Formula::Opaque, nameOf(Var),
                   Var ? Var->getType() : AST.VoidPtrTy);
  store(Var, std::move(V));
}

std::optional<HostInterpreter::Location>
HostInterpreter::locate(const Expr *E) {
  E = E->IgnoreParens();
  if (isa<CXXThisExpr>(E))
    return Top->Values.contains(nullptr) ? std::optional(Location())
                                         : std::nullopt;
  if (const auto *Reference = dyn_cast<DeclRefExpr>(E)) {
    const auto *Var = dyn_cast<VarDecl>(Reference->getDecl());
    return Var ? std::optional(Location{Var}) : std::nullopt;
  }
  std::optional<Location> Whole;
  if (const auto *Member = dyn_cast<MemberExpr>(E)) {
    const auto *Field = dyn_cast<FieldDecl>(Member->getMemberDecl());
    if (Field && !Field->isBitField() && (Whole = locate(Member->getBase())))
      Whole->Indices.emplace_back(Field->getFieldIndex(),
                                  Field->getParent()->isUnion());
  } else if (const auto *Element = dyn_cast<ArraySubscriptExpr>(E)) {
    const Expr *Array = Element->getBase()->IgnoreParenImpCasts();
    std::optional<uint64_t> Index = Element->getIdx()->HasSideEffects(AST)
                                        ? std::nullopt
                                        : evaluate(Element->getIdx()).count();
    if (Array->getType()->isArrayType() && Index && *Index < MaxElements &&
        (Whole = locate(Array)))
      Whole->Indices.emplace_back(*Index, false);
  }
  return Whole;
}

void HostInterpreter::assign(const Expr *Target, HostValue V) {
  std::optional<Location> At = locate(Target);
  if (!At) {
    // Whatever variable the target is part of has changed.
    const auto *Cast = dyn_cast<CastExpr>(Target);
    if (Cast && Cast->getCastKind() == CK_LValueToRValue)
      return;
    for (const Stmt *Part : Target->children())
      if (const auto *E = dyn_cast_or_null<Expr>(Part);
          E && (E->isGLValue() || E->getType()->isPointerType()))
        assign(E, {});
    return;
  }
  HostValue Whole = read(At->Var), *Part = &Whole;
  for (auto [Index, IsUnion] : At->Indices) {
    for (size_t I = 0; IsUnion && I < Part->Fields.size(); ++I)
      if (I != Index)
        Part->Fields[I] = {};
    Part->Fields.resize(std::max<size_t>(Part->Fields.size(), Index + 1));
    Part = &Part->Fields[Index];
  }
  *Part = V.isUnknown() && Part != &Whole
              ? freshInput(Formula::Opaque, nameOf(At->Var), Target->getType())
              : std::move(V);
  set(At->Var, std::move(Whole));
}

void HostInterpreter::forget(const Mutations &Changes) {
  for (const VarDecl *Var : Changes.Assigned)
    if (Top->Values.contains(Var) && !Top->All.Escaped.contains(Var))
      set(Var, {});
}

void HostInterpreter::assume(const FormulaRef &Condition) {
  if (std::optional<Numeric> Holds = constantOf(Condition))
    Reachable &= *Holds != 0;
  else
    Path.push_back(conditionOf({Condition}));
}

HostInterpreter::Branch HostInterpreter::since(Mark Start) {
  Branch Made{Reachable, makeBool(true)};
  if (!Reachable)
    return Made;
  ArrayRef<FormulaRef> Assumed = path().drop_front(Start.Conditions);
  Made.Assumed = Assumed.take_back(MaxConditions);
  for (const FormulaRef &Each : llvm::reverse(Made.Assumed))
    Made.Condition = makeBoth(Each, Made.Condition);
  if (!Made.Condition || Assumed.size() > MaxConditions)
    Made.Condition = conditionOf({});
  for (auto &[Var, Earlier] : llvm::drop_begin(Top->Trail, Start.Changes))
    Made.Changed.try_emplace(Var, Top->Values[Var]);
  return Made;
}

void HostInterpreter::goBack(Mark Start) {
  for (auto &Trail = Top->Trail; Trail.size() > Start.Changes; Trail.pop_back())
    Top->Values[Trail.back().first] = std::move(Trail.back().second);
  Path.resize(Start.Conditions);
}

HostInterpreter::Branch
HostInterpreter::explore(const FormulaRef &Condition,
                         llvm::function_ref<void()> Run) {
  llvm::SaveAndRestore Before(Reachable);
  Mark Start = mark();
  assume(Condition);
  Run();
  Branch Made = since(Start);
  Made.Condition = conditionOf({Condition});
  goBack(Start);
  return Made;
}

/// The first branch whose condition holds is the one that was taken.
void HostInterpreter::join(std::vector<Branch> Branches) {
  llvm::erase_if(Branches, [](const Branch &B) { return !B.IsReachable; });
  if (!(Reachable = !Branches.empty()))
    return;
  if (Branches.size() == 1)
    llvm::append_range(Path, Branches[0].Assumed);
  llvm::SetVector<const VarDecl *> Changed;
  for (const Branch &Each : Branches)
    Changed.insert_range(llvm::make_first_range(Each.Changed));
  for (const VarDecl *Var : Changed) {
    HostValue V;
    for (const Branch &Each : llvm::reverse(Branches)) {
      const auto *Own = Each.Changed.find(Var);
      const HostValue &Here =
          Own == Each.Changed.end() ? Top->Values[Var] : Own->second;
      V = &Each == &Branches.back() ? Here : merge(Each.Condition, Here, V);
    }
    set(Var, std::move(V));
  }
}

void HostInterpreter::branch(const FormulaRef &Condition,
                             llvm::function_ref<void()> Then,
                             llvm::function_ref<void()> Else) {
  FormulaRef Known = conditionOf({Condition});
  std::vector<Branch> Both;
  Both.push_back(explore(Known, Then));
  Both.push_back(explore(makeNot(Known), Else));
  // A label can make a branch reachable whose condition is false.
  if (Both[0].IsReachable && Both[1].IsReachable && constantOf(Known))
    Both[0].Condition = conditionOf({});
  join(std::move(Both));
}

} // namespace cuda2ir
