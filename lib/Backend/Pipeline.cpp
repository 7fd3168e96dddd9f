#include "Backend/Pipeline.h"

#include "Backend/Faults/Faults.h"
#include "Backend/UndefinedValues.h"
#include "Passes/Loops/Loops.h"
#include "Passes/Loops/Tuning.h"
#include "Passes/Passes.h"

#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Plugins/PassPlugin.h"

using namespace llvm;

namespace cuda2ir {

static Status runOn(Module &M, TargetMachine *Machine,
                    const std::string &Pipeline, const CompileOptions &Options,
                    Diagnostics *Messages) {
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager CallGraph;
  ModuleAnalysisManager Modules;
  // This is what makes passes leave an `optnone` function alone.
  PassInstrumentationCallbacks Callbacks;
  OptNoneInstrumentation OptNone(/*DebugLogging=*/false);
  OptNone.registerCallbacks(Callbacks);
  TimeProfilingPassesHandler Timer;
  Timer.registerCallbacks(Callbacks);
  keepSignBitOperations(Callbacks);
  if (Messages)
    watchUndefinedValues(Callbacks);
  // NVPTX's costs let it cut the load of a `float4` into four, which then sink
  // into different branches and cannot be joined again.
  if (!StringRef(Pipeline).contains("vector-combine"))
    Callbacks.registerShouldRunOptionalPassCallback(
        [](StringRef Pass, const Any &) {
          return Pass != "VectorCombinePass";
        });

  PipelineTuningOptions Tuning;
  Tuning.SLPVectorization = Options.optLevel() > 1;
  // A call keeps every array that it is given in memory. This is four times
  // LLVM's limit, enough for a function that works on a tile of registers.
  if (Options.optLevel() > 2)
    Tuning.InlinerThreshold = 1000;
  PassBuilder Builder(Machine, Tuning, std::nullopt, &Callbacks);
  registerPasses(Builder);
  loops::registerLoopPasses(Builder);
  // After those, which want to see a loop before it is unrolled.
  tuning::registerTuningPasses(Builder);
  for (const std::string &Path : Options.PassPlugins) {
    Expected<PassPlugin> Plugin = PassPlugin::Load(Path);
    if (!Plugin)
      return inputError(toString(Plugin.takeError()));
    Plugin->registerPassBuilderCallbacks(Builder);
  }
  Builder.registerModuleAnalyses(Modules);
  Builder.registerCGSCCAnalyses(CallGraph);
  Builder.registerFunctionAnalyses(Functions);
  Builder.registerLoopAnalyses(Loops);
  Builder.crossRegisterProxies(Loops, Functions, CallGraph, Modules);

  ModulePassManager Passes;
  if (Error Wrong = Builder.parsePassPipeline(Passes, Pipeline))
    return usageError("--passes: " + toString(std::move(Wrong)));
  Passes.run(M, Modules);
  if (Messages)
    reportUndefinedValues(M, *Messages);
  return success();
}

Status runPipeline(Module &M, TargetMachine &Machine,
                   const std::string &Pipeline, const CompileOptions &Options,
                   Diagnostics &Messages) {
  return runOn(M, &Machine, Pipeline, Options, &Messages);
}

Status runPipeline(Module &M, const std::string &Pipeline) {
  return runOn(M, nullptr, Pipeline, {}, nullptr);
}

} // namespace cuda2ir
