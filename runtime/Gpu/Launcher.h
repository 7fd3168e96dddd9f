// One launch of one side, inside the worker: load the PTX, make the buffers
// between guard zones, launch, and bring everything back. It reports what
// happened and judges nothing.

#pragma once

#include "Bundle/Judge.h"

#include <functional>

namespace cuda2ir {

class CudaDriver;
class Scrubber;

/// Bytes watched on each side of each buffer. A multiple of the driver's own
/// alignment, so that buffers are aligned as `cudaMalloc` would align them.
constexpr uint64_t GuardBytes = 64 << 10;

/// OnKernel is told when the kernel starts (true) and ends (false), so that a
/// time limit can cover just that. If IsTimed, a clean launch is then repeated,
/// and OnKernel is told of each start. If IsPerturbed, the driver's compiler
/// does not optimise, and unset shared memory holds other bytes.
Execution launchOnGpu(CudaDriver &Driver, Scrubber &Shared,
                      const std::string &Ptx, const std::string &Symbol,
                      const KernelRun &Run, bool IsTimed,
                      const std::function<void(bool Running)> &OnKernel,
                      bool IsPerturbed);

/// Whether this outcome leaves the process unable to use the driver again.
bool poisonsProcess(const Execution &Seen);

} // namespace cuda2ir
