// Works out how long a buffer must be where the file does not allocate it. On
// sizes that are multiples of its tile, even a kernel that lacks a bounds check
// touches just its data. If that extent is a product of the kernel's sizes, the
// same product gives the length for any other sizes.

#pragma once

#include "Bundle/Bundle.h"
#include "Kernel/Signature.h"

#include <functional>

namespace cuda2ir {

/// For each buffer of a run, the end of the last byte that the kernel accesses.
/// Empty if the kernel does not finish.
using MeasureExtents = std::function<std::vector<uint64_t>(const KernelRun &)>;

/// Shortens the invented buffers that Run's samples explain, and adds them to
/// its FromHost.
void tightenBuffers(KernelRun &Run, const KernelSignature &Kernel,
                    const MeasureExtents &Measure);

} // namespace cuda2ir
