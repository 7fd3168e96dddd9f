#include "Driver/RunSupport.h"

namespace cuda2ir {

Status targetThisGpu(const BundleRequest &Request, CompileOptions &Options,
                     GpuInfo *Found) {
  if (!Request.RunsHere)
    return success();
  CUDA2IR_TRY_VALUE(Gpu, queryGpu());
  if (Found)
    *Found = Gpu;
  if (Options.Architectures.empty()) {
    CUDA2IR_TRY_VALUE(Arch, parseArchitecture(Gpu.Architecture));
    Options.Architectures = {Arch};
  }
  return success();
}

Status FailedFiles::add(const std::string &Source, const Failure &Why) {
  if (!IsTolerant || Why.Status == ExitStatus::Usage ||
      Why.Status == ExitStatus::Bug)
    return Why;
  Files.emplace_back(Source, Why);
  return success();
}

Failure FailedFiles::explainNoKernels() const {
  return empty() ? unavailable("these files have no kernel to run")
                 : Files.front().second;
}

ExitStatus FailedFiles::conclude(ValidationReport &Report) const {
  ExitStatus Whole = exitStatusOf(Report);
  for (const auto &[Source, Why] : Files) {
    Report.Verdicts.push_back(
        {.Source = Source, .Kernel = "all kernels", .Message = Why.Message});
    if (Whole != ExitStatus::Error)
      Whole = Why.Status;
  }
  return Whole;
}

} // namespace cuda2ir
