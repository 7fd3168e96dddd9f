// Findings on input that `validate` has invented.

#pragma once

#include "Emulator/Checks/Checks.h"
#include "Emulator/Instrument/LocationTable.h"
#include "Kernel/KernelFacts.h"

namespace cuda2ir::emulator {

/// The findings of another run of the kernel, if that completes.
using Recheck =
    std::function<std::optional<std::vector<Finding>>(const KernelRun &)>;

/// Turns each finding that rests on invented input into a warning that says so,
/// and withholds it if such input is the likely cause.
void demoteSyntheticFindings(std::vector<Finding> &Found, const KernelRun &Run,
                             const KernelFacts &Kernel, const OptionList &Given,
                             const llvm::Module &Reference,
                             LocationTable Locations,
                             const Recheck &CheckAgain);

} // namespace cuda2ir::emulator
