// InstCombine turns a sum that is clamped to a `short` into a saturating one,
// which NVPTX emulates with overflow tests. Registers have 32 bits, so the
// clamp was cheaper.

#include "Passes/Passes.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace cuda2ir {

bool widenSaturation(Function &F, FunctionAnalysisManager &) {
  bool Changed = false;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Call = dyn_cast<SaturatingInst>(&I);
    unsigned Bits = I.getType()->getScalarSizeInBits();
    if (!Call || !Call->isSigned() || !I.getType()->isIntegerTy() || Bits > 16)
      continue;
    IRBuilder<> B(Call);
    Value *Left = B.CreateSExt(Call->getLHS(), B.getInt32Ty());
    Value *Right = B.CreateSExt(Call->getRHS(), B.getInt32Ty());
    Value *Wide = B.CreateBinOp(Call->getBinaryOp(), Left, Right);
    Wide = B.CreateBinaryIntrinsic(Intrinsic::smax, Wide,
                                   B.getInt32(minIntN(Bits)));
    Wide = B.CreateBinaryIntrinsic(Intrinsic::smin, Wide,
                                   B.getInt32(maxIntN(Bits)));
    Call->replaceAllUsesWith(B.CreateTrunc(Wide, Call->getType()));
    Call->eraseFromParent();
    Changed = true;
  }
  return Changed;
}

} // namespace cuda2ir
