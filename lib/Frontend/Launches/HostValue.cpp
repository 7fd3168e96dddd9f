#include "Frontend/Launches/HostValue.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Expr.h"

using namespace clang;
using llvm::APFloat;
using llvm::APSInt;

namespace cuda2ir {

static constexpr auto Nearest = APFloat::rmNearestTiesToEven;

HostValue HostValue::from(const APValue &Constant) {
  HostValue V;
  if (Constant.isInt() || Constant.isFloat())
    V.Number = Constant;
  for (unsigned I = 0; Constant.isStruct() && I < Constant.getStructNumFields();
       ++I)
    V.Fields.push_back(from(Constant.getStructField(I)));
  return V;
}

HostValue HostValue::field(unsigned Index) const {
  return Index < Fields.size() ? Fields[Index] : HostValue();
}

std::optional<uint64_t> HostValue::count() const {
  if (!Number.isInt() || Number.getInt().isNegative())
    return std::nullopt;
  return Number.getInt().tryZExtValue();
}

std::optional<bool> HostValue::truth() const {
  if (Number.isAbsent())
    return std::nullopt;
  return Number.isInt() ? !Number.getInt().isZero()
                        : !Number.getFloat().isZero();
}

HostValue merge(const HostValue &A, const HostValue &B) {
  if (A.Number.isInt() && B.Number.isInt() &&
      APSInt::isSameValue(A.Number.getInt(), B.Number.getInt()))
    return A;
  if (A.Number.isFloat() && B.Number.isFloat() &&
      A.Number.getFloat().bitwiseIsEqual(B.Number.getFloat()))
    return A;
  HostValue Common;
  for (auto [Left, Right] : llvm::zip(A.Fields, B.Fields))
    Common.Fields.push_back(merge(Left, Right));
  return Common;
}

HostValue convert(const HostValue &V, QualType To, const ASTContext &AST) {
  if (V.Number.isAbsent())
    return To->isRecordType() ? V : HostValue();
  HostValue Out = V;
  if (To->isBooleanType())
    return HostValue::from(APValue(AST.MakeIntValue(*V.truth(), To)));
  if (To->isIntegralOrEnumerationType()) {
    APSInt Whole = AST.MakeIntValue(0, To);
    bool Exact;
    if (V.Number.isInt())
      Whole = APSInt(V.Number.getInt().extOrTrunc(Whole.getBitWidth()),
                     Whole.isUnsigned());
    else if (V.Number.getFloat().convertToInteger(
                 Whole, APFloat::rmTowardZero, &Exact) == APFloat::opInvalidOp)
      return {};
    Out.Number = APValue(Whole);
    return Out;
  }
  // The host's long double is not the device's.
  if (To->getCanonicalTypeUnqualified() != AST.FloatTy &&
      To->getCanonicalTypeUnqualified() != AST.DoubleTy)
    return {};
  APFloat Real(AST.getFloatTypeSemantics(To));
  bool Lost;
  if (V.Number.isInt())
    Real.convertFromAPInt(V.Number.getInt(), V.Number.getInt().isSigned(),
                          Nearest);
  else
    (Real = V.Number.getFloat())
        .convert(AST.getFloatTypeSemantics(To), Nearest, &Lost);
  Out.Number = APValue(Real);
  return Out;
}

template <class T>
static std::optional<bool> compare(BinaryOperatorKind Operation, const T &A,
                                   const T &B) {
  switch (Operation) {
  case BO_LT:
    return A < B;
  case BO_GT:
    return A > B;
  case BO_LE:
    return A <= B;
  case BO_GE:
    return A >= B;
  case BO_EQ:
    return A == B;
  case BO_NE:
    return A != B;
  default:
    return std::nullopt;
  }
}

template <class T>
static std::optional<T> applyArithmetic(BinaryOperatorKind Operation,
                                        const T &A, const T &B) {
  switch (Operation) {
  case BO_Add:
    return A + B;
  case BO_Sub:
    return A - B;
  case BO_Mul:
    return A * B;
  case BO_Div:
    return A / B;
  default:
    return std::nullopt;
  }
}

static std::optional<APSInt> applyToIntegers(BinaryOperatorKind Operation,
                                             const APSInt &A, const APSInt &B) {
  switch (Operation) {
  case BO_Rem:
    return A % B;
  case BO_And:
    return A & B;
  case BO_Or:
    return A | B;
  case BO_Xor:
    return A ^ B;
  case BO_Shl:
    return A << B.getZExtValue();
  case BO_Shr:
    return A >> B.getZExtValue();
  default:
    return applyArithmetic(Operation, A, B);
  }
}

/// Works at twice the width, to see a signed overflow.
static APValue calculateInteger(BinaryOperatorKind Operation,
                                const APSInt &Left, const APSInt &Right) {
  unsigned Width = Left.getBitWidth();
  APSInt A = Left.extend(2 * Width);
  APSInt B(Right.extOrTrunc(2 * Width), A.isUnsigned());
  bool IsShift = BinaryOperator::isShiftOp(Operation);
  if (IsShift ? B.uge(Width)
              : B.isZero() && (Operation == BO_Div || Operation == BO_Rem))
    return {};
  std::optional<APSInt> Out = applyToIntegers(Operation, A, B);
  if (!Out || (Out->isSigned() && !Out->isSignedIntN(Width)))
    return {};
  return APValue(Out->trunc(Width));
}

HostValue calculate(BinaryOperatorKind Operation, const HostValue &Left,
                    const HostValue &Right, QualType Result,
                    const ASTContext &AST) {
  const APValue &A = Left.Number, &B = Right.Number;
  if (A.isAbsent() || A.getKind() != B.getKind() ||
      (A.isFloat() &&
       &A.getFloat().getSemantics() != &B.getFloat().getSemantics()))
    return {};
  HostValue Out;
  if (std::optional<bool> Holds =
          A.isInt() ? compare(Operation,
                              APSInt::compareValues(A.getInt(), B.getInt()), 0)
                    : compare(Operation, A.getFloat(), B.getFloat()))
    Out.Number = APValue(AST.MakeIntValue(*Holds, Result));
  else if (A.isInt())
    Out.Number = calculateInteger(Operation, A.getInt(), B.getInt());
  else if (auto Real = applyArithmetic(Operation, A.getFloat(), B.getFloat()))
    Out.Number = APValue(*Real);

  Out.IsSum = BinaryOperator::isAdditiveOp(Operation) || Left.IsSum;
  std::optional<uint64_t> Dividend = Left.count(), Divisor = Right.count();
  if (Operation == BO_Shr && Divisor < 63u && Divisor)
    Divisor = uint64_t(1) << *Divisor;
  if ((Operation == BO_Div || Operation == BO_Shr) && Out.count() && Dividend &&
      Divisor > 0u && *Dividend % *Divisor)
    Out.Truncated = {*Dividend, *Divisor, Left.IsSum};
  return Out;
}

} // namespace cuda2ir
