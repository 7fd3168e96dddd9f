// Finds an index that a kernel computes in 32 bits and a launch overflows.

#pragma once

#include "Kernel/LaunchRecipe.h"
#include "Kernel/LaunchSite.h"

namespace cuda2ir {

/// Works out the indices of the last block's first and last threads, and gives
/// one that overflows only if the thread certainly uses it.
std::optional<IndexOverflow> findIndexOverflow(const llvm::Function &Kernel,
                                               const LaunchSite &Site);

} // namespace cuda2ir
