// From a source file and the user's arguments to a bundle that holds our PTX
// and a reference.

#ifndef CUDA2IR_DRIVER_VALIDATE_H
#define CUDA2IR_DRIVER_VALIDATE_H

#include "Driver/FailedFiles.h"
#include "Driver/Translate.h"
#include "Emulator/Emulator.h"
#include "Validate/Defaults.h"

#include <functional>

namespace cuda2ir {

struct BundleRequest {
  RunRequest Run;
  /// Whether the bundle is to run here, which makes this machine's GPU the
  /// default architecture.
  bool RunsHere = true;
};

struct ValidateRequest : BundleRequest {
  JobSource From;
  std::string Ir; ///< If set, a file that stands in for our own translation.
  std::string LaunchFile; ///< If set, it says what to run in place of Run.
  /// Whether the reference is our own unoptimised translation, not nvcc's.
  bool AgainstO0 = false;
};

/// Told the index of each job, their number and its file, as it begins.
using Progress = std::function<void(size_t, size_t, const std::string &)>;

/// With ForCpu, the bundle has no PTX, and each of its modules has IR there.
Result<Bundle> makeBundle(const ValidateRequest &Request,
                          CompileOptions Options, Diagnostics &Messages,
                          const Progress &OnJob, FailedFiles &Failed,
                          std::vector<EmulatedModule> *ForCpu = nullptr);

/// Sets the default architecture. Look at the result last, so that a wrong
/// command line is reported even where there is no GPU.
Status targetThisGpu(const BundleRequest &Request, CompileOptions &Options);

/// Whether `--kernel` leaves this one in.
bool isSelected(const KernelSignature &Kernel, const CompileOptions &Options);

/// The kernels to run: those selected, or the only one.
Result<std::vector<KernelFacts>> chooseKernels(const Translation &Translated,
                                               const Job &Work);

} // namespace cuda2ir

#endif
