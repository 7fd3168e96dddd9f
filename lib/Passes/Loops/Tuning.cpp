#include "Passes/Loops/Tuning.h"

#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

namespace cuda2ir::tuning {
namespace {

/// It changes only metadata, on which no analysis depends.
struct ChooseUnrolling : PassInfoMixin<ChooseUnrolling> {
  bool Compact, Partial;

  PreservedAnalyses run(Loop &L, LoopAnalysisManager &,
                        LoopStandardAnalysisResults &Results, LPMUpdater &) {
    chooseFullUnrolling(L, Results.SE, Results.LI, Compact);
    if (Partial)
      choosePartialUnrolling(L, Results.SE);
    return PreservedAnalyses::all();
  }
};

struct Adaptor : PassInfoMixin<Adaptor> {
  bool (*Run)(Function &, FunctionAnalysisManager &);

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &Analyses) {
    return Run(F, Analyses) ? PreservedAnalyses::none()
                            : PreservedAnalyses::all();
  }
};

} // namespace

void registerTuningPasses(PassBuilder &Builder) {
  // Before copies are cut into pieces of the size of their alignment.
  Builder.registerScalarOptimizerLateEPCallback(
      [](FunctionPassManager &Passes, OptimizationLevel Level) {
        if (Level.getSpeedupLevel() > 1)
          Passes.addPass(Adaptor{{}, alignShared});
      });
  // This comes just before LLVM's full unrolling of each loop, innermost first,
  // and SROA follows.
  Builder.registerLateLoopOptimizationsEPCallback([](LoopPassManager &Passes,
                                                     OptimizationLevel Level) {
    if (Level.getSpeedupLevel() > 1)
      Passes.addPass(ChooseUnrolling{
          {}, /*Compact=*/Level != OptimizationLevel::O3, /*Partial=*/false});
  });
  Builder.registerVectorizerStartEPCallback(
      [](FunctionPassManager &Passes, OptimizationLevel Level) {
        if (Level.getSpeedupLevel() < 2)
          return;
        Passes.addPass(Adaptor{{}, chooseValues});
        bool Compact = Level != OptimizationLevel::O3;
        if (!Compact)
          Passes.addPass(Adaptor{{}, unrollStridedLoops});
        Passes.addPass(createFunctionToLoopPassAdaptor(
            ChooseUnrolling{{}, Compact, /*Partial=*/!Compact}));
      });
  Builder.registerVectorizerEndEPCallback(
      [](FunctionPassManager &Passes, OptimizationLevel Level) {
        if (Level.getSpeedupLevel() < 2)
          return;
        Passes.addPass(Adaptor{{}, shareAddresses});
        Passes.addPass(Adaptor{{}, placeMatrices});
        Passes.addPass(Adaptor{{}, shapeLatches});
      });
  Builder.registerPipelineParsingCallback(
      [](StringRef Name, FunctionPassManager &Passes,
         ArrayRef<PassBuilder::PipelineElement>) {
        if (Name == "cuda2ir-choose-unrolling")
          Passes.addPass(createFunctionToLoopPassAdaptor(
              ChooseUnrolling{{}, /*Compact=*/false, /*Partial=*/true}));
        else if (Name == "cuda2ir-unroll-strided-loops")
          Passes.addPass(Adaptor{{}, unrollStridedLoops});
        else if (Name == "cuda2ir-shape-latches")
          Passes.addPass(Adaptor{{}, shapeLatches});
        else if (Name == "cuda2ir-share-addresses")
          Passes.addPass(Adaptor{{}, shareAddresses});
        else if (Name == "cuda2ir-choose-values")
          Passes.addPass(Adaptor{{}, chooseValues});
        else if (Name == "cuda2ir-align-shared")
          Passes.addPass(Adaptor{{}, alignShared});
        else if (Name == "cuda2ir-place-matrices")
          Passes.addPass(Adaptor{{}, placeMatrices});
        else
          return false;
        return true;
      });
}

} // namespace cuda2ir::tuning
