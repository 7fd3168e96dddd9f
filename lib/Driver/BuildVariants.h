// Compiles and assembles the variants that `tune --program` races.

#pragma once

#include "Backend/Ptxas.h"
#include "Driver/Program.h"
#include "Tune/Search.h"

namespace cuda2ir {

/// Assembles for the GPU that is here, so that the driver can load the result.
Result<Assembly> assembleToRun(const std::string &Ptx,
                               const ProgramSource &Source,
                               const std::string &GpuArchitecture);

/// The arguments that the kernel uses, and that a version can be made for.
std::vector<ArgumentPart> usedPartsOf(const ProgramSource &Source,
                                      const std::string &Symbol);

KernelTraits traitsOf(const ProgramSource &Source, const std::string &Symbol,
                      const KernelResources &Plain);

/// The kernel's machine code, by which equal variants are found.
std::string_view machineCodeOf(std::string_view Cubin,
                               const std::string &Symbol);

struct VariantOrder {
  const ProgramSource *Source;
  std::string Symbol;
  const KernelTraits *Traits;
  Variant How;
};

struct BuiltVariant {
  std::string Cubin, Trouble; ///< One of the two is empty.
  KernelResources Resources;
  /// The order's, unless a cap had to be set to keep the kernel launchable.
  unsigned RegisterCap = 0;
};

/// Builds them in this order, in Workers processes, and gives up on those that
/// are not done after Seconds. OnBuilt is told how many are behind it.
std::vector<BuiltVariant>
buildVariants(const std::vector<VariantOrder> &Orders,
              const std::string &GpuArchitecture, unsigned Workers,
              double Seconds, const std::function<void(size_t)> &OnBuilt);

inline constexpr char OutOfTime[] = "time ran out";

} // namespace cuda2ir
