#include "Passes/Loops/Loops.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace cuda2ir::loops {
namespace {

/// Offers each loop that the function has at first, from the outside in.
struct EachLoop : PassInfoMixin<EachLoop> {
  bool (*Transform)(Loop &, FunctionAnalysisManager &);

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &Analyses) {
    SmallVector<WeakVH> Headers;
    for (Loop *L : Analyses.getResult<LoopAnalysis>(F).getLoopsInPreorder())
      Headers.push_back(L->getHeader());
    if (Headers.empty() || F.hasOptSize())
      return PreservedAnalyses::all();
    for (Value *Header : Headers) {
      LoopInfo &Loops = Analyses.getResult<LoopAnalysis>(F);
      Loop *L = Header ? Loops.getLoopFor(cast<BasicBlock>(Header)) : nullptr;
      if (!L || L->getHeader() != Header ||
          findOptionMDForLoop(L, FallbackMark))
        continue;
      auto &Dominators = Analyses.getResult<DominatorTreeAnalysis>(F);
      auto &Evolution = Analyses.getResult<ScalarEvolutionAnalysis>(F);
      simplifyLoop(L, &Dominators, &Loops, &Evolution,
                   &Analyses.getResult<AssumptionAnalysis>(F), nullptr, false);
      formLCSSARecursively(*L, Dominators, &Loops, &Evolution);
      if (L->isLoopSimplifyForm() && Transform(*L, Analyses))
        Analyses.invalidate(F, PreservedAnalyses::none());
    }
    return PreservedAnalyses::none();
  }
};

} // namespace

void registerLoopPasses(PassBuilder &Builder) {
  // After full unrolling, and before the unrolling that depends on a loop's
  // size.
  Builder.registerVectorizerStartEPCallback(
      [](FunctionPassManager &Passes, OptimizationLevel Level) {
        if (Level != OptimizationLevel::O3)
          return;
        Passes.addPass(EachLoop{{}, promoteAccumulators});
        Passes.addPass(EachLoop{{}, batchLoads});
      });
  Builder.registerPipelineParsingCallback(
      [](StringRef Name, FunctionPassManager &Passes,
         ArrayRef<PassBuilder::PipelineElement>) {
        if (Name != PromoteName && Name != BatchName)
          return false;
        Passes.addPass(
            EachLoop{{}, Name == BatchName ? batchLoads : promoteAccumulators});
        return true;
      });
}

} // namespace cuda2ir::loops
