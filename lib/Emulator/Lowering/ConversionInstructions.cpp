// PTX's `mov` and `cvt`.

#include "Emulator/Lowering/Reals.h"

using namespace llvm;

namespace cuda2ir::emulator {
namespace {

/// Several sources are packed, and several destinations unpack.
bool buildMove(Operation &Op) {
  PtxType T = Op.takeType();
  unsigned Parts = std::max(Op.sourcesLeft(), Op.Wanted);
  if (!Op.Wanted || !Op.sourcesLeft() || T.size() % Parts)
    return Op.fail();
  if (Op.sourcesLeft() == 1) {
    Op.Results = Op.split(Op.takeSource(T), Parts);
    return true;
  }
  SmallVector<Value *, 4> Lanes;
  while (Op.sourcesLeft())
    Lanes.push_back(Op.takeSource(T.size() / Parts));
  return Op.give(Op.join(Lanes));
}

Value *roundToWhole(IRBuilder<> &B, Value *X, Rounding Mode) {
  return B.CreateUnaryIntrinsic(Mode == Rounding::Zero   ? Intrinsic::trunc
                                : Mode == Rounding::Down ? Intrinsic::floor
                                : Mode == Rounding::Up   ? Intrinsic::ceil
                                                         : Intrinsic::rint,
                                X);
}

Value *integerToInteger(Operation &Op, PtxType To, PtxType From) {
  IRBuilder<> &B = Op.B;
  Value *X = Op.takeSource(From);
  if (Op.take("sat")) {
    X = B.CreateIntCast(X, B.getInt128Ty(), From.isSigned());
    APInt Most = APInt::getLowBitsSet(128, To.Bits - To.isSigned());
    X = B.CreateBinaryIntrinsic(Intrinsic::smin, X, B.getInt(Most));
    X = B.CreateBinaryIntrinsic(
        Intrinsic::smax, X, B.getInt(To.isSigned() ? ~Most : APInt(128, 0)));
  }
  return B.CreateIntCast(X, B.getIntNTy(To.Bits), From.isSigned());
}

Value *floatToInteger(Operation &Op, PtxType To, PtxType From) {
  IRBuilder<> &B = Op.B;
  std::optional<Rounding> Mode = Op.takeRounding("i");
  if (!Mode)
    Op.fail();
  Op.take("sat");
  Value *X = decode(B, Op.takeSource(From.Bits), From,
                    Op.take("ftz") && From.is(Format::F32));
  if (Mode && Mode != Rounding::Zero)
    X = roundToWhole(B, X, *Mode);
  Value *Result = B.CreateIntrinsic(To.isSigned() ? Intrinsic::fptosi_sat
                                                  : Intrinsic::fptoui_sat,
                                    {B.getIntNTy(To.Bits), X->getType()}, {X});
  if (To.Bits < 64 && From.Bits < 64)
    return Result;
  return B.CreateSelect(B.CreateFCmpUNO(X, X),
                        B.getInt(APInt::getSignMask(To.Bits)), Result);
}

/// A value that `encode` rounds as it would the integer.
Value *integerAsReal(Operation &Op, PtxType To, PtxType From, Rounding Mode) {
  IRBuilder<> &B = Op.B;
  Value *X = Op.takeSource(From), *Signed = B.getInt32(From.isSigned());
  bool Native =
      Mode == Rounding::Nearest && (To.is(Format::F32) || To.is(Format::F64));
  if (Native || From.Bits < 64)
    return B.CreateCast(
        From.isSigned() ? Instruction::SIToFP : Instruction::UIToFP, X,
        Native && To.Bits == 32 ? B.getFloatTy() : B.getDoubleTy());
  if (!To.is(Format::F64))
    return callPure(B, host::oddInteger, {X, Signed});
  // Rounding down would give a zero sum a sign.
  return B.CreateFAdd(
      callPure(B, host::directedInteger, {X, Signed, hostEnum(B, Mode)}),
      ConstantFP::get(B.getDoubleTy(), 0));
}

Value *toFloat(Operation &Op, PtxType To, PtxType From) {
  IRBuilder<> &B = Op.B;
  bool Flushes = Op.take("ftz");
  std::optional<Rounding> Whole = Op.takeRounding("i");
  ResultModifiers How;
  How.Mode = Op.take("rna") ? Rounding::NearestAway
                            : Op.takeRounding().value_or(Rounding::Nearest);
  How.Flushes = Flushes && To.is(Format::F32);
  How.Saturates = Op.take("sat");
  How.Rectifies = Op.take("relu");
  How.Finite = Op.take("satfinite");
  How.KeepsNaN = !From.isFloat() || From.is(Format::F64) ||
                 (From.is(Format::BF16) && !Flushes);
  if (!From.isFloat())
    return encode(B, integerAsReal(Op, To, From, How.Mode), To, How);

  SmallVector<Value *, 4> Lanes = Op.split(Op.takeSource(From), From.Lanes);
  // Of two sources, the first goes to the upper lane.
  if (To.Lanes > From.Lanes)
    Lanes.insert(Lanes.begin(), Op.takeSource(From));
  for (Value *&Lane : Lanes) {
    Value *X = decode(B, Lane, From, Flushes && From.is(Format::F32));
    Lane = encode(B, Whole ? roundToWhole(B, X, *Whole) : X, To, How);
  }
  return Op.join(Lanes);
}

} // namespace

bool buildConversion(Operation &Op) {
  if (Op.Name == "mov")
    return buildMove(Op);
  if (Op.Name != "cvt")
    return false;
  PtxType To = Op.takeType(), From = Op.takeType();
  if (From.Bits > 64 || To.Bits > 64 || From.Lanes > To.Lanes ||
      (To.Lanes > 1 && (!To.isFloat() || !From.isFloat())))
    return Op.fail();
  Op.SignExtends = To.isSigned();
  return Op.give(To.isFloat()     ? toFloat(Op, To, From)
                 : From.isFloat() ? floatToInteger(Op, To, From)
                                  : integerToInteger(Op, To, From));
}

} // namespace cuda2ir::emulator
