// PTX's arithmetic on floating-point numbers.

#include "Emulator/Lowering/Reals.h"

#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace cuda2ir::emulator {
namespace {

using host::Basic;
using Operands = ArrayRef<Value *>;

Value *nearest(IRBuilder<> &B, Basic What, Operands X) {
  switch (What) {
  case Basic::Add:
    return B.CreateFAdd(X[0], X[1]);
  case Basic::Multiply:
    return B.CreateFMul(X[0], X[1]);
  case Basic::Fma:
    return B.CreateFMA(X[0], X[1], X[2]);
  case Basic::Divide:
    return B.CreateFDiv(X[0], X[1]);
  case Basic::Root:
    return B.CreateUnaryIntrinsic(Intrinsic::sqrt, X[0]);
  }
  llvm_unreachable("covered switch");
}

/// A value that `encode` rounds to the correctly rounded result.
Value *basic(IRBuilder<> &B, Basic What, Operands X, PtxType T, Rounding Mode) {
  // A float has over twice the digits of a half, so rounding twice is harmless
  // after all but a fused operation.
  if (Mode == Rounding::Nearest && (T.Bits >= 32 || What != Basic::Fma))
    return nearest(B, What, X);
  if (T.is(Format::F64))
    return callPure(B, host::directed,
                    {hostEnum(B, What), X[0], X[X.size() > 1], X.back(),
                     hostEnum(B, Mode)});
  SmallVector<Value *, 3> Wide;
  for (Value *Operand : X)
    Wide.push_back(B.CreateFPExt(Operand, B.getDoubleTy()));
  if (What != Basic::Add && What != Basic::Fma)
    return nearest(B, What, Wide);
  return callPure(
      B, host::oddSum,
      {What == Basic::Fma ? B.CreateFMul(Wide[0], Wide[1]) : Wide[0],
       Wide.back(), hostEnum(B, Mode)});
}

Value *reciprocal(IRBuilder<> &B, Value *X) {
  return B.CreateFDiv(ConstantFP::get(X->getType(), 1), X);
}

Value *absolute(IRBuilder<> &B, Value *X) {
  return B.CreateUnaryIntrinsic(Intrinsic::fabs, X);
}

/// min or max. A NaN is ignored unless PropagatesNaN, and -0 is less than +0.
Value *extreme(IRBuilder<> &B, bool Least, bool PropagatesNaN, Value *X,
               Value *Y) {
  Value *Tie =
      B.CreateBitCast(B.CreateBinOp(Least ? Instruction::Or : Instruction::And,
                                    toBits(B, X), toBits(B, Y)),
                      X->getType());
  Value *Wins = Least ? B.CreateFCmpOLT(X, Y) : B.CreateFCmpOGT(X, Y);
  Value *Missing = PropagatesNaN ? X : Y;
  Wins = B.CreateOr(Wins, B.CreateFCmpUNO(Missing, Missing));
  return B.CreateSelect(B.CreateFCmpOEQ(X, Y), Tie, B.CreateSelect(Wins, X, Y));
}

/// ptxas may fuse a half's sum and product that name no rounding, so they are
/// left to `lowerArithmetic` as IR.
bool buildContractible(Operation &Op, PtxType T) {
  IRBuilder<> &B = Op.B;
  Type *Real = T.is(Format::F16) ? B.getHalfTy() : B.getBFloatTy();
  if (T.Lanes > 1)
    Real = FixedVectorType::get(Real, T.Lanes);
  Value *X = B.CreateBitCast(Op.takeSource(T), Real);
  Value *Y = B.CreateBitCast(Op.takeSource(T), Real);
  auto *Result =
      B.Insert(BinaryOperator::Create(Op.Name == "add"   ? Instruction::FAdd
                                      : Op.Name == "sub" ? Instruction::FSub
                                                         : Instruction::FMul,
                                      X, Y));
  Result->setHasAllowContract(true);
  return Op.give(toBits(B, Result));
}

class FloatBuilder {
public:
  FloatBuilder(Operation &Op, PtxType T) : Op(Op), B(Op.B), T(T) {
    How.Mode = Op.takeRounding().value_or(Rounding::Nearest);
    How.Flushes = Op.take("ftz");
    How.Saturates = Op.take("sat");
    How.Rectifies = Op.take("relu");
  }

  bool build() {
    return buildBasic() || buildApproximate() || buildSign() || buildExtreme();
  }

private:
  bool eachLane(unsigned Count, function_ref<Value *(Operands)> Compute) {
    SmallVector<SmallVector<Value *, 4>, 3> Sources;
    for (unsigned I = 0; I < Count; ++I)
      Sources.push_back(Op.split(Op.takeSource(T), T.Lanes));
    SmallVector<Value *, 2> Lanes;
    for (unsigned Lane = 0; Lane < T.Lanes; ++Lane) {
      SmallVector<Value *, 3> X;
      for (const auto &Source : Sources)
        X.push_back(decode(B, Source[Lane], T, How.Flushes));
      Lanes.push_back(encode(B, Compute(X), T, How));
    }
    return Op.give(Op.join(Lanes));
  }

  bool buildBasic() {
    auto Rounded = [&](Basic What, unsigned Count) {
      return eachLane(
          Count, [&](Operands X) { return basic(B, What, X, T, How.Mode); });
    };
    if (Op.Name == "add")
      return Rounded(Basic::Add, 2);
    if (Op.Name == "sub")
      return eachLane(2, [&](Operands X) {
        return How.Mode == Rounding::Nearest
                   ? B.CreateFSub(X[0], X[1])
                   : basic(B, Basic::Add, {X[0], B.CreateFNeg(X[1])}, T,
                           How.Mode);
      });
    if (Op.Name == "mul")
      return Rounded(Basic::Multiply, 2);
    if (Op.named({"fma", "mad"}))
      return Rounded(Basic::Fma, 3);
    if (Op.Name == "sqrt") {
      Op.take("approx");
      return Rounded(Basic::Root, 1);
    }
    if (Op.Name == "div" && Op.take("approx"))
      return eachLane(2, [&](Operands X) {
        // The reciprocal of so large a divisor is flushed.
        Value *Huge = B.CreateFCmpOGT(
            absolute(B, X[1]), ConstantFP::get(X[1]->getType(), 0x1p126));
        Value *Zero =
            B.CreateCopySign(ConstantFP::get(X[1]->getType(), 0), X[1]);
        return B.CreateSelect(Huge, B.CreateFMul(X[0], Zero),
                              B.CreateFDiv(X[0], X[1]));
      });
    if (Op.Name == "div") {
      Op.take("full");
      return Rounded(Basic::Divide, 2);
    }
    if (Op.Name != "rcp")
      return false;
    bool Coarse = Op.take("approx") && T.is(Format::F64);
    return eachLane(1, [&](Operands X) {
      Value *One = ConstantFP::get(X[0]->getType(), 1);
      return Coarse ? upperWord(reciprocal(B, upperWord(X[0])))
                    : basic(B, Basic::Divide, {One, X[0]}, T, How.Mode);
    });
  }

  /// The approximations on doubles read and write only 32 bits.
  Value *upperWord(Value *X) {
    return B.CreateBitCast(B.CreateAnd(toBits(B, X), ~uint64_t{0} << 32),
                           X->getType());
  }

  bool buildApproximate() {
    if (!Op.take("approx"))
      return false;
    if (Op.Name == "rsqrt")
      return eachLane(1, [&](Operands X) {
        bool Coarse = T.is(Format::F64) && How.Flushes;
        Value *Wide =
            Coarse ? upperWord(X[0]) : B.CreateFPExt(X[0], B.getDoubleTy());
        Value *Result = reciprocal(B, nearest(B, Basic::Root, Wide));
        return Coarse ? upperWord(Result) : Result;
      });
    bool InTurns = Op.named({"sin", "cos"}) && Op.take("2pi");
    auto *Function =
        StringSwitch<float (*)(float)>(Op.Name)
            .Case("sin", InTurns ? host::sineOfTurns : host::sine)
            .Case("cos", InTurns ? host::cosineOfTurns : host::cosine)
            .Case("ex2", host::exp2)
            .Case("lg2", host::log2)
            .Case("tanh", host::tanh)
            .Default(nullptr);
    if (!Function || T.is(Format::F64))
      return Op.fail();
    How.Flushes |= Op.named({"sin", "cos"});
    return eachLane(1, [&](Operands X) { return callPure(B, Function, X); });
  }

  bool buildSign() {
    if (Op.Name == "abs")
      return eachLane(1, [&](Operands X) { return absolute(B, X[0]); });
    if (Op.Name == "neg")
      return eachLane(1, [&](Operands X) { return B.CreateFNeg(X[0]); });
    if (Op.Name != "copysign")
      return false;
    How.KeepsNaN = true;
    return eachLane(2,
                    [&](Operands X) { return B.CreateCopySign(X[1], X[0]); });
  }

  bool buildExtreme() {
    if (!Op.named({"min", "max"}))
      return false;
    bool PropagatesNaN = Op.take("NaN"), Signs = Op.take("xorsign");
    bool Magnitudes = Op.take("abs");
    return eachLane(Op.sourcesLeft() == 3 ? 3 : 2, [&](Operands X) {
      Value *Result = nullptr;
      for (Value *Next : X) {
        Next = Magnitudes ? absolute(B, Next) : Next;
        Result = Result
                     ? extreme(B, Op.Name == "min", PropagatesNaN, Result, Next)
                     : Next;
      }
      if (!Signs)
        return Result;
      Value *Sign = B.CreateXor(toBits(B, X[0]), toBits(B, X[1]));
      return B.CreateCopySign(Result, B.CreateBitCast(Sign, Result->getType()));
    });
  }

  Operation &Op;
  IRBuilder<> &B;
  PtxType T;
  ResultModifiers How;
};

} // namespace

bool buildFloat(Operation &Op) {
  PtxType T = Op.takeType();
  if (T.Bits == 16 && Op.isPlain() && Op.named({"add", "sub", "mul"}))
    return buildContractible(Op, T);
  return FloatBuilder(Op, T).build();
}

} // namespace cuda2ir::emulator
