#include "Frontend/Launches/HostValue.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Expr.h"

using namespace clang;

namespace cuda2ir {

static constexpr size_t MaxTargets = 64;

HostValue HostValue::from(const APValue &Constant) {
  if (Constant.isInt() && Constant.getInt().getBitWidth() <= 64) {
    const llvm::APSInt &N = Constant.getInt();
    NumberType Type = {N.isSigned() ? NumberType::Signed : NumberType::Unsigned,
                       N.getBitWidth()};
    return {makeLeaf(Formula::Constant, Type,
                     N.isSigned() ? Numeric(N.getSExtValue())
                                  : Numeric(N.getZExtValue()))};
  }
  if (Constant.isFloat() && Constant.getFloat().isFinite())
    if (unsigned Bits =
            llvm::APFloat::getSizeInBits(Constant.getFloat().getSemantics());
        Bits == 32 || Bits == 64)
      return {makeLeaf(Formula::Constant, {NumberType::Real, Bits},
                       Constant.getFloat().convertToDouble())};
  HostValue V;
  for (unsigned I = 0; Constant.isStruct() && I < Constant.getStructNumFields();
       ++I)
    V.Fields.push_back(from(Constant.getStructField(I)));
  return V;
}

bool HostValue::isUnknown() const {
  return !Number && Fields.empty() && Name.empty() && Targets.empty() &&
         !Allocation && !Pointee;
}

HostValue HostValue::field(unsigned Index) const {
  return Index < Fields.size() ? Fields[Index] : HostValue();
}

std::optional<uint64_t> HostValue::count() const {
  std::optional<Numeric> Value = constantOf(Number);
  if (!Value || *Value < 0 || Number->Type.Kind == NumberType::Real)
    return std::nullopt;
  return uint64_t(*Value);
}

std::optional<bool> HostValue::truth() const {
  std::optional<Numeric> Value = constantOf(Number);
  return Value ? std::optional(*Value != 0) : std::nullopt;
}

std::optional<NumberType> numberTypeOf(QualType T, const ASTContext &AST) {
  if (T->isIntegralOrEnumerationType() && AST.getIntWidth(T) <= 64)
    return NumberType{T->isSignedIntegerOrEnumerationType()
                          ? NumberType::Signed
                          : NumberType::Unsigned,
                      AST.getIntWidth(T)};
  // The host's long double is not the device's.
  if (AST.hasSameUnqualifiedType(T, AST.FloatTy) ||
      AST.hasSameUnqualifiedType(T, AST.DoubleTy))
    return NumberType{NumberType::Real, unsigned(AST.getTypeSize(T))};
  return std::nullopt;
}

FormulaRef makeBool(bool Value) {
  return makeLeaf(Formula::Constant, BoolType, Value);
}

FormulaRef makeBoth(const FormulaRef &A, const FormulaRef &B) {
  return constantOf(B) == 1
             ? A
             : makeFormula(Formula::Select, BoolType, {A, B, makeBool(false)});
}

HostValue merge(const FormulaRef &Condition, const HostValue &A,
                const HostValue &B) {
  if (std::optional<Numeric> Holds = constantOf(Condition))
    return *Holds != 0 ? A : B;
  if (A.Number) {
    FormulaRef Either = makeFormula(Formula::Select, A.Number->Type,
                                    {Condition, A.Number, B.Number});
    return Either == A.Number ? A : HostValue{Either};
  }
  HostValue Out;
  if (A.Name == B.Name)
    std::tie(Out.Name, Out.NameKind) = std::tie(A.Name, A.NameKind);
  for (size_t I = 0; I < std::max(A.Fields.size(), B.Fields.size()); ++I) {
    HostValue Left = A.field(I), Right = B.field(I);
    if (Left.isUnknown() != Right.isUnknown())
      Out.Name.clear();
    Out.Fields.push_back(merge(Condition, Left, Right));
  }
  if (A.Allocation == B.Allocation)
    std::tie(Out.Allocation, Out.Bytes) = std::tie(A.Allocation, A.Bytes);
  if (A.Pointee == B.Pointee && A.Frame == B.Frame)
    std::tie(Out.Pointee, Out.Frame) = std::tie(A.Pointee, A.Frame);
  for (const HostValue *Side : {&A, &B})
    for (HostValue::Target Each : Side->Targets) {
      Each.When =
          makeBoth(Side == &A ? Condition : makeNot(Condition), Each.When);
      if (Each.When && Out.Targets.size() < MaxTargets)
        Out.Targets.push_back(std::move(Each));
    }
  return Out;
}

HostValue convert(const HostValue &V, QualType To, const ASTContext &AST) {
  std::optional<NumberType> Type = numberTypeOf(To, AST);
  if (!Type)
    return V.Number ? HostValue() : V;
  HostValue Out{makeFormula(Formula::Cast, *Type, {V.Number})};
  Out.Truncated = V.Truncated;
  Out.IsSum = V.IsSum;
  return Out;
}

static FormulaRef combine(BinaryOperatorKind Operation, NumberType Type,
                          const FormulaRef &A, const FormulaRef &B) {
  static constexpr std::pair<BinaryOperatorKind, Formula::KindType> Kinds[] = {
      {BO_Add, Formula::Add}, {BO_Sub, Formula::Sub}, {BO_Mul, Formula::Mul},
      {BO_Div, Formula::Div}, {BO_Rem, Formula::Rem}, {BO_Shl, Formula::Shl},
      {BO_Shr, Formula::Shr}, {BO_And, Formula::And}, {BO_Or, Formula::Or},
      {BO_Xor, Formula::Xor}, {BO_LT, Formula::Less}, {BO_EQ, Formula::Equal}};
  if (Operation == BO_GT)
    return combine(BO_LT, Type, B, A);
  if (Operation == BO_LE || Operation == BO_GE || Operation == BO_NE)
    return makeNot(
        combine(BinaryOperator::negateComparisonOp(Operation), Type, A, B));
  for (auto [Operator, Kind] : Kinds)
    if (Operator == Operation)
      return makeFormula(Kind, Type, {A, B});
  return nullptr;
}

HostValue calculate(BinaryOperatorKind Operation, const HostValue &Left,
                    const HostValue &Right, QualType Result,
                    const ASTContext &AST) {
  std::optional<NumberType> Type = numberTypeOf(Result, AST);
  if (!Type)
    return {};
  HostValue Out{combine(Operation, *Type, Left.Number, Right.Number)};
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
