// How large a kernel's blocks may be, and how many of them a multiprocessor can
// hold at once. The second is the toolkit's own calculation, on our limits.

#ifndef CUDA2IR_DRIVER_OCCUPANCY_H
#define CUDA2IR_DRIVER_OCCUPANCY_H

#include "Kernel/KernelFacts.h"
#include "Target/Limits.h"

namespace cuda2ir {

struct LargestBlock {
  uint64_t Threads = 0; ///< 0 if a required block is itself too large.
  /// `architecture`, `registers`, `launch bounds` or `required block`.
  std::string LimitedBy;
};

/// Registers count only once the kernel has its resources.
LargestBlock largestBlock(const KernelFacts &Kernel, unsigned Architecture);

struct Occupancy {
  uint64_t Threads = 0;           ///< In a block.
  uint64_t Blocks = 0, Warps = 0; ///< On a multiprocessor at once.
  double Share = 0;               ///< Of the warps that it could hold.
  /// Of `warps`, `registers`, `shared memory` and `blocks`.
  std::vector<std::string> LimitedBy;
};

/// Nothing if the toolkit that we were built with does not know the GPU.
std::optional<Occupancy> occupancyOf(const KernelResources &Resources,
                                     uint64_t Threads, uint64_t DynamicShared,
                                     unsigned Architecture);

} // namespace cuda2ir

#endif
