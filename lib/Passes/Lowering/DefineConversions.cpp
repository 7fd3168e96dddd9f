// Conversions between integers and floating point, as they come out of nvcc.
//
// A value that does not fit saturates on the hardware, and is poison to LLVM:
//   fptosi float %x to i32   ->   call i32 @llvm.fptosi.sat.i32.f32(float %x)
// That intrinsic makes 0 of a NaN, as the hardware does from `float` to 32
// bits. Where either side has 64 bits, a NaN sets the top bit, so those
// conversions become NVVM's own intrinsics. Narrow integers are cut from 32
// bits.
//
// NVPTX has no conversions of 128-bit integers, so they are built from halves.

#include "Passes/Passes.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace cuda2ir {
namespace {

Value *saturate(IRBuilder<> &B, Value *X, Type *To, bool Signed) {
  using namespace Intrinsic;
  if (X->getType()->isDoubleTy() && To->isIntegerTy(32))
    return B.CreateIntrinsic(Signed ? nvvm_d2i_rz : nvvm_d2ui_rz, X);
  if (X->getType()->isDoubleTy() && To->isIntegerTy(64))
    return B.CreateIntrinsic(Signed ? nvvm_d2ll_rz : nvvm_d2ull_rz, X);
  if (X->getType()->isFloatTy() && To->isIntegerTy(64))
    return B.CreateIntrinsic(Signed ? nvvm_f2ll_rz : nvvm_f2ull_rz, X);
  return B.CreateIntrinsic(
      To, Signed ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat, X);
}

Value *toWideInteger(IRBuilder<> &B, Value *X, bool Signed) {
  Type *Double = B.getDoubleTy(), *Half = B.getInt64Ty();
  Type *Wide = B.getInt128Ty();
  X = B.CreateFPExt(X, Double);
  Value *Size = Signed ? B.CreateUnaryIntrinsic(Intrinsic::fabs, X) : X;
  Value *High = saturate(
      B, B.CreateFMul(Size, ConstantFP::get(Double, 0x1p-64)), Half, false);
  Value *Rest =
      B.CreateFSub(Size, B.CreateFMul(B.CreateUIToFP(High, Double),
                                      ConstantFP::get(Double, 0x1p64)));
  Value *Whole = B.CreateOr(B.CreateShl(B.CreateZExt(High, Wide), 64),
                            B.CreateZExt(saturate(B, Rest, Half, false), Wide));
  Value *Lowest = B.getInt(APInt::getSignedMinValue(128));
  if (Signed) {
    Whole = B.CreateSelect(B.CreateFCmpOLT(X, ConstantFP::get(Double, 0)),
                           B.CreateNeg(Whole), Whole);
    Whole = B.CreateSelect(
        B.CreateFCmpOLE(X, ConstantFP::get(Double, -0x1p127)), Lowest, Whole);
  }
  Whole = B.CreateSelect(
      B.CreateFCmpOGE(X, ConstantFP::get(Double, Signed ? 0x1p127 : 0x1p128)),
      B.getInt(Signed ? APInt::getSignedMaxValue(128)
                      : APInt::getMaxValue(128)),
      Whole);
  // As with 64 bits, a NaN sets only the top bit, whatever the type's sign.
  return B.CreateSelect(B.CreateFCmpUNO(X, X), Lowest, Whole);
}

/// Rounds once: the bits that are shifted out are kept as one sticky bit.
Value *fromWideInteger(IRBuilder<> &B, Value *X, Type *To, bool Signed) {
  Type *Half = B.getInt64Ty(), *Wide = B.getInt128Ty();
  Value *Negative = Signed ? B.CreateIsNeg(X) : B.getFalse();
  Value *Size = B.CreateSelect(Negative, B.CreateNeg(X), X);
  Value *Zeros = B.CreateBinaryIntrinsic(
      Intrinsic::ctlz, B.CreateTrunc(B.CreateLShr(Size, 64), Half),
      B.getFalse());
  Value *Shift = B.CreateSub(B.getInt64(64), Zeros);
  Value *WideShift = B.CreateZExt(Shift, Wide);
  Value *Top = B.CreateLShr(Size, WideShift);
  Value *Sticky = B.CreateICmpNE(B.CreateShl(Top, WideShift), Size);
  Value *Rounded = B.CreateUIToFP(
      B.CreateOr(B.CreateTrunc(Top, Half), B.CreateZExt(Sticky, Half)), To);
  Value *Scale = B.CreateBitCast(
      B.CreateShl(B.CreateAdd(Shift, B.getInt64(1023)), 52), B.getDoubleTy());
  Value *Result = B.CreateFMul(Rounded, B.CreateFPTrunc(Scale, To));
  return B.CreateSelect(Negative, B.CreateFNeg(Result), Result);
}

Value *define(CastInst &Cast) {
  IRBuilder<> B(&Cast);
  Value *X = Cast.getOperand(0);
  Type *To = Cast.getType();
  bool Signed = isa<FPToSIInst, SIToFPInst>(Cast);
  if (isa<SIToFPInst, UIToFPInst>(Cast))
    return X->getType()->isIntegerTy(128) ? fromWideInteger(B, X, To, Signed)
                                          : nullptr;
  if (!To->isIntegerTy())
    return nullptr;
  if (To->isIntegerTy(128))
    return toWideInteger(B, X, Signed);
  return B.CreateTrunc(
      saturate(B, X, To->getIntegerBitWidth() < 32 ? B.getInt32Ty() : To,
               Signed),
      To);
}

} // namespace

bool defineConversionsIn(Function &F) {
  bool Changed = false;
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (isa<FPToSIInst, FPToUIInst, SIToFPInst, UIToFPInst>(I))
      if (Value *Defined = define(cast<CastInst>(I))) {
        Defined->takeName(&I);
        I.replaceAllUsesWith(Defined);
        I.eraseFromParent();
        Changed = true;
      }
  return Changed;
}

bool defineConversions(Module &M) {
  bool Changed = false;
  for (Function &F : M)
    Changed |= defineConversionsIn(F);
  return Changed;
}

} // namespace cuda2ir
