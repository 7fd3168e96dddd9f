#include "Passes/Loops/Versioning.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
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
  // Each change adds code and costs the analyses of the whole function.
  unsigned ChangesLeft = 32;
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
    if (!L->isLoopSimplifyForm() || !Transform(*L))
      continue;
    Analyses.invalidate(F, PreservedAnalyses::none());
    if (!--ChangesLeft)
      break;
  }
  return true;
}

Loop *copyLoop(Loop &L, Value &Test, StringRef Suffix, ValueToValueMapTy &Map,
               LoopInfo &Loops, DominatorTree &Dominators) {
  BasicBlock *Before = L.getLoopPreheader();
  BasicBlock *Original =
      SplitBlock(Before, Before->getTerminator(), &Dominators, &Loops);
  SmallVector<BasicBlock *> Blocks, Exits;
  Loop *Copy = cloneLoopWithPreheader(Original, Before, &L, Map, Suffix, &Loops,
                                      &Dominators, Blocks);
  remapInstructionsInBlocks(Blocks, Map);
  ReplaceInstWithInst(Before->getTerminator(),
                      BranchInst::Create(Blocks.front(), Original, &Test));
  L.getUniqueExitBlocks(Exits);
  for (BasicBlock *Exit : Exits)
    for (PHINode &Phi : Exit->phis())
      for (unsigned I = 0, Count = Phi.getNumIncomingValues(); I < Count; ++I) {
        Value *Mapped = Map.lookup(Phi.getIncomingValue(I));
        Phi.addIncoming(Mapped ? Mapped : Phi.getIncomingValue(I),
                        cast<BasicBlock>(Map[Phi.getIncomingBlock(I)]));
      }
  Dominators.recalculate(*Before->getParent());
  formDedicatedExitBlocks(Copy, &Dominators, &Loops, nullptr, true);
  return Copy;
}

} // namespace cuda2ir
