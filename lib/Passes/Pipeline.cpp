// The whole order of our IR passes, from top to bottom, with the reason for
// each position. The steps that belong to instruction selection follow in
// Backend/Emit.cpp.

#include "Passes/Pipeline.h"

#include "Passes/Adaptors.h"
#include "Passes/Arithmetic/MathCalls.h"
#include "Passes/FastPaths/FastPath.h"
#include "Passes/Variants/Variants.h"

#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/CorrelatedValuePropagation.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/GVN.h"
#include "llvm/Transforms/Scalar/LICM.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"

using namespace llvm;

namespace cuda2ir {

void lowerCuda(Module &M) {
  // These two change the shifts and the inline PTX that the user wrote, so they
  // run before lowering adds more.
  defineShifts(M);
  orderInlinePtx(M);

  lowerBuiltinVariables(M);
  lowerBuiltins(M);
  lowerAtomics(M);
  lowerTextures(M);
  lowerRuntime(M);

  // These must also see the code that lowering made, such as calls of malloc.
  dropAssumptions(M);
  defineConversions(M);
  localizeSharedTables(M);
  annotateRanges(M);
}

// A fast path must be joined to its kernel, so no user runs these alone.
template <>
inline constexpr const char *PassName<joinFastPaths> =
    "cuda2ir-join-fast-paths";

// Only a profile asks for these two, so they are not in the registry.
template <>
inline constexpr const char *PassName<applyFullUnrolling> =
    "cuda2ir-apply-full-unrolling";
template <>
inline constexpr const char *PassName<applyUnrollCount> =
    "cuda2ir-apply-unroll-count";

namespace {

/// A pass, and then those that clean up after it if it changed anything.
template <auto Run> struct WithCleanUp : Pass<Run> {
  template <class... Passes> explicit WithCleanUp(Passes... Then) {
    (CleanUp.addPass(std::move(Then)), ...);
  }

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &Analyses) {
    if (!Run(F, Analyses))
      return PreservedAnalyses::all();
    Analyses.invalidate(F, PreservedAnalyses::none());
    CleanUp.run(F, Analyses);
    return PreservedAnalyses::none();
  }

  FunctionPassManager CleanUp;
};

/// For a pass that may let variables leave memory.
template <auto Run> void addWithSroa(ModulePassManager &Passes) {
  Passes.addPass(createModuleToFunctionPassAdaptor(
      WithCleanUp<Run>(SROAPass(SROAOptions::ModifyCFG))));
}

/// Simplifies the functions that inlineMath has changed.
struct SimplifyInlinedMath : PassInfoMixin<SimplifyInlinedMath> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &Analyses) {
    if (!F.hasFnAttribute(InlinedMathAttribute))
      return PreservedAnalyses::all();
    F.removeFnAttr(InlinedMathAttribute);
    FunctionPassManager Passes;
    Passes.addPass(SROAPass(SROAOptions::ModifyCFG));
    Passes.addPass(InstCombinePass());
    Passes.addPass(CorrelatedValuePropagationPass());
    Passes.addPass(SimplifyCFGPass());
    Passes.addPass(GVNPass());
    Passes.addPass(createFunctionToLoopPassAdaptor(LICMPass(LICMOptions()),
                                                   /*UseMemorySSA=*/true));
    Passes.addPass(InstCombinePass());
    Passes.addPass(SimplifyCFGPass());
    return Passes.run(F, Analyses);
  }
  static bool isRequired() { return true; }
};

FunctionAnalysisManager &ofFunctions(Module &M, ModuleAnalysisManager &All) {
  return All.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
}

struct ExpectLaunches : PassInfoMixin<ExpectLaunches> {
  FunctionPassManager Simplify;

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &Analyses) {
    expectLaunches(M, [&](Function &Copy) {
      Simplify.run(Copy, ofFunctions(M, Analyses));
    });
    // It only adds functions.
    return PreservedAnalyses::allInSet<AllAnalysesOn<Function>>();
  }
};

struct ExpectAlignment : PassInfoMixin<ExpectAlignment> {
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &Analyses) {
    expectAlignment(M, ofFunctions(M, Analyses));
    return PreservedAnalyses::none();
  }
};

bool isO2OrMore(OptimizationLevel Level) { return Level.getSpeedupLevel() > 1; }

void atStart(ModulePassManager &Passes, OptimizationLevel Level) {
  // Before any pass can delete a path for its undefined behaviour.
  if (Level != OptimizationLevel::O0)
    add<hideUndefined>(Passes);
  // Before the first SROA, which would cut the copy of a vector into pieces.
  if (isO2OrMore(Level))
    add<keepVectors>(Passes);
}

/// Each function's variables are in registers, and nothing is inlined yet.
void beforeInlining(ModulePassManager &Passes, OptimizationLevel Level,
                    ThinOrFullLTOPhase) {
  if (!isO2OrMore(Level))
    return;
  // Before the first InstCombine.
  add<widenIndices>(Passes);
  add<foldMath>(Passes);
  add<deferMath>(Passes);
  // Before stores of equal values are merged, and each caller gets a copy.
  add<shareTables>(Passes);
  // LLVM's pass for forced inlining comes soon after.
  add<postponeInlining>(Passes);
}

void afterEachInstCombine(FunctionPassManager &Passes, OptimizationLevel) {
  // LLVM divides by a power of two with a shift, if it can see the divisor.
  add<revealPowersOfTwo>(Passes);
  // It needs the loop's test in the form that InstCombine gives it.
  add<countBitLoops>(Passes);
}

void afterInlining(CGSCCPassManager &Passes, OptimizationLevel Level) {
  // The function's callers have not had their turn yet.
  add<forceInlining>(Passes);
  // Inlining brings new copies of vectors, and another SROA follows.
  if (isO2OrMore(Level))
    add<keepVectors>(Passes);
}

/// LLVM's unroller comes next, innermost loop first, and then SROA.
void beforeFullUnrolling(LoopPassManager &Passes, OptimizationLevel Level) {
  // IndVarSimplify, which moves code to after the loop, has just run.
  if (isO2OrMore(Level))
    add<reduceBeforeLoop>(Passes);
  if (Level == OptimizationLevel::O3)
    add<chooseFullUnrolling>(Passes);
  else if (isO2OrMore(Level))
    add<chooseArrayUnrolling>(Passes);
  // A variant overrules the choice.
  add<applyFullUnrolling>(Passes);
}

void afterSimplifying(FunctionPassManager &Passes, OptimizationLevel Level) {
  if (!isO2OrMore(Level))
    return;
  // Loops are unrolled, and GVN has made equal conditions one value.
  Passes.addPass(WithCleanUp<mergeChoices>(EarlyCSEPass(), SimplifyCFGPass()));
  // Before copies are cut into pieces of the size of their alignment.
  add<alignShared>(Passes);
}

void beforeOptimizing(ModulePassManager &Passes, OptimizationLevel Level,
                      ThinOrFullLTOPhase) {
  if (!isO2OrMore(Level))
    return;
  // Repeated calls are merged by now, and invariant ones have left their loops.
  add<mergeSinCos>(Passes);
  add<inlineMath>(Passes);
  Passes.addPass(createModuleToFunctionPassAdaptor(SimplifyInlinedMath()));
  // This finds the tables that unrolled loops fill.
  add<shareTables>(Passes);
  // The last pass that makes or removes a memcpy has run. First remove the
  // copies that are not needed, and then expand the rest.
  add<forwardParameters>(Passes);
  addWithSroa<expandCopies>(Passes);
  // The SROA that splits such pairs has run, and the vectoriser has not.
  add<joinHalves>(Passes);
}

void beforeVectorizing(FunctionPassManager &Passes, OptimizationLevel Level) {
  if (!isO2OrMore(Level))
    return;
  // Before the loop passes take such variables for memory that may overlap.
  add<chooseValues>(Passes);
  // LLVM's last search for aligned accesses is yet to come.
  add<alignLocalArrays>(Passes);
  if (Level == OptimizationLevel::O3) {
    // The passes below do more for a loop without branches.
    add<unswitchLoops>(Passes);
    // These two need a loop that is not yet partly unrolled. Promotion takes
    // the stores out of a loop, which lets more of its loads be batched.
    add<promoteAccumulators>(Passes);
    add<batchLoads>(Passes);
    // The next three passes leave alone a loop that has its count from a
    // variant.
    add<applyUnrollCount>(Passes);
    // These two mark their loops, so the last pass leaves them alone.
    add<unrollWarpLoops>(Passes);
    add<unrollStridedLoops>(Passes);
    add<chooseUnrolling>(Passes);
  } else {
    add<chooseArrayUnrolling>(Passes);
  }
}

/// LLVM's last unrolling has run, so the loops have their final form.
void afterVectorizing(FunctionPassManager &Passes, OptimizationLevel Level) {
  if (!isO2OrMore(Level))
    return;
  add<shareAddresses>(Passes);
  add<placeMatrices>(Passes);
  add<shapeLatches>(Passes);
}

void atEnd(ModulePassManager &Passes, OptimizationLevel Level,
           ThinOrFullLTOPhase) {
  // No pass that would delete an undefined path is left to run.
  add<revealUndefined>(Passes);
  if (isO2OrMore(Level)) {
    // Unrolling has made constants of all the indices that it can.
    addWithSroa<selectElements>(Passes);
    // InstCombine would undo each of these.
    add<restoreOffsets>(Passes);
    add<widenSaturation>(Passes);
    add<packHalves>(Passes);
    // Inlining and unrolling are done, so it is known how often a scope runs.
    add<markReadOnlyLoads>(Passes);
    // A copy takes over all that the passes above have done.
    if (Level == OptimizationLevel::O3) {
      Passes.addPass(ExpectAlignment());
      add<shiftDivisions>(Passes);
      add<joinFastPaths>(Passes);
    }
    // These add casts between address spaces, which InstCombine would drop.
    // The last one uses the spaces that the one before it found.
    add<placeAtomics>(Passes);
    add<inferGlobalPointers>(Passes);
    add<placeParameters>(Passes);
  }
  // Any pass may produce the pattern that this one guards.
  add<separateFloatBits>(Passes);
}

/// Appends the registered pass called Wanted, if this manager can hold it.
template <class Manager>
bool addByName(StringRef Wanted, Manager &Passes,
               ArrayRef<PassBuilder::PipelineElement>) {
#define FUNCTION_PASS(Name, Run)                                               \
  if (Wanted == (Name)) {                                                      \
    add<Run>(Passes);                                                          \
    return true;                                                               \
  }
#define LOOP_PASS FUNCTION_PASS
#define MODULE_PASS(Name, Run)                                                 \
  if constexpr (std::is_same_v<Manager, ModulePassManager>) {                  \
    FUNCTION_PASS(Name, Run)                                                   \
  }
#include "Passes/PassRegistry.def"
  return false;
}

} // namespace

PipelineTuningOptions pipelineSettings(unsigned Level) {
  PipelineTuningOptions Settings;
  Settings.SLPVectorization = Level > 1;
  // Finding what an unrolled loop outdates takes longer than starting anew.
  Settings.ForgetAllSCEVInLoopUnroll = true;
  // A call keeps every array that it is given in memory. This is four times
  // LLVM's limit, enough for a function that works on a tile of registers.
  if (Level > 2)
    Settings.InlinerThreshold = 1000;
  return Settings;
}

void omitHarmfulPasses(PassInstrumentationCallbacks &Callbacks,
                       StringRef Pipeline) {
  // With NVPTX's costs, this pass cuts the load of a `float4` into four, which
  // then sink into different branches and cannot be joined again.
  static constexpr StringRef Harmful = "vector-combine";
  if (!Pipeline.contains(Harmful))
    Callbacks.registerShouldRunOptionalPassCallback(
        [&Callbacks](StringRef Class, const Any &) {
          return Callbacks.getPassNameForClassName(Class) != Harmful;
        });
}

void registerPasses(PassBuilder &Builder) {
  Builder.registerPipelineParsingCallback(addByName<ModulePassManager>);
  Builder.registerPipelineParsingCallback(addByName<FunctionPassManager>);
  Builder.registerPipelineStartEPCallback(atStart);
  Builder.registerPipelineEarlySimplificationEPCallback(beforeInlining);
  Builder.registerPeepholeEPCallback(afterEachInstCombine);
  Builder.registerCGSCCOptimizerLateEPCallback(afterInlining);
  Builder.registerLateLoopOptimizationsEPCallback(beforeFullUnrolling);
  Builder.registerScalarOptimizerLateEPCallback(afterSimplifying);
  // Inlining has shown what becomes of a kernel's arguments.
  Builder.registerOptimizerEarlyEPCallback(
      [&Builder](ModulePassManager &Passes, OptimizationLevel Level,
                 ThinOrFullLTOPhase Phase) {
        if (Level == OptimizationLevel::O3)
          Passes.addPass(ExpectLaunches{
              {}, Builder.buildFunctionSimplificationPipeline(Level, Phase)});
      });
  Builder.registerOptimizerEarlyEPCallback(beforeOptimizing);
  Builder.registerVectorizerStartEPCallback(beforeVectorizing);
  Builder.registerVectorizerEndEPCallback(afterVectorizing);
  Builder.registerOptimizerLastEPCallback(atEnd);
}

} // namespace cuda2ir
