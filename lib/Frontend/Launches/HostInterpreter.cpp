#include "Frontend/Launches/HostInterpreter.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cuda2ir {

/// Enough to find a power of two for a block.
static constexpr unsigned MaxIterations = 32, MaxUnrolledNodes = 120;

void HostInterpreter::declare(const VarDecl &Var) {
  if (!Var.hasLocalStorage())
    return void(explore(conditionOf({}), [&] { evaluate(Var.getInit()); }));
  HostValue V = evaluate(Var.getInit());
  // A reference would have to follow the changes of what it names.
  if (Var.getType()->isReferenceType() && !isa<FullExpr>(Var.getInit()))
    V = {nullptr, {}, V.Name, V.NameKind};
  else if (Var.getType()->isReferenceType() &&
           !isa<MaterializeTemporaryExpr>(
               cast<FullExpr>(Var.getInit())->getSubExpr()))
    V = {};
  if (auto Type = numberTypeOf(Var.getType(), AST); Type && !Var.hasInit())
    V = {makeLeaf(Formula::Undefined, *Type, 0)};
  set(&Var, std::move(V));
}

void HostInterpreter::leave(const HostValue &Result) {
  if (!Reachable)
    return;
  HostValue State;
  State.Fields = {Result, Top->Values.lookup(nullptr)};
  for (const ParmVarDecl *Parameter : Top->Function.parameters())
    State.Fields.push_back(Parameter->getType()->isReferenceType()
                               ? Top->Values.lookup(Parameter)
                               : HostValue());
  Top->Returns.emplace_back(since({Top->Trail.size(), Top->FirstCondition}),
                            std::move(State));
}

void HostInterpreter::executeSwitch(const SwitchStmt &Switch) {
  execute(Switch.getInit());
  execute(Switch.getConditionVariableDeclStmt());
  QualType T = Switch.getCond()->getType();
  HostValue Chosen = evaluate(Switch.getCond());
  if (!Chosen.Number || Arch.touches(Switch.getSourceRange()))
    Chosen = freshInput(Formula::Opaque, "switch", T);
  auto Matches = [&](const CaseStmt &Case) {
    auto Test = [&](BinaryOperatorKind How, const Expr *Bound) {
      return conditionOf(calculate(
          How, Chosen, convert(evaluate(Bound), T, AST), AST.BoolTy, AST));
    };
    return Case.getRHS() ? makeBoth(Test(BO_GE, Case.getLHS()),
                                    Test(BO_LE, Case.getRHS()))
                         : Test(BO_EQ, Case.getLHS());
  };
  llvm::DenseMap<const SwitchCase *, FormulaRef> Entries;
  FormulaRef NoCase = makeBool(true);
  bool HasDefault = false;
  for (const SwitchCase *Label = Switch.getSwitchCaseList(); Label;
       Label = Label->getNextSwitchCase()) {
    const auto *Case = dyn_cast<CaseStmt>(Label);
    HasDefault |= !Case;
    if ((Entries[Label] = Case ? Matches(*Case) : nullptr))
      NoCase = conditionOf({makeBoth(makeNot(Entries[Label]), NoCase)});
  }
  const auto *Block = dyn_cast<CompoundStmt>(Switch.getBody());
  SmallVector<const Stmt *> Parts = {Switch.getBody()};
  if (Block)
    Parts.assign(Block->body_begin(), Block->body_end());
  size_t Labels = 0;
  for (const Stmt *Part : Parts)
    for (; isa<SwitchCase>(Part); Part = cast<SwitchCase>(Part)->getSubStmt())
      ++Labels;
  if (Labels != Entries.size())
    return executeUnordered(*Switch.getBody());

  bool IsEntered = Reachable;
  BreakTarget Target{mark()};
  llvm::SaveAndRestore Inner(Top->Breaks, &Target);
  Reachable = false;
  for (const Stmt *Part : Parts) {
    // A label joins the jump to it with the case that falls through.
    FormulaRef Missed = makeBool(true);
    for (; isa<SwitchCase>(Part); Part = cast<SwitchCase>(Part)->getSubStmt()) {
      FormulaRef Entry = Entries.lookup(cast<SwitchCase>(Part));
      Missed = conditionOf({makeBoth(makeNot(Entry ? Entry : NoCase), Missed)});
    }
    if (IsEntered && constantOf(Missed) != 1) {
      Branch Falls = since(Target.Start);
      goBack(Target.Start);
      Reachable = true;
      if (Falls.IsReachable)
        Missed = makeBoth(makeNot(Falls.Condition), Missed);
      join({std::move(Falls), {true, makeBool(true)}});
      assume(makeNot(Missed));
    }
    execute(Part);
  }
  Target.Exits.push_back(since(Target.Start));
  goBack(Target.Start);
  Reachable = IsEntered;
  if (!HasDefault)
    Target.Exits.push_back(explore(NoCase, [] {}));
  join(std::move(Target.Exits));
}

void HostInterpreter::unroll(const Expr *Condition, const Stmt *Body,
                             const Expr *Step, unsigned Left,
                             const Mutations &Changes) {
  auto Iterate = [&] {
    if (!Reachable)
      return;
    if (Left) {
      execute(Body);
      execute(Step);
      return unroll(Condition, Body, Step, Left - 1, Changes);
    }
    for (const VarDecl *Var : Changes.Assigned)
      if (auto Type = Var ? numberTypeOf(Var->getType(), AST) : std::nullopt)
        set(Var, {makeLeaf(Formula::Undefined, *Type, 0)});
      else
        set(Var, {});
  };
  branch(evaluate(Condition).Number, Iterate, [] {});
}

/// Whether the code holds only arithmetic on variables, and small helpers.
static bool isArithmetic(const Stmt *Code, HostObserver &Observer) {
  const auto *Call = dyn_cast_or_null<CallExpr>(Code);
  if (Call &&
      (!Call->getDirectCallee() || isa<CUDAKernelCallExpr>(Call) ||
       calleeName(*Call).starts_with("cuda") || Call->getType()->isVoidType() ||
       Observer.leadsToLaunch(*Call->getDirectCallee())))
    return false;
  return !Code || (!isa<ArraySubscriptExpr, ReturnStmt, LambdaExpr>(Code) &&
                   llvm::all_of(Code->children(), [&](const Stmt *Child) {
                     return isArithmetic(Child, Observer);
                   }));
}

void HostInterpreter::executeLoop(const Stmt &Loop) {
  const auto *For = dyn_cast<ForStmt>(&Loop);
  const auto *While = dyn_cast<WhileStmt>(&Loop);
  const auto *Do = dyn_cast<DoStmt>(&Loop);
  const Expr *Condition = For     ? For->getCond()
                          : While ? While->getCond()
                                  : Do->getCond();
  const Stmt *Body = For     ? For->getBody()
                     : While ? While->getBody()
                             : Do->getBody();
  const Expr *Step = For ? For->getInc() : nullptr;
  const Stmt *Declaration = For     ? For->getConditionVariableDeclStmt()
                            : While ? While->getConditionVariableDeclStmt()
                                    : nullptr;
  const Mutations &Changes = Analysis.of(&Loop);
  if (For)
    execute(For->getInit());
  if (Do && !Changes.HasJumps && evaluateConstant(Condition).truth() == false)
    return execute(Body);
  if (!Do && Condition && !Declaration && !Changes.HasJumps &&
      !Changes.HasLabels && Changes.Loops == 1 &&
      Changes.Nodes <= MaxUnrolledNodes && isArithmetic(&Loop, Observer))
    return unroll(Condition, Body, Step, MaxIterations, Changes);

  if (!Do && !Declaration && Condition && !Changes.HasLabels &&
      !Condition->HasSideEffects(AST) && evaluate(Condition).truth() == false)
    return;
  llvm::SaveAndRestore Inner(Top->Breaks, static_cast<BreakTarget *>(nullptr));
  explore(conditionOf({}), [&] {
    // The first iteration is one that really runs, so keep its values in sight.
    FormulaRef IsLater = conditionOf({});
    for (const VarDecl *Var : Changes.Assigned)
      if (Top->Values.contains(Var) && !Top->All.Escaped.contains(Var)) {
        HostValue First = read(Var);
        set(Var, {});
        if (First.Number)
          set(Var, merge(IsLater, read(Var), First));
      }
    execute(Declaration);
    if (!Do && Condition)
      assume(conditionOf(evaluate(Condition)));
    explore(makeBool(true), [&] { execute(Body); });
    forget(Changes);
    execute(Do ? Condition : Step);
  });
  Reachable |= Changes.HasLabels;
  forget(Changes);
}

/// Its parts may run in any order, any number of times, and may be left at any
/// point.
void HostInterpreter::executeUnordered(const Stmt &Statement) {
  const Mutations &Changes = Analysis.of(&Statement);
  llvm::SaveAndRestore Inner(Top->Breaks, static_cast<BreakTarget *>(nullptr));
  forget(Changes);
  for (const Stmt *Part : Statement.children())
    explore(conditionOf({}), [&] { execute(Part); });
  Reachable |= Changes.HasLabels;
  forget(Changes);
}

/// Whether a jump from outside may lead into the statement.
static bool holdsLabel(const Stmt *Code) {
  return Code && !isa<Expr>(Code) &&
         (isa<LabelStmt, SwitchCase>(Code) ||
          llvm::any_of(Code->children(),
                       [](const Stmt *Child) { return holdsLabel(Child); }));
}

void HostInterpreter::execute(const Stmt *Statement) {
  // Only executeUnordered leaves a `case` for us, and then there is no target.
  if (!Statement || (!Reachable && !((Top->All.HasLabels || !Top->Breaks) &&
                                     holdsLabel(Statement))))
    return;
  if (const auto *E = dyn_cast<Expr>(Statement))
    return void(evaluate(E));
  if (const auto *If = dyn_cast<IfStmt>(Statement)) {
    execute(If->getInit());
    execute(If->getConditionVariableDeclStmt());
    Top->IsTesting = !HelperDeadline;
    FormulaRef Condition = evaluate(If->getCond()).Number;
    Top->IsTesting = false;
    return branch(
        Condition, [&] { execute(If->getThen()); },
        [&] { execute(If->getElse()); });
  }
  if (const auto *Switch = dyn_cast<SwitchStmt>(Statement))
    return executeSwitch(*Switch);
  if (isa<ForStmt, WhileStmt, DoStmt>(Statement))
    return executeLoop(*Statement);
  if (isa<CXXForRangeStmt>(Statement))
    return executeUnordered(*Statement);
  if (const auto *Try = dyn_cast<CXXTryStmt>(Statement)) {
    auto Catch = [&] {
      forget(Analysis.of(Try));
      for (const Stmt *Handler : llvm::drop_begin(Try->children()))
        branch(nullptr, [&] { execute(Handler); }, [] {});
    };
    return branch(nullptr, Catch, [&] { execute(Try->getTryBlock()); });
  }
  if (const auto *Declarations = dyn_cast<DeclStmt>(Statement)) {
    for (const Decl *D : Declarations->decls())
      if (const auto *Var = dyn_cast<VarDecl>(D))
        declare(*Var);
    return;
  }

  if (isa<LabelStmt, SwitchCase>(Statement)) {
    forget(Top->All);
    Reachable = true;
    assume(nullptr);
  }
  if (const auto *Return = dyn_cast<ReturnStmt>(Statement))
    leave(evaluate(Return->getRetValue()));
  else
    for (const Stmt *Part : Statement->children())
      execute(Part);
  // The host may not see a jump that we do.
  bool IsSeen = isa<ReturnStmt, BreakStmt, ContinueStmt, GotoStmt>(Statement) &&
                !Arch.touches(Statement->getBeginLoc());
  if (isa<BreakStmt>(Statement) && Top->Breaks) {
    Top->Breaks->Exits.push_back(since(Top->Breaks->Start));
    if (!IsSeen)
      Top->Breaks->Exits.back().Condition = conditionOf({});
  }
  Reachable &= !IsSeen;
}

} // namespace cuda2ir
