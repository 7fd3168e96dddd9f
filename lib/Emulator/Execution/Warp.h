// What the lanes of a warp compute together.

#pragma once

#include <cstdint>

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
};

/// The result for Lane, with its predicate, if any, in bit 32. Present has the
/// lanes that take part.
uint64_t warpResult(const LaneOperands (&Lanes)[WarpSize], uint32_t Present,
                    unsigned Lane);

} // namespace cuda2ir::emulator
