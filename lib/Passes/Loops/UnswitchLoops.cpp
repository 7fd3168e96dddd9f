// A branch inside a loop keeps the loads of one iteration from overlapping with
// those of the next. If its condition never changes, the loop is copied for
// each outcome. LLVM does not do this on a GPU, since a warp whose threads
// disagree would run both copies. So this does it only for a condition that is
// the same in the whole block, such as a test of a kernel's parameter.

#include "Passes/Analysis/Uniformity.h"
#include "Passes/Loops/Unrolling.h"
#include "Passes/Loops/Versioning.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace cuda2ir {
namespace {

/// The largest loop that is copied, in the units of sizeOf.
constexpr uint64_t MaxSize = 120;

Value *findCondition(const Loop &L) {
  for (BasicBlock *Block : L.blocks())
    if (auto *Branch = dyn_cast<BranchInst>(Block->getTerminator());
        Branch && Branch->isConditional())
      if (Value *Condition = Branch->getCondition();
          !isa<Constant>(Condition) && L.isLoopInvariant(Condition) &&
          isUniform(Condition))
        return Condition;
  return nullptr;
}

void assume(Value &Condition, bool Holds, const Loop &L) {
  Condition.replaceUsesWithIf(
      ConstantInt::getBool(Condition.getContext(), Holds),
      [&](Use &U) { return L.contains(cast<Instruction>(U.getUser())); });
}

} // namespace

bool unswitchLoops(Function &F, FunctionAnalysisManager &Analyses) {
  // Only a kernel's parameters are known to be the same for all threads.
  if (F.getCallingConv() != CallingConv::PTX_Kernel)
    return false;
  bool Copied = false;
  bool Changed = transformLoops(F, Analyses, [&](Loop &L) {
    Value *Condition = L.isInnermost() ? findCondition(L) : nullptr;
    if (!Condition || sizeOf(L) > MaxSize || isConvergent(L) ||
        !L.isSafeToClone())
      return false;
    // The loop may not have reached the branch, so the condition may be poison.
    Value *Test = IRBuilder<>(L.getLoopPreheader()->getTerminator())
                      .CreateFreeze(Condition);
    ValueToValueMapTy Map;
    Loop *Copy =
        copyLoop(L, *Test, ".true", Map, Analyses.getResult<LoopAnalysis>(F),
                 Analyses.getResult<DominatorTreeAnalysis>(F));
    assume(*Condition, true, *Copy);
    assume(*Condition, false, L);
    return Copied = true;
  });
  if (Copied) {
    removeUnreachableBlocks(F);
    for (BasicBlock &Block : make_early_inc_range(F))
      MergeBlockIntoPredecessor(&Block);
  }
  return Changed;
}

} // namespace cuda2ir
