// Evaluates each expression once, with its effects, operands first.

#include "Frontend/Launches/HostInterpreter.h"

#include "clang/AST/ASTContext.h"

using namespace clang;

namespace cuda2ir {

/// Whether a pointer from outside is not null, which it usually is not.
static FormulaRef isSet(const HostValue &Pointer) {
  return Pointer.Name.empty()
             ? nullptr
             : makeLeaf(std::max(Pointer.NameKind, Formula::State), BoolType, 1,
                        "bool(" + Pointer.Name + ")");
}

HostValue HostInterpreter::number(int64_t N, QualType T) const {
  return convert({makeLeaf(Formula::Constant, {NumberType::Signed, 64}, N)}, T,
                 AST);
}

HostValue HostInterpreter::evaluateConstant(const Expr *E) {
  Expr::EvalResult Result;
  if (E->isInstantiationDependent() || !E->EvaluateAsRValue(Result, AST) ||
      Result.HasSideEffects || Result.HasUndefinedBehavior || Arch.affects(E))
    return {};
  return HostValue::from(Result.Val);
}

HostValue HostInterpreter::evaluateCast(const CastExpr &Cast) {
  const Expr *Operand = Cast.getSubExpr();
  HostValue V = evaluate(Operand);
  switch (Cast.getCastKind()) {
  case CK_ArrayToPointerDecay:
    return {.Name = V.Name,
            .NameKind = V.NameKind,
            .Pointee = Operand,
            .Frame = Top->Number};
  case CK_PointerToBoolean:
    return {isSet(V)};
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase:
    // Fields are numbered within each class.
    V.Fields.clear();
    V.Pointee = nullptr;
    return V;
  case CK_NoOp:
  case CK_BitCast:
  case CK_LValueToRValue:
  case CK_FunctionToPointerDecay:
  case CK_IntegralCast:
  case CK_IntegralToBoolean:
  case CK_IntegralToFloating:
  case CK_FloatingCast:
  case CK_FloatingToIntegral:
  case CK_FloatingToBoolean:
  case CK_ConstructorConversion:
  case CK_UserDefinedConversion:
    return convert(V, Cast.getType(), AST);
  default:
    return Cast.getType()->isArithmeticType() ? evaluateConstant(&Cast)
                                              : HostValue();
  }
}

HostValue HostInterpreter::evaluateUnary(const UnaryOperator &Unary) {
  const Expr *Operand = Unary.getSubExpr();
  HostValue V = evaluate(Operand);
  QualType T = Unary.getType();
  if (Unary.isIncrementDecrementOp()) {
    HostValue Next = calculate(Unary.isIncrementOp() ? BO_Add : BO_Sub, V,
                               number(1, T), T, AST);
    assign(Operand, Arch.touches(Unary.getSourceRange()) ? HostValue() : Next);
    return Unary.isPrefix() ? Next : V;
  }
  switch (Unary.getOpcode()) {
  case UO_Plus:
  case UO_Extension:
    return V;
  case UO_Minus:
    return calculate(BO_Sub, number(0, T), V, T, AST);
  case UO_Not:
    return calculate(BO_Xor, V, number(-1, T), T, AST);
  case UO_LNot:
    return {makeNot(V.Number)};
  case UO_AddrOf:
    return {nullptr, {}, V.Name,  V.NameKind, V.Targets,
            0,       {}, Operand, Top->Number};
  case UO_Deref:
    if (T->isFunctionType() || isa<CXXThisExpr>(Operand))
      return V;
    return V.Name.empty() ? HostValue() : input(V.NameKind, V.Name + "[0]", T);
  default:
    return {};
  }
}

HostValue HostInterpreter::evaluateBinary(const BinaryOperator &Binary) {
  const Expr *First = Binary.getLHS(), *Second = Binary.getRHS();
  QualType T = Binary.getType();
  if (Binary.isAssignmentOp()) {
    HostValue V = evaluate(Second), Old = evaluate(First);
    if (const auto *Compound = dyn_cast<CompoundAssignOperator>(&Binary)) {
      QualType Common = Compound->getComputationLHSType();
      V = calculate(
          BinaryOperator::getOpForCompoundAssignment(Binary.getOpcode()),
          convert(Old, Common, AST), V, Common, AST);
    }
    V = convert(V, T, AST);
    assign(First, Arch.touches(Binary.getSourceRange()) ? HostValue() : V);
    return V;
  }
  HostValue Left = evaluate(First), Right;
  if (Binary.isLogicalOp()) {
    bool IsOr = Binary.getOpcode() == BO_LOr;
    FormulaRef Goes = conditionOf({IsOr ? makeNot(Left.Number) : Left.Number});
    branch(Goes, [&] { Right = evaluate(Second); }, [] {});
    return merge(Goes, {conditionOf(Right)}, {makeBool(IsOr)});
  }
  Right = evaluate(Second);
  if (Binary.isCommaOp())
    return Right;
  if (Binary.isEqualityOp() && isa<CastExpr>(Second) &&
      cast<CastExpr>(Second)->getCastKind() == CK_NullToPointer)
    return {Binary.getOpcode() == BO_NE ? isSet(Left) : makeNot(isSet(Left))};
  if (Left.count() && !HelperDeadline &&
      llvm::is_contained({BO_Rem, BO_And, BO_Sub}, Binary.getOpcode()))
    Remainders.insert(*Left.count());
  if (Binary.isRelationalOp() && Top->IsTesting &&
      bool(Left.count()) != bool(Right.count()))
    Tested.insert(Left.count() ? *Left.count() : *Right.count());
  return calculate(Binary.getOpcode(), Left, Right, T, AST);
}

HostValue HostInterpreter::evaluateElement(const ArraySubscriptExpr &Element) {
  const Expr *Array = Element.getBase()->IgnoreParenImpCasts();
  HostValue Whole =
      evaluate(Array->getType()->isArrayType() ? Array : Element.getBase());
  std::optional<uint64_t> Index = evaluate(Element.getIdx()).count();
  if (Index < Whole.Fields.size() && Index && !Whole.Fields[*Index].isUnknown())
    return Whole.Fields[*Index];
  if (Whole.Name.empty())
    return Index ? evaluateConstant(&Element) : HostValue();
  return input(std::max(Whole.NameKind, Formula::State),
               Whole.Name + "[" + (Index ? std::to_string(*Index) : "") + "]",
               Element.getType());
}

HostValue HostInterpreter::evaluateList(const InitListExpr &List) {
  HostValue Whole;
  for (const Expr *Init : List.inits())
    Whole.Fields.push_back(evaluate(Init));
  QualType T = List.getType();
  if (T->isScalarType() || List.isTransparent())
    return List.getNumInits() ? Whole.Fields[0] : number(0, T);
  const auto *Record = T->getAsCXXRecordDecl();
  if (Record && (Record->isUnion() || Record->getNumBases() ||
                 llvm::any_of(Record->fields(), [](const FieldDecl *Field) {
                   return Field->isBitField();
                 })))
    return {};
  // Values are copied often, so a long table is not kept.
  constexpr size_t MaxElements = 64;
  Whole.Fields.resize(std::min(Whole.Fields.size(), MaxElements));
  return Whole;
}

HostValue HostInterpreter::compute(const Expr *E) {
  if (const auto *Reference = dyn_cast<DeclRefExpr>(E)) {
    const ValueDecl *Named = Reference->getDecl();
    if (const auto *F = dyn_cast<FunctionDecl>(Named))
      return {.Targets = {{F, makeBool(true), nullptr, Arch.affects(E)}}};
    const auto *Var = dyn_cast<VarDecl>(Named);
    return !Var              ? evaluateConstant(E)
           : Arch.affects(E) ? HostValue()
                             : read(Var);
  }
  if (isa<CXXThisExpr>(E))
    return read(nullptr);
  if (const auto *Member = dyn_cast<MemberExpr>(E)) {
    HostValue Object = evaluate(Member->getBase());
    if (const auto *Field = dyn_cast<FieldDecl>(Member->getMemberDecl()))
      return member(Object, *Field);
    return isa<FunctionDecl>(Member->getMemberDecl()) ? Object
                                                      : evaluateConstant(E);
  }
  if (isa<ParenExpr, FullExpr, MaterializeTemporaryExpr, CXXBindTemporaryExpr,
          SubstNonTypeTemplateParmExpr, CXXStdInitializerListExpr>(E))
    return evaluate(cast<Expr>(*E->child_begin()));
  if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(E))
    return evaluate(Default->getExpr());
  if (const auto *Default = dyn_cast<CXXDefaultInitExpr>(E))
    return isa<CXXConstructorDecl>(Top->Function) &&
                   Default->getUsedContext() == &Top->Function
               ? evaluate(Default->getExpr())
               : evaluateConstant(Default->getExpr());
  if (const auto *Cast = dyn_cast<CastExpr>(E))
    return evaluateCast(*Cast);
  if (const auto *Unary = dyn_cast<UnaryOperator>(E))
    return evaluateUnary(*Unary);
  if (const auto *Binary = dyn_cast<BinaryOperator>(E))
    return evaluateBinary(*Binary);
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(E))
    return evaluateElement(*Element);
  if (const auto *List = dyn_cast<InitListExpr>(E))
    return evaluateList(*List);
  if (const auto *Construct = dyn_cast<CXXConstructExpr>(E))
    return evaluateConstruction(*Construct);
  if (const auto *Call = dyn_cast<CallExpr>(E))
    return evaluateCall(*Call);
  if (const auto *Choice = dyn_cast<ConditionalOperator>(E)) {
    FormulaRef Taken = conditionOf(evaluate(Choice->getCond()));
    HostValue Then, Else;
    branch(
        Taken, [&] { Then = evaluate(Choice->getTrueExpr()); },
        [&] { Else = evaluate(Choice->getFalseExpr()); });
    return merge(Taken, Then, Else);
  }
  if (const auto *Lambda = dyn_cast<LambdaExpr>(E)) {
    // Code that we do not follow may call it. The instances of a generic one
    // are functions of their own.
    if (!Lambda->isGenericLambda() &&
        Observer.leadsToLaunch(*Lambda->getCallOperator()))
      explore(conditionOf({}), [&] { run(*Lambda->getCallOperator()); });
    return {};
  }
  if (isa<ImplicitValueInitExpr>(E))
    return number(0, E->getType());
  if (!isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr>(E))
    for (const Stmt *Part : E->children()) {
      // These evaluate only some of their operands.
      if (isa<BinaryConditionalOperator, ChooseExpr>(E))
        branch(nullptr, [&] { execute(Part); }, [] {});
      else
        execute(Part);
    }
  if (isa<CXXThrowExpr>(E) && !Arch.touches(E->getBeginLoc()))
    Reachable = false;
  return E->getType()->isScalarType() && !E->getType()->isPointerType()
             ? evaluateConstant(E)
             : HostValue();
}

HostValue HostInterpreter::evaluate(const Expr *E) {
  if (!E || !Reachable || E->isInstantiationDependent())
    return {};
  ++Steps;
  HostValue V = compute(E);
  if (V.isUnknown() || !Arch.touches(E->getSourceRange()))
    return V;
  for (HostValue::Target &Each : V.Targets)
    Each.IsDoubtful = true;
  return {.Targets = std::move(V.Targets)};
}

} // namespace cuda2ir
