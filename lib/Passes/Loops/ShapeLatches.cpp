// ptxas unrolls loops by itself, with predicates for what is left over, but
// only those that end as nvcc's do: in a signed test, and a branch back if it
// holds.
//
//   setp.gt.u32 %p, %i, %n; @%p bra done; bra.uni loop;
//     ->   setp.le.s32 %p, %i, %n; @%p bra loop;

#include "Passes/Passes.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"

using namespace llvm;

namespace cuda2ir {

bool shapeLatches(Function &F, FunctionAnalysisManager &Analyses) {
  bool Changed = false;
  for (Loop *L : Analyses.getResult<LoopAnalysis>(F).getLoopsInPreorder()) {
    ICmpInst *Test = L->getLatchCmpInst();
    if (!Test || !Test->hasOneUse())
      continue;
    auto IsNatural = [&](Value *V) {
      auto &SE = Analyses.getResult<ScalarEvolutionAnalysis>(F);
      return SE.isKnownNonNegative(SE.getSCEV(V));
    };
    if (Test->isUnsigned() &&
        (Test->hasSameSign() || all_of(Test->operand_values(), IsNatural))) {
      Test->setPredicate(Test->getSignedPredicate());
      Changed = true;
    }
    auto *Branch = cast<BranchInst>(L->getLoopLatch()->getTerminator());
    if (Branch->getSuccessor(0) != L->getHeader()) {
      Test->setPredicate(Test->getInversePredicate());
      Branch->swapSuccessors();
      Changed = true;
    }
  }
  return Changed;
}

} // namespace cuda2ir
