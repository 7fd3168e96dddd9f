// What the lanes of a warp compute together.

#pragma once

#include "Emulator/Execution/Mark.h"

namespace cuda2ir::emulator {

constexpr unsigned WarpSize = 32;

enum class WarpOperation : uint32_t {
  Sync,
  ShuffleIndex,
  ShuffleUp,
  ShuffleDown,
  ShuffleXor,
  Ballot,
  All,
  Any,
  Uniform,
  MatchAny,
  MatchAll,
  Add,
  Min,
  Max,
  UnsignedMin,
  UnsignedMax,
  And,
  Or,
  Xor,
};

struct LaneOperands {
  WarpOperation Operation = WarpOperation::Sync;
  uint32_t Mask = 0;
  uint64_t Value = 0;
  uint32_t Source = 0, Clamp = 0; ///< Of a shuffle.
  Mark Undefined;                 ///< Of Value.
};

/// The result for Lane, with its predicate, if any, in bit 32. Present has the
/// lanes that take part.
uint64_t warpResult(const LaneOperands (&Lanes)[WarpSize], uint32_t Present,
                    unsigned Lane);
/// The mark of that result, for a thread of the block that is at Location.
Mark warpResultMark(const LaneOperands (&Lanes)[WarpSize], uint32_t Present,
                    uint32_t Thread, uint32_t Location);

} // namespace cuda2ir::emulator
