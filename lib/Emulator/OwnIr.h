// Checks IR that the user gave, or made with their own passes. A pass that
// drops a barrier or an atomic often leaves the results on the CPU as they
// were, since threads run in a fixed order there. The race is found all the
// same.

#pragma once

#include "Emulator/Checks/Checks.h"
#include "Emulator/CompiledKernel.h"

namespace cuda2ir::emulator {

/// Counts the barriers and fences that a launch passes.
struct SynchronizationCount final : Observer {
  void barrier(const Meeting &) override { ++Barriers; }
  void warpBarrier(uint32_t, uint32_t) override { ++WarpBarriers; }
  void fence(Actor, bool) override { ++Fences; }

  uint64_t Barriers = 0, WarpBarriers = 0, Fences = 0;
};

/// Runs Ours, and adds its findings for the rules that Found, the source's
/// findings, lacks. If the IR has no lines, they are placed at Kernel.
void checkOwnIr(CompiledKernel &Ours, const KernelRun &Run, LaunchSettings How,
                const SynchronizationCount &OfSource,
                const SourcePosition &Kernel, std::vector<Finding> &Found);

} // namespace cuda2ir::emulator
