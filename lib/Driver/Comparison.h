// The options of `validate` that change what is compared: `--ignore` leaves a
// buffer out, and `--reference-kernel` takes another kernel as the reference.

#pragma once

#include "Driver/Run.h"

#include <set>

namespace llvm {
class Module;
} // namespace llvm

namespace cuda2ir {

/// What `--ignore` names in one module.
class IgnoredBuffers {
public:
  /// Also finds variables that a pass has added, which the host cannot name.
  IgnoredBuffers(const ValidateRequest &Request, llvm::Module &Ours);

  /// Takes the ignored variables out of Shared, the variables that both sides
  /// have, so that no values are invented for them. Those that the user sets
  /// stay.
  void takeFrom(std::vector<ModuleVariable> &Shared);
  /// Marks the run's buffers, and adds those variables. The names that fit go
  /// into Used.
  void apply(KernelRun &Run, std::set<std::string> &Used) const;

private:
  const ValidateRequest &Request;
  std::vector<BufferSpec> Variables;
};

/// The one among Candidates that Kernel is to be compared with, or null if none
/// has the wanted name and Kernel's parameters.
Result<const KernelFacts *>
findReferenceKernel(const ValidateRequest &Request, const KernelFacts &Kernel,
                    const std::vector<KernelFacts> &Candidates);

/// Gives the reference its launch: from the options, else from the host code,
/// else the run's own.
Status launchReferenceKernel(const ValidateRequest &Request,
                             const KernelFacts &Reference, KernelRun &Run);

} // namespace cuda2ir
