// Evaluates expressions without side effects: HostInterpreter.cpp has already
// made unknown every variable that the expression changes.

#include "Frontend/Launches/HostInterpreter.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cuda2ir {

/// How deeply calls are followed; enough for one rounding helper in another.
static constexpr unsigned MaxDepth = 4;

HostValue HostInterpreter::number(uint64_t N, QualType T) const {
  return convert(HostValue::from(APValue(AST.MakeIntValue(N, AST.IntTy))), T,
                 AST);
}

HostValue HostInterpreter::evaluateConstant(const Expr *E) {
  Expr::EvalResult Folded;
  if (!E->EvaluateAsRValue(Folded, AST) || Folded.HasSideEffects ||
      Folded.HasUndefinedBehavior || Arch.affects(E))
    return {};
  return HostValue::from(Folded.Val);
}

HostValue HostInterpreter::evaluateVariable(const VarDecl &Var) {
  if (auto Known = Now.Values.find(&Var); Known != Now.Values.end())
    return Known->second;
  QualType T = Var.getType();
  const auto *Record = T->getAsCXXRecordDecl();
  if (!T.isConstQualified() || T.isVolatileQualified() ||
      isa<ParmVarDecl>(Var) ||
      (Record && Record->hasDefinition() && Record->hasMutableFields()) ||
      Depth > 4 * MaxDepth || Arch.affects(&Var))
    return {};
  if (auto Known = Constants.find(&Var); Known != Constants.end())
    return Known->second;
  // The initialiser ran earlier, so the current local values do not apply.
  llvm::SaveAndRestore Locals(Now, State());
  llvm::SaveAndRestore Deeper(Depth, Depth + 1);
  HostValue V = evaluate(Var.getAnyInitializer());
  // Past our depth limit, fall back on the value that Clang computed.
  if (V.isUnknown() && Var.isConstexpr() && !T->isPointerType() &&
      Var.getEvaluatedValue())
    V = HostValue::from(*Var.getEvaluatedValue());
  return Constants[&Var] = V;
}

HostValue HostInterpreter::evaluateUnary(const UnaryOperator &Unary) {
  HostValue Operand = evaluate(Unary.getSubExpr());
  QualType T = Unary.getType();
  switch (Unary.getOpcode()) {
  case UO_Plus:
    return Operand;
  case UO_Minus:
    return calculate(BO_Mul, Operand, number(-1, T), T, AST);
  case UO_Not:
    return calculate(BO_Xor, Operand, number(-1, T), T, AST);
  case UO_LNot:
    return calculate(BO_EQ, Operand, number(0, T), T, AST);
  default:
    return {};
  }
}

HostValue HostInterpreter::evaluateBinary(const BinaryOperator &Binary) {
  HostValue Left = evaluate(Binary.getLHS()), Right = evaluate(Binary.getRHS());
  if (Binary.isCommaOp())
    return Right;
  if (!Binary.isLogicalOp())
    return calculate(Binary.getOpcode(), Left, Right, Binary.getType(), AST);
  bool Decides = Binary.getOpcode() == BO_LOr;
  if (Left.truth() == Decides || Right.truth() == Decides)
    return number(Decides, Binary.getType());
  return Left.truth() ? Right : HostValue();
}

HostValue
HostInterpreter::evaluateConstruction(const CXXConstructExpr &Construct) {
  const CXXConstructorDecl &Constructor = *Construct.getConstructor();
  const CXXRecordDecl &Class = *Constructor.getParent();
  bool IsDim3 = Class.getName() == "dim3" &&
                Class.getDeclContext()->getRedeclContext()->isTranslationUnit();
  if (Construct.getNumArgs() == 1 && (IsDim3 || Constructor.isTrivial()))
    return evaluate(Construct.getArg(0));
  if (!IsDim3)
    return Construct.getNumArgs() ? evaluateConstant(&Construct) : HostValue();
  HostValue Shape;
  for (const Expr *Side : Construct.arguments())
    Shape.Fields.push_back(evaluate(Side));
  return Shape;
}

HostValue HostInterpreter::evaluateCall(const CallExpr &Call) {
  const FunctionDecl *Callee = Call.getDirectCallee();
  if (!Callee || !Callee->getIdentifier() ||
      (isa<CXXMethodDecl>(Callee) && !Callee->isStatic()))
    return evaluateConstant(&Call);
  QualType T = Call.getType();
  SmallVector<HostValue> Arguments;
  for (const Expr *Argument : Call.arguments())
    Arguments.push_back(evaluate(Argument));

  if (AST.getSourceManager().isInSystemHeader(
          Callee->getFirstDecl()->getLocation())) {
    StringRef Name = Callee->getName();
    if ((Name == "min" || Name == "max") && Arguments.size() == 2) {
      HostValue A = convert(Arguments[0], T, AST),
                B = convert(Arguments[1], T, AST);
      std::optional<bool> Less =
          calculate(BO_LT, A, B, AST.BoolTy, AST).truth();
      return !Less ? HostValue() : *Less == (Name == "min") ? A : B;
    }
    if (llvm::is_contained<StringRef>({"ceil", "ceilf", "floor", "floorf"},
                                      Name)) {
      HostValue V = convert(Arguments[0], T, AST);
      if (V.Number.isFloat())
        V.Number.getFloat().roundToIntegral(
            Name[0] == 'c' ? llvm::APFloat::rmTowardPositive
                           : llvm::APFloat::rmTowardNegative);
      return V;
    }
  }
  // Interpret a helper such as divUp, if something is known of each argument.
  const FunctionDecl *Definition = Callee->getDefinition();
  if (Definition && Definition->hasBody() && Depth < MaxDepth &&
      !Callee->isWeak() &&
      llvm::none_of(Arguments, std::mem_fn(&HostValue::isUnknown)) &&
      !Arch.affects(Call.getCallee()) && !Arch.affects(Definition))
    if (HostValue V = HostInterpreter(*Definition, Arch, nullptr, Depth + 1)
                          .run(Arguments);
        !V.isUnknown())
      return V;
  return evaluateConstant(&Call);
}

HostValue HostInterpreter::evaluate(const Expr *E) {
  if (!E || E->isInstantiationDependent() ||
      !(E->getType()->isScalarType() || E->getType()->isRecordType()) ||
      E->getType()->isPointerType() || Arch.touches(E->getSourceRange()))
    return {};
  if (const auto *Reference = dyn_cast<DeclRefExpr>(E)) {
    const auto *Var = dyn_cast<VarDecl>(Reference->getDecl());
    return !Var              ? evaluateConstant(E)
           : Arch.affects(E) ? HostValue()
                             : evaluateVariable(*Var);
  }
  if (const auto *Member = dyn_cast<MemberExpr>(E))
    if (const auto *Field = dyn_cast<FieldDecl>(Member->getMemberDecl()))
      return evaluate(Member->getBase()).field(Field->getFieldIndex());
  if (const auto *Cast = dyn_cast<CastExpr>(E)) {
    if (!llvm::is_contained({CK_NoOp, CK_LValueToRValue, CK_IntegralCast,
                             CK_IntegralToBoolean, CK_IntegralToFloating,
                             CK_FloatingCast, CK_FloatingToIntegral,
                             CK_FloatingToBoolean, CK_ConstructorConversion},
                            Cast->getCastKind()))
      return evaluateConstant(E);
    return convert(evaluate(Cast->getSubExpr()), E->getType(), AST);
  }
  if (isa<ParenExpr, FullExpr, MaterializeTemporaryExpr, CXXBindTemporaryExpr,
          SubstNonTypeTemplateParmExpr>(E))
    return evaluate(cast<Expr>(*E->child_begin()));
  if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(E))
    return evaluate(Default->getExpr());
  if (const auto *Unary = dyn_cast<UnaryOperator>(E))
    return evaluateUnary(*Unary);
  if (const auto *Binary = dyn_cast<BinaryOperator>(E))
    return evaluateBinary(*Binary);
  if (const auto *Choice = dyn_cast<ConditionalOperator>(E)) {
    std::optional<bool> Taken = evaluate(Choice->getCond()).truth();
    if (Taken)
      return evaluate(*Taken ? Choice->getTrueExpr() : Choice->getFalseExpr());
    return merge(evaluate(Choice->getTrueExpr()),
                 evaluate(Choice->getFalseExpr()));
  }
  if (const auto *Construct = dyn_cast<CXXConstructExpr>(E))
    return evaluateConstruction(*Construct);
  if (const auto *Call = dyn_cast<CallExpr>(E))
    return evaluateCall(*Call);
  if (const auto *List = dyn_cast<InitListExpr>(E);
      List && List->getNumInits()) {
    const auto *Record = E->getType()->getAsCXXRecordDecl();
    if (!Record || List->isTransparent())
      return evaluate(List->getInit(0));
    HostValue Whole;
    if (!Record->isUnion() && !Record->getNumBases() &&
        llvm::none_of(Record->fields(), [](const FieldDecl *Field) {
          return Field->isBitField() || Field->getType()->isReferenceType();
        }))
      for (const Expr *Init : List->inits())
        Whole.Fields.push_back(evaluate(Init));
    return Whole;
  }
  return evaluateConstant(E);
}

} // namespace cuda2ir
