#include "Passes/Passes.h"

#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Scalar/SROA.h"

using namespace llvm;

namespace cuda2ir {
namespace {

struct ModulePassAdaptor : PassInfoMixin<ModulePassAdaptor> {
  bool (*Run)(Module &);

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    return Run(M) ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }
};

struct FunctionPassAdaptor : PassInfoMixin<FunctionPassAdaptor> {
  bool (*Run)(Function &);
  bool FreesVariables = false; ///< So that SROA should follow a change.

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &Analyses) {
    if (!Run(F))
      return PreservedAnalyses::all();
    if (FreesVariables) {
      Analyses.invalidate(F, PreservedAnalyses::none());
      SROAPass(SROAOptions::ModifyCFG).run(F, Analyses);
    }
    return PreservedAnalyses::none();
  }
};

void addFunctionPass(ModulePassManager &Passes, bool (*Run)(Function &),
                     bool FreesVariables = false) {
  Passes.addPass(createModuleToFunctionPassAdaptor(
      FunctionPassAdaptor{{}, Run, FreesVariables}));
}

void registerOptimizations(PassBuilder &Builder) {
  // Ahead of each SROA: at the start, and after inlining into a function.
  Builder.registerPipelineStartEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel Level) {
        if (Level.getSpeedupLevel() > 1)
          addFunctionPass(Passes, keepVectors);
      });
  Builder.registerCGSCCOptimizerLateEPCallback(
      [](CGSCCPassManager &Passes, OptimizationLevel Level) {
        if (Level.getSpeedupLevel() > 1)
          Passes.addPass(createCGSCCToFunctionPassAdaptor(
              FunctionPassAdaptor{{}, keepVectors}));
      });
  // After the last pass that makes or removes a memcpy.
  Builder.registerOptimizerEarlyEPCallback([](ModulePassManager &Passes,
                                              OptimizationLevel Level,
                                              ThinOrFullLTOPhase) {
    if (Level.getSpeedupLevel() < 2)
      return;
    addFunctionPass(Passes, forwardParameters);
    addFunctionPass(Passes, expandCopies, /*FreesVariables=*/true);
  });
  // After unrolling, and after InstCombine, which would drop the casts.
  Builder.registerOptimizerLastEPCallback([](ModulePassManager &Passes,
                                             OptimizationLevel Level,
                                             ThinOrFullLTOPhase) {
    if (Level.getSpeedupLevel() < 2)
      return;
    addFunctionPass(Passes, selectElements, /*FreesVariables=*/true);
    addFunctionPass(Passes, restoreOffsets);
    addFunctionPass(Passes, widenSaturation);
    addFunctionPass(Passes, packHalves);
    addFunctionPass(Passes, markReadOnlyLoads);
    addFunctionPass(Passes, placeAtomics);
    Passes.addPass(ModulePassAdaptor{{}, inferGlobalPointers});
    Passes.addPass(ModulePassAdaptor{{}, placeParameters});
  });
}

} // namespace

void lowerCuda(Module &M) {
#define MODULE_PASS(Name, Function)
#define LOWERING(Name, Function) Function(M);
#include "Passes/PassRegistry.def"
}

void registerPasses(PassBuilder &Builder) {
  Builder.registerPipelineStartEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel Level) {
        if (Level != OptimizationLevel::O0)
          Passes.addPass(ModulePassAdaptor{{}, hideUndefined});
      });
  // LLVM divides by a power of two with a shift, if it can see the divisor.
  Builder.registerPeepholeEPCallback(
      [](FunctionPassManager &Passes, OptimizationLevel) {
        Passes.addPass(FunctionPassAdaptor{{}, revealPowersOfTwo});
      });
  // After the last of LLVM's passes that would delete an undefined path.
  Builder.registerOptimizerLastEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel, ThinOrFullLTOPhase) {
        Passes.addPass(ModulePassAdaptor{{}, revealUndefined});
      });
  registerOptimizations(Builder);
  Builder.registerOptimizerLastEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel, ThinOrFullLTOPhase) {
        Passes.addPass(ModulePassAdaptor{{}, separateFloatBits});
      });
  Builder.registerPipelineParsingCallback(
      [](StringRef Wanted, ModulePassManager &Passes,
         ArrayRef<PassBuilder::PipelineElement>) {
#define MODULE_PASS(Name, Function)                                            \
  if (Wanted == Name) {                                                        \
    Passes.addPass(ModulePassAdaptor{{}, Function});                           \
    return true;                                                               \
  }
#define FUNCTION_PASS(Name, Function)                                          \
  if (Wanted == Name) {                                                        \
    addFunctionPass(Passes, Function);                                         \
    return true;                                                               \
  }
#include "Passes/PassRegistry.def"
        return false;
      });
}

} // namespace cuda2ir
