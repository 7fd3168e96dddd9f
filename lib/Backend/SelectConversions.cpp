// PTX's `cvt` saturates by itself, and NVPTX would add tests around it. A plain
// `fptosi` would select the same instruction, but is poison out of range, and
// the selector folds it on that assumption. NVVM's intrinsics are never folded.
//
//   llvm.fptosi.sat.i32.f32(%x)   ->   llvm.nvvm.f2i.rz(%x)

#include "Backend/Selection.h"

#include "Passes/Lowering/Calls.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuda2ir {
namespace {

/// One `cvt` to 32 or 64 bits.
Value *convert(IRBuilder<> &B, Value *X, bool Wide, bool Signed) {
  if (X->getType()->isHalfTy())
    return createPtx(B,
                     formatv("cvt.rzi.{0}{1}.f16 $0, $1;", Signed ? 's' : 'u',
                             Wide ? 64 : 32),
                     B.getIntNTy(Wide ? 64 : 32),
                     B.CreateBitCast(X, B.getInt16Ty()), PtxEffects::None);
  using namespace Intrinsic;
  // By whether the source is a double, the result is wide, and it is signed.
  constexpr ID Conversions[2][2][2] = {
      {{nvvm_f2ui_rz, nvvm_f2i_rz}, {nvvm_f2ull_rz, nvvm_f2ll_rz}},
      {{nvvm_d2ui_rz, nvvm_d2i_rz}, {nvvm_d2ull_rz, nvvm_d2ll_rz}}};
  bool Double = X->getType()->isDoubleTy();
  return B.CreateIntrinsic(Conversions[Double][Wide][Signed],
                           {Double ? X : B.CreateFPExt(X, B.getFloatTy())});
}

Value *saturate(IRBuilder<> &B, Value *X, unsigned Bits, bool Signed) {
  bool Wide = Bits > 32;
  Value *Result = convert(B, X, Wide, Signed);
  auto *T = cast<IntegerType>(Result->getType());
  // With 64 bits on either side, `cvt` makes a NaN the top bit and not zero.
  if ((Wide || X->getType()->isDoubleTy()) &&
      !isKnownNeverNaN(X, B.GetInsertBlock()->getDataLayout()))
    Result =
        B.CreateSelect(B.CreateFCmpUNO(X, X), ConstantInt::get(T, 0), Result);
  if (Bits == T->getBitWidth())
    return Result;
  if (Signed)
    Result = B.CreateBinaryIntrinsic(Intrinsic::smax, Result,
                                     ConstantInt::getSigned(T, minIntN(Bits)));
  Result = B.CreateBinaryIntrinsic(
      Signed ? Intrinsic::smin : Intrinsic::umin, Result,
      ConstantInt::get(T, Signed ? maxIntN(Bits) : maxUIntN(Bits)));
  return B.CreateTrunc(Result, B.getIntNTy(Bits));
}

} // namespace

void selectSaturatingConversions(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Call = dyn_cast<IntrinsicInst>(&I);
    bool Signed = Call && Call->getIntrinsicID() == Intrinsic::fptosi_sat;
    if (!Signed && !(Call && Call->getIntrinsicID() == Intrinsic::fptoui_sat))
      continue;
    Value *Source = Call->getArgOperand(0);
    unsigned Bits = I.getType()->getScalarSizeInBits();
    IRBuilder<> B(Call);
    Value *Result = PoisonValue::get(I.getType());
    if (Bits > 64 || Source->getType()->getScalarSizeInBits() > 64)
      F.getContext().emitError(
          "'" + Call->getCalledFunction()->getName() +
          "' is not supported: PTX converts at most 64 bits");
    else
      Result = mapElements(B, Source, I.getType(), [&](Value *X) {
        return saturate(B, X, Bits, Signed);
      });
    Call->replaceAllUsesWith(Result);
    Call->eraseFromParent();
  }
}

} // namespace cuda2ir
