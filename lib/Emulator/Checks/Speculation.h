// Runs a launch under the checks on all cores, with the findings of one core.
//
// Each core checks its own blocks, and claims the global memory that they
// touch. Most launches end with no finding and no conflict between claims, and
// then one core would have done and found the same. Otherwise all writes are
// undone, and the caller runs the launch again on one core.

#pragma once

#include "Emulator/Checks/Checks.h"

namespace cuda2ir::emulator {

/// As runGrid with these checks, if they find nothing. If they might, it
/// returns nothing, and global memory is as it was. The kernel's blocks must be
/// independent.
std::optional<Execution> runSpeculatively(EmulatedGpu &Gpu, KernelEntry *Entry,
                                          const KernelCode &Code,
                                          const Geometry &Shape,
                                          LaunchSettings Settings,
                                          std::span<MakeCheck *const> Checks);

} // namespace cuda2ir::emulator
