#include "Passes/Loops/Versioning.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace cuda2ir {

bool transformLoops(Function &F, FunctionAnalysisManager &Analyses,
                    function_ref<bool(Loop &)> Transform) {
  SmallVector<WeakVH> Headers;
  for (Loop *L : Analyses.getResult<LoopAnalysis>(F).getLoopsInPreorder())
    Headers.push_back(L->getHeader());
  if (Headers.empty() || F.hasOptSize())
    return false;
  for (Value *Header : Headers) {
    LoopInfo &Loops = Analyses.getResult<LoopAnalysis>(F);
    Loop *L = Header ? Loops.getLoopFor(cast<BasicBlock>(Header)) : nullptr;
    if (!L || L->getHeader() != Header || findOptionMDForLoop(L, FallbackMark))
      continue;
    auto &Dominators = Analyses.getResult<DominatorTreeAnalysis>(F);
    auto &Evolution = Analyses.getResult<ScalarEvolutionAnalysis>(F);
    simplifyLoop(L, &Dominators, &Loops, &Evolution,
                 &Analyses.getResult<AssumptionAnalysis>(F), nullptr, false);
    formLCSSARecursively(*L, Dominators, &Loops, &Evolution);
    if (L->isLoopSimplifyForm() && Transform(*L))
      Analyses.invalidate(F, PreservedAnalyses::none());
  }
  return true;
}

} // namespace cuda2ir
