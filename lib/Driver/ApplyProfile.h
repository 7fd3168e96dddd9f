// Finds the entries of a job's profile that apply to its kernels.

#pragma once

#include "Backend/Stages.h"
#include "Driver/Jobs.h"

namespace cuda2ir {

/// The rule of the warning about an entry that is ignored.
inline constexpr char StaleProfileRule[] = "-Wprofile";

/// The arguments that a version of the kernel can be made for.
std::vector<ArgumentPart> argumentPartsOf(const llvm::Function &Kernel);

bool canSpillToShared(const CompileOptions &Options, const Target &For);

/// Variants steer the default pipeline of -O3, and no other.
bool takesVariants(const CompileOptions &Options);

/// M has been prepared, and not yet optimised.
Result<std::vector<KernelVariant>> variantsFor(const llvm::Module &M,
                                               const Job &Work,
                                               const Target &For,
                                               Diagnostics &Messages);

} // namespace cuda2ir
