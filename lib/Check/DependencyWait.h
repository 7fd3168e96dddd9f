// The rule `read-before-dependency-wait`, which looks at a kernel's IR.

#pragma once

#include "Kernel/KernelFacts.h"
#include "Target/Architecture.h"

namespace cuda2ir {

/// Kernels are M's. A finding is at the load if M has line tables, and
/// otherwise at the kernel.
Diagnostics checkDependencyWaits(const llvm::Module &M,
                                 const std::vector<KernelFacts> &Kernels,
                                 Architecture Arch);

} // namespace cuda2ir
