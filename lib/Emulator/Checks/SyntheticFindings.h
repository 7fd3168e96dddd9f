// A finding may be the fault of a size or value that we made up for the run,
// and not of the kernel. Such a finding is only a warning.

#ifndef CUDA2IR_EMULATOR_CHECKS_SYNTHETICFINDINGS_H
#define CUDA2IR_EMULATOR_CHECKS_SYNTHETICFINDINGS_H

#include "Emulator/Checks/Checks.h"
#include "Kernel/KernelFacts.h"

namespace cuda2ir::emulator {

/// Turns each finding that rests on invented input into a warning that says so.
void demoteSyntheticFindings(std::vector<Finding> &Found, const KernelRun &Run,
                             const KernelFacts &Kernel, const OptionList &Given,
                             const llvm::Module &Reference);

} // namespace cuda2ir::emulator

#endif
