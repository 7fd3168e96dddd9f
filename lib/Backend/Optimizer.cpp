#include "Backend/Optimizer.h"

#include "Backend/Faults/Faults.h"
#include "Backend/Steps.h"
#include "Backend/UndefinedValues.h"
#include "Passes/Pipeline.h"
#include "Passes/Variants/Variants.h"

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
  omitHarmfulPasses(Callbacks, Pipeline);
  honourLoopSettings(Callbacks);

  PassBuilder Builder(Machine, pipelineSettings(Options.optLevel()),
                      std::nullopt, &Callbacks);
  registerPasses(Builder);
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
  if (Error Wrong = Builder.parsePassPipeline(Passes, Pipeline)) {
    // LLVM takes a list that starts with a pass of ours for a list of module
    // passes, which `cuda2ir-batch-loads,loop(...)` is not.
    std::string Why = toString(std::move(Wrong));
    Passes = ModulePassManager();
    if (errorToBool(
            Builder.parsePassPipeline(Passes, "function(" + Pipeline + ")")))
      return usageError("--passes: " + Why);
  }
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

Status runPipeline(Module &M, const Target &For, const std::string &Pipeline) {
  return runOn(M, createTargetMachine(For, 2, false).get(), Pipeline, {},
               nullptr);
}

Status runPipeline(Module &M, const std::string &Pipeline) {
  return runOn(M, nullptr, Pipeline, {}, nullptr);
}

} // namespace cuda2ir
