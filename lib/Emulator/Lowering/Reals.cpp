#include "Emulator/Lowering/Reals.h"

using namespace llvm;

namespace cuda2ir::emulator {

Value *flush(IRBuilder<> &B, Value *Bits, Format Real) {
  uint64_t Exponent = Real == Format::F16    ? 0x7c00
                      : Real == Format::BF16 ? 0x7f80
                      : Real == Format::F64  ? 0x7ffull << 52
                                             : 0x7f800000;
  APInt Sign = APInt::getSignMask(Bits->getType()->getIntegerBitWidth());
  return B.CreateSelect(B.CreateIsNull(B.CreateAnd(Bits, Exponent)),
                        B.CreateAnd(Bits, Sign), Bits);
}

Value *decode(IRBuilder<> &B, Value *Bits, PtxType T, bool Flushes) {
  if (Flushes)
    Bits = flush(B, Bits, T.Real);
  if (T.is(Format::BF16))
    Bits = B.CreateShl(B.CreateZExt(Bits, B.getInt32Ty()), 16);
  else if (T.Bits < 32)
    return callPure(B, host::widen, {Bits, hostEnum(B, T.Real)});
  return B.CreateBitCast(Bits, T.Bits == 64 ? B.getDoubleTy() : B.getFloatTy());
}

Value *canonicalNaN(IRBuilder<> &B, Value *X) {
  return B.CreateSelect(B.CreateFCmpUNO(X, X),
                        B.CreateBitCast(B.getInt32(INT32_MAX), B.getFloatTy()),
                        X);
}

Value *encode(IRBuilder<> &B, Value *X, PtxType T, const ResultModifiers &How) {
  Value *Zero = ConstantFP::get(X->getType(), 0);
  Value *One = ConstantFP::get(X->getType(), 1);
  if (How.Saturates) {
    X = B.CreateSelect(B.CreateFCmpOGT(X, Zero), X, Zero);
    X = B.CreateSelect(B.CreateFCmpOLT(X, One), X, One);
  }
  if (How.Rectifies)
    X = B.CreateSelect(B.CreateFCmpOLE(X, Zero), Zero, X);

  Value *Bits = nullptr;
  if (T.is(Format::F64)) {
    Bits = toBits(B, B.CreateFPExt(X, B.getDoubleTy()));
  } else if (T.is(Format::F32) && !How.Finite &&
             (How.Mode == Rounding::Nearest || X->getType()->isFloatTy())) {
    X = B.CreateFPTrunc(X, B.getFloatTy());
    Bits = toBits(B, How.KeepsNaN ? X : canonicalNaN(B, X));
  } else {
    Bits = B.CreateTrunc(
        callPure(B, host::narrow,
                 {B.CreateFPExt(X, B.getDoubleTy()), hostEnum(B, T.Real),
                  hostEnum(B, How.Mode), B.getInt32(How.Finite)}),
        B.getIntNTy(T.Bits));
    if (How.KeepsNaN && T.is(Format::F32))
      Bits =
          B.CreateSelect(B.CreateFCmpUNO(X, X),
                         toBits(B, B.CreateFPTrunc(X, B.getFloatTy())), Bits);
  }
  return How.Flushes ? flush(B, Bits, T.Real) : Bits;
}

} // namespace cuda2ir::emulator
