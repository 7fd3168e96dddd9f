// Translates and assembles one job, for what is then known of its kernels.

#ifndef CUDA2IR_DRIVER_EXAMINE_H
#define CUDA2IR_DRIVER_EXAMINE_H

#include "Driver/Translate.h"
#include "Kernel/KernelFacts.h"

namespace cuda2ir {

struct Examination {
  Architecture Arch;
  std::vector<KernelFacts> Kernels;
  /// Set if ptxas did not take the PTX; the kernels then have no resources.
  std::optional<Failure> Refusal;
};

Result<Examination> examine(const Job &Work, Diagnostics &Messages);

} // namespace cuda2ir

#endif
