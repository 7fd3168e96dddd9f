// An array that stays in local memory can be read and written 16 bytes at a
// time, if it starts at a multiple of 16. nvcc aligns it so too.

#include "Passes/Passes.h"

#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace cuda2ir {

bool alignLocalArrays(Function &F, FunctionAnalysisManager &) {
  constexpr Align Widest = Align::Constant<16>();
  for (Instruction &I : F.getEntryBlock())
    if (auto *Array = dyn_cast<AllocaInst>(&I);
        Array && Array->getAllocatedType()->isArrayTy()) {
      // Any other size would leave a gap in the frame.
      std::optional<TypeSize> Size =
          Array->getAllocationSize(F.getDataLayout());
      if (Size && isAligned(Widest, Size->getFixedValue()))
        Array->setAlignment(std::max(Array->getAlign(), Widest));
    }
  // No analysis is outdated.
  return false;
}

} // namespace cuda2ir
