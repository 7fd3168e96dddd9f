#include "Emulator/Execution/Warp.h"

#include <algorithm>
#include <bit>

namespace cuda2ir::emulator {

using enum WarpOperation;

static constexpr uint64_t Predicate = uint64_t(1) << 32;

static uint64_t shuffle(const LaneOperands (&Lanes)[WarpSize], uint32_t Present,
                        int Lane) {
  const LaneOperands &Own = Lanes[Lane];
  int Distance = Own.Source % WarpSize, Segment = (Own.Clamp >> 8) % WarpSize;
  int Limit = (Lane & Segment) | (Own.Clamp % WarpSize & ~Segment);
  int From = Own.Operation == ShuffleUp     ? Lane - Distance
             : Own.Operation == ShuffleDown ? Lane + Distance
             : Own.Operation == ShuffleXor
                 ? Lane ^ Distance
                 : (Lane & Segment) | (Distance & ~Segment);
  if (Own.Operation == ShuffleUp ? From < Limit : From > Limit)
    return uint32_t(Own.Value);
  // Reading from a lane that takes no part is undefined, and gives 0 here.
  return Predicate | (Present >> From & 1 ? uint32_t(Lanes[From].Value) : 0);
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

} // namespace cuda2ir::emulator
