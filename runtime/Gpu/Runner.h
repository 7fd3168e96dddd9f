// Runs a bundle on the GPU. A kernel's fault poisons the process that launched
// it, and a process that has started the driver cannot usefully fork. So the
// caller never touches the driver: a forked worker does, and is replaced when a
// kernel faults or hangs. Call these while no other thread is at work.

#pragma once

#include "Bundle/Tuning.h"
#include "Bundle/Validation.h"
#include "Bundle/Verdict.h"
#include "Support/Result.h"

#include <string>

namespace cuda2ir {

struct GpuInfo {
  std::string Name;
  std::string Architecture; ///< `sm_90`
  int DriverVersion = 0;    ///< 13000 for a driver of CUDA 13.0.
};

/// The first visible GPU. Fails as Inconclusive without a driver or a GPU.
Result<GpuInfo> queryGpu();

/// Fails only if nothing can run; the trouble of one run is in its verdict.
Result<ValidationReport> runBundleOnGpu(const Bundle &Job,
                                        const RunSettings &Options = {});
Result<TuningReport> tuneBundleOnGpu(const Bundle &Job,
                                     const RunSettings &Options = {});

} // namespace cuda2ir
