// Which parts of a run we made up, and so which findings are only warnings.

#ifndef CUDA2IR_EMULATOR_CHECKS_PROVENANCE_H
#define CUDA2IR_EMULATOR_CHECKS_PROVENANCE_H

#include "Emulator/Checks/Checks.h"
#include "Kernel/KernelFacts.h"

namespace cuda2ir::emulator {

/// Turns each finding that rests on invented input into a warning that says so.
void weighFindings(std::vector<Finding> &Found, const KernelRun &Run,
                   const KernelFacts &Kernel, const OptionList &Given,
                   const llvm::Module &Reference);

} // namespace cuda2ir::emulator

#endif
