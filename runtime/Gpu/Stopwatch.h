// Times a kernel that has already run once, with the GPU's own clock. Each
// repetition is a restoring of the input, then the kernel between two events.
// They are queued in batches behind a short pause, so that the GPU never waits
// for the host between the events, which would double a short kernel's time.

#pragma once

#include "Support/Result.h"

#include <functional>
#include <vector>

namespace cuda2ir {

class CudaDriver;

struct TimedWork {
  /// Both only queue work, on the default stream.
  std::function<Status()> Restore, Launch;
  /// Told before each batch, which is one launch unless the kernel is short.
  std::function<void()> OnBatch;
};

/// The microseconds of each repetition after the warm-up; never none.
Result<std::vector<double>> timeKernel(CudaDriver &Driver,
                                       const TimedWork &Work);

} // namespace cuda2ir
