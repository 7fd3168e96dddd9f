// Shared memory outlasts a launch. A kernel that lost a store to it could read
// the right value anyway, left there by the reference on an earlier input. So
// a kernel of our own overwrites it before each launch.

#pragma once

#include "Gpu/CudaDriver.h"

namespace cuda2ir {

class Scrubber {
public:
  explicit Scrubber(CudaDriver &Driver) : Driver(Driver) {}

  /// Slow the first time. It needs the context.
  Status load();
  /// Starts to set all shared memory of the GPU to Byte. Launch right behind
  /// it: were the GPU idle in between, another process might get its turn.
  Status fill(unsigned char Byte);

private:
  CudaDriver &Driver;
  CUfunction Kernel = nullptr; ///< Stays loaded as long as the context.
  int Bytes = 0, Multiprocessors = 0;
};

} // namespace cuda2ir
