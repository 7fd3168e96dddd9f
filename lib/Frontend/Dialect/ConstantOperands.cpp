// The IR passes define over-wide shifts and floats that do not fit an integer.
// But Clang folds an operation on constants as it emits it, and there the
// result would be poison before any pass has seen it. So these are rewritten in
// the AST:
//
//   1u << 32   ->   1u & 0                (int)1e20f   ->   (int)2147483647

#include "Frontend/Dialect/Dialect.h"
#include "Frontend/Internals/Internals.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Expr.h"

using namespace clang;

namespace cuda2ir {
namespace {

std::optional<APValue> evaluate(const ASTContext &AST, const Expr &E) {
  Expr::EvalResult Result;
  if (E.isInstantiationDependent() || !E.EvaluateAsRValue(Result, AST))
    return std::nullopt;
  return Result.Val;
}

/// A literal to stand in place of Old, whose side effects it keeps.
Expr *replacement(ASTContext &AST, Expr *Old, const llvm::APInt &Value,
                  QualType Type) {
  Expr *Literal = IntegerLiteral::Create(AST, Value, Type, Old->getExprLoc());
  if (!Old->HasSideEffects(AST))
    return Literal;
  return BinaryOperator::Create(AST, Old, Literal, BO_Comma, Type, VK_PRValue,
                                OK_Ordinary, Old->getExprLoc(), {});
}

void defineShift(ASTContext &AST, BinaryOperator &Shift) {
  QualType Type = Shift.getType();
  std::optional<APValue> Count = evaluate(AST, *Shift.getRHS());
  if (!Type->isIntegerType() || !Count || !Count->isInt())
    return;
  unsigned Width = AST.getIntWidth(Type);
  if (Count->getInt().isNonNegative() && Count->getInt().ult(Width))
    return;
  uint64_t Used = Count->getInt().extOrTrunc(32).getZExtValue();
  if (Used >= Width) {
    bool KeepsSign = Shift.getOpcode() == BO_Shr && Type->isSignedIntegerType();
    Used = KeepsSign ? Width - 1 : 0;
    if (!KeepsSign)
      Shift.setOpcode(BO_And);
  }
  Shift.setRHS(
      replacement(AST, Shift.getRHS(), llvm::APInt(Width, Used), Type));
}

/// The same rule as in Passes/Lowering/DefineConversions.cpp.
void defineConversion(ASTContext &AST, CastExpr &Cast) {
  Expr *Operand = Cast.getSubExpr();
  std::optional<APValue> Value = evaluate(AST, *Operand);
  if (!Value || !Value->isFloat())
    return;
  bool Signed = Cast.getType()->isSignedIntegerOrEnumerationType();
  unsigned Width = AST.getIntWidth(Cast.getType());
  auto Convert = [&](llvm::APSInt &To) {
    bool IsExact = false;
    return Value->getFloat().convertToInteger(To, llvm::APFloat::rmTowardZero,
                                              &IsExact);
  };
  if (llvm::APSInt Exact(Width, !Signed);
      Convert(Exact) != llvm::APFloat::opInvalidOp)
    return;
  Width = std::max(Width, 32U);
  llvm::APSInt Result(Width, !Signed);
  Convert(Result);
  if (Value->getFloat().isNaN() &&
      (Width > 32 || AST.getTypeSize(Operand->getType()) > 32))
    Result = llvm::APInt::getSignMask(Width);
  Cast.setCastKind(CK_IntegralCast);
  Cast.setSubExpr(replacement(AST, Operand, Result,
                              AST.getIntTypeForBitwidth(Width, Signed)));
}

void defineAllIn(ASTContext &AST, Stmt *Node) {
  if (!Node || isa<LambdaExpr>(Node))
    return;
  defineConstantOperation(AST, *Node);
  for (Stmt *Child : Node->children())
    defineAllIn(AST, Child);
}

/// For `const short s = 1e9`, Sema has stored a value that CodeGen would use.
void forgetFoldedValue(ASTContext &AST, VarDecl &Var) {
  const APValue *Folded = Var.getEvaluatedValue();
  if (!Folded || !Folded->isInt() || Var.hasConstantInitialization())
    return;
  defineAllIn(AST, Var.getInit());
  forgetEvaluatedValue(Var);
}

} // namespace

void defineConstantOperation(ASTContext &AST, Stmt &Node) {
  if (auto *Shift = dyn_cast<BinaryOperator>(&Node);
      Shift && Shift->isShiftOp())
    defineShift(AST, *Shift);
  else if (auto *Cast = dyn_cast<CastExpr>(&Node);
           Cast && Cast->getCastKind() == CK_FloatingToIntegral)
    defineConversion(AST, *Cast);
  else if (auto *Reference = dyn_cast<DeclRefExpr>(&Node))
    if (auto *Var = dyn_cast<VarDecl>(Reference->getDecl()))
      forgetFoldedValue(AST, *Var);
}

} // namespace cuda2ir
