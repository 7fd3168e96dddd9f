#include "Backend/Ptxas.h"
#include "Driver/RunSupport.h"
#include "Gpu/Runner.h"
#include "Validate/Plan.h"

namespace cuda2ir {

/// The kernels that `--kernel` selects, or the only one.
static Result<std::vector<KernelFacts>>
chooseKernels(const Translation &Translated, const Job &Work) {
  std::vector<KernelFacts> Kernels = selectedKernels(Translated, Work.Options);
  if (Kernels.empty())
    return unavailable("'" + Work.Input + "' has no kernel to run");
  if (Kernels.size() == 1 || !Work.Options.Kernels.empty())
    return Kernels;
  std::string Names;
  for (const KernelFacts &Kernel : Kernels)
    Names += "\n  " + Kernel.Signature.Name;
  return usageError("choose a kernel of '" + Work.Input +
                    "' with --kernel:" + Names);
}

static Result<TrialRules> rulesFor(const KernelFacts &Kernel, const Job &Work,
                                   unsigned Architecture) {
  if (Kernel.RequiredBlock)
    return usageError(
        "'" + Kernel.Signature.Name + "' requires blocks of " +
        formatSides(*Kernel.RequiredBlock) + ", so there is nothing to tune" +
        (Work.Options.Specialize ? "; leave out --specialize" : ""));
  // A kernel that reads only blockIdx.y would repeat its work in a taller
  // block.
  TrialRules Rules = {largestBlock(Kernel, Architecture).Threads,
                      Kernel.Builtins.contains("threadIdx.y")};
  if (const std::optional<Sides> &Cluster = Kernel.Cluster)
    Rules.Cluster = {uint32_t((*Cluster)[0]), uint32_t((*Cluster)[1]),
                     uint32_t((*Cluster)[2])};
  return Rules;
}

static Result<BundleModule>
makeModule(const Job &Work, const RunRequest &Request, Diagnostics &Messages) {
  CUDA2IR_TRY_VALUE(Translated, Translation::create(Work, Messages));
  CUDA2IR_TRY_VALUE(Kernels, chooseKernels(Translated, Work));
  CUDA2IR_TRY_VALUE(Ptx, Translated.emit(OutputKind::Ptx, Messages));
  const Target &For = Translated.target();
  // Without ptxas, the driver refuses the blocks that need too many registers.
  Result<Assembly> Assembled = assemble(Ptx, Work.Options, For);
  if (!Assembled && Assembled.failure().Status != ExitStatus::Inconclusive)
    return Assembled.failure();

  BundleModule Module{Work.Input, For.Arch.name(), std::move(Ptx)};
  for (KernelFacts &Kernel : Kernels) {
    if (Assembled)
      Kernel.Resources = Assembled->Resources[Kernel.Signature.Symbol];
    CUDA2IR_TRY_VALUE(Rules, rulesFor(Kernel, Work, For.Arch.Number));
    CUDA2IR_TRY_VALUE(Runs, makeKernelRuns(Kernel, Request, Messages));
    for (KernelRun &Run : Runs) {
      if (Run.SkipReason.empty())
        Run.Trials = planTrials(Run.geometry(), Rules);
      Module.Runs.push_back(std::move(Run));
    }
  }
  return Module;
}

static Result<Bundle> makeBundle(const std::string &Input,
                                 const BundleRequest &Request,
                                 CompileOptions Options,
                                 Diagnostics &Messages) {
  Status HasGpu = targetThisGpu(Request, Options);
  CUDA2IR_TRY_VALUE(Jobs, makeJobs({Input}, Options));
  Bundle Made{"cuda2ir " CUDA2IR_VERSION, {}, Bundle::Tune};
  for (const Job &Work : Jobs) {
    CUDA2IR_TRY_VALUE(Module, makeModule(Work, Request.Run, Messages));
    Made.Modules.push_back(std::move(Module));
  }
  CUDA2IR_TRY(HasGpu);
  return Made;
}

Result<RunOutcome<TuningReport>> tune(const std::string &Input,
                                      const BundleRequest &Request,
                                      const CompileOptions &Options) {
  Diagnostics Messages;
  Result<Bundle> Made = makeBundle(Input, Request, Options, Messages);
  Request.OnTranslated(Messages);
  CUDA2IR_TRY(Made);
  if (!Request.RunsHere) {
    CUDA2IR_TRY(writeBundle(*Made, Request.BundleFolder));
    return RunOutcome<TuningReport>();
  }
  CUDA2IR_TRY_VALUE(Report, tuneBundleOnGpu(*Made, Request.Settings));
  return RunOutcome<TuningReport>{Report, exitStatusOf(Report)};
}

} // namespace cuda2ir
