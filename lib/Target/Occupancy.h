// How many blocks of a kernel a multiprocessor holds at once. The calculation
// is the toolkit's own (cuda_occupancy.h), applied to our table of limits.

#pragma once

#include "Target/Limits.h"

#include <optional>
#include <string>
#include <vector>

namespace cuda2ir {

struct Occupancy {
  uint64_t Threads = 0;           ///< In a block.
  uint64_t Blocks = 0, Warps = 0; ///< On a multiprocessor at once.
  double Share = 0;               ///< Warps, as a fraction of the most.
  /// Some of `warps`, `registers`, `shared memory` and `blocks`.
  std::vector<std::string> LimitedBy;
};

/// Nothing if the toolkit that we were built with does not know the GPU.
std::optional<Occupancy> occupancyOf(uint64_t Threads, uint64_t Registers,
                                     uint64_t StaticShared,
                                     uint64_t DynamicShared,
                                     unsigned Architecture);

} // namespace cuda2ir
