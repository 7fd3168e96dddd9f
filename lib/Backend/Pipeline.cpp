#include "Backend/Pipeline.h"

#include "Passes/Passes.h"

#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Plugins/PassPlugin.h"

using namespace llvm;

namespace cuda2ir {

static Status runOn(Module &M, TargetMachine *Machine,
                    const std::string &Pipeline,
                    const CompileOptions &Options) {
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager CallGraph;
  ModuleAnalysisManager Modules;
  // This is what makes passes leave an `optnone` function alone.
  PassInstrumentationCallbacks Callbacks;
  OptNoneInstrumentation OptNone(/*DebugLogging=*/false);
  OptNone.registerCallbacks(Callbacks);

  PipelineTuningOptions Tuning;
  Tuning.SLPVectorization = Options.optLevel() > 1;
  PassBuilder Builder(Machine, Tuning, std::nullopt, &Callbacks);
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
  if (Error Wrong = Builder.parsePassPipeline(Passes, Pipeline))
    return usageError("--passes: " + toString(std::move(Wrong)));
  Passes.run(M, Modules);
  return success();
}

Status runPipeline(Module &M, TargetMachine &Machine,
                   const std::string &Pipeline, const CompileOptions &Options) {
  return runOn(M, &Machine, Pipeline, Options);
}

Status runPipeline(Module &M, const std::string &Pipeline) {
  return runOn(M, nullptr, Pipeline, {});
}

} // namespace cuda2ir
