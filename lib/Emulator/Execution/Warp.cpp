#include "Emulator/Execution/Warp.h"

#include <algorithm>
#include <bit>
#include <optional>

namespace cuda2ir::emulator {

using enum WarpOperation;

static constexpr uint64_t Predicate = uint64_t(1) << 32;

/// The lane that a shuffle reads, unless that is out of range.
static std::optional<unsigned> sourceOf(const LaneOperands &Own, int Lane) {
  int Distance = Own.Source % WarpSize, Segment = (Own.Clamp >> 8) % WarpSize;
  int Limit = (Lane & Segment) | (Own.Clamp % WarpSize & ~Segment);
  int From = Own.Operation == ShuffleUp     ? Lane - Distance
             : Own.Operation == ShuffleDown ? Lane + Distance
             : Own.Operation == ShuffleXor
                 ? Lane ^ Distance
                 : (Lane & Segment) | (Distance & ~Segment);
  if (Own.Operation == ShuffleUp ? From < Limit : From > Limit)
    return std::nullopt;
  return From;
}

static uint64_t shuffle(const LaneOperands (&Lanes)[WarpSize], uint32_t Present,
                        int Lane) {
  std::optional<unsigned> From = sourceOf(Lanes[Lane], Lane);
  if (!From)
    return uint32_t(Lanes[Lane].Value);
  // Reading from a lane that takes no part is undefined, and gives 0 here.
  return Predicate | (Present >> *From & 1 ? uint32_t(Lanes[*From].Value) : 0);
}

static uint32_t combine(WarpOperation Operation, uint32_t A, uint32_t B) {
  switch (Operation) {
  case Add:
    return A + B;
  case Min:
    return std::min<int32_t>(A, B);
  case Max:
    return std::max<int32_t>(A, B);
  case UnsignedMin:
    return std::min(A, B);
  case UnsignedMax:
    return std::max(A, B);
  case And:
    return A & B;
  case Or:
    return A | B;
  default:
    return A ^ B;
  }
}

uint64_t warpResult(const LaneOperands (&Lanes)[WarpSize], uint32_t Present,
                    unsigned Lane) {
  auto Holding = [&](uint64_t Value) {
    uint32_t Found = 0;
    for (unsigned I = 0; I < WarpSize; ++I)
      Found |= uint32_t(Lanes[I].Value == Value) << I;
    return Found & Present;
  };
  const LaneOperands &Own = Lanes[Lane];
  switch (Own.Operation) {
  case Sync:
    return 0;
  case ShuffleIndex:
  case ShuffleUp:
  case ShuffleDown:
  case ShuffleXor:
    return shuffle(Lanes, Present, Lane);
  case Ballot:
    return Holding(1);
  case All:
    return Holding(1) == Present;
  case Any:
    return Holding(1) != 0;
  case Uniform:
    return Holding(Own.Value) == Present;
  case MatchAny:
    return Holding(Own.Value);
  case MatchAll:
    return Holding(Own.Value) == Present ? Predicate | Present : 0;
  default:
    break;
  }
  uint32_t Sum = Own.Value;
  for (uint32_t Rest = Present & ~(1u << Lane); Rest; Rest &= Rest - 1)
    Sum = combine(Own.Operation, Sum, Lanes[std::countr_zero(Rest)].Value);
  return Sum;
}

Mark warpResultMark(const LaneOperands (&Lanes)[WarpSize], uint32_t Present,
                    uint32_t Thread, uint32_t Location) {
  unsigned Lane = Thread % WarpSize;
  WarpOperation Operation = Lanes[Lane].Operation;
  if (Operation >= ShuffleIndex && Operation <= ShuffleXor) {
    unsigned From = sourceOf(Lanes[Lane], Lane).value_or(Lane);
    return Present >> From & 1 ? Lanes[From].Undefined
                               : Mark{Location, Thread, From, Mark::Lane};
  }
  // The bits of a vote or a match may be masked off later, so they get no mark.
  if (Operation >= Add && Operation <= Xor)
    for (; Present; Present &= Present - 1)
      if (Mark Found = Lanes[std::countr_zero(Present)].Undefined)
        return Found;
  return {};
}

} // namespace cuda2ir::emulator
