// Which earlier accesses are ordered before what a thread does now.
//
// One clock ticks at each barrier and fence, and every access bears its time. A
// thread knows a time for each group of threads that it has met at a barrier.
// A fence publishes what its thread knows; an atomic write then leaves the
// fence's time at its address, and an atomic read acquires it.
//
// A thread acquires a time, not a set of threads, so acquiring through one flag
// also covers what was published earlier through another. That can hide a race
// but never invents one, and it keeps the state small for any grid.

#ifndef CUDA2IR_EMULATOR_CHECKS_ORDERING_H
#define CUDA2IR_EMULATOR_CHECKS_ORDERING_H

#include "Emulator/Execution/Observer.h"
#include "Emulator/Execution/Warp.h"

#include <array>

namespace cuda2ir::emulator {

constexpr unsigned MaxThreads = 1024;

/// An access, as it is remembered. All zeros is none.
struct Stamp {
  uint32_t Time, Block;
  uint32_t Site : 22, Thread : 10;
};

class Ordering : public Observer {
public:
  void beginBlock() override;
  void barrier(std::span<const Actor> Arrived, bool IsOfBlock, bool) override;
  void warpBarrier(uint32_t Warp, uint32_t Lanes) override;
  void fence(Actor Who, bool IsOfBlock) override;
  /// For an access that is atomic or acts as one.
  void synchronize(const Access &Made);

  Stamp stamp(Actor Who) const {
    return {Now, Who.Block, Who.Site, Who.Thread};
  }
  bool isBefore(Stamp Earlier, const Access &Made) const {
    if (!Earlier.Time)
      return true;
    if (Earlier.Block != Made.Who.Block)
      return Made.Target->isShared() || isAcquired(Earlier, Made.Who);
    return Earlier.Thread == Made.Who.Thread ||
           Earlier.Time < knownOf(Earlier.Thread, Made.Who.Thread) ||
           isAcquired(Earlier, Made.Who);
  }

private:
  using Times = std::array<uint32_t, WarpSize>;
  /// What fences have published of the running block.
  struct Published {
    uint32_t OfAll = 0;
    std::array<uint32_t, MaxThreads> OfThread = {};
  };
  /// The same for a block that has ended.
  struct Summary {
    uint32_t OfAll = 0;
    std::vector<std::pair<uint32_t, uint32_t>> OfThread;
  };

  /// Barriers order Other's accesses before this time for Thread.
  uint32_t knownOf(uint32_t Other, uint32_t Thread) const {
    bool IsSameWarp = Other / WarpSize == Thread / WarpSize;
    return std::max({BlockKnown, WarpKnown[Thread / WarpSize][Other / WarpSize],
                     IsSameWarp ? LaneKnown[Thread][Other % WarpSize] : 0});
  }
  bool isAcquired(Stamp Earlier, Actor Who) const;
  void shareFences(std::span<const Actor> Met);

  uint32_t Now = 1, BlockBegan = 1, Block = 0;
  uint32_t BlockKnown = 0;
  std::array<Times, WarpSize> WarpKnown = {};
  std::array<Times, MaxThreads> LaneKnown = {};

  bool HasFences = false, HasGroupBarriers = false,
       HasBlockFences = false; ///< In this block.
  std::array<uint32_t, MaxThreads> Fenced = {}, Acquired = {};
  Published ToBlock, ToDevice;
  std::unordered_map<uint32_t, Summary> Ended;
  std::unordered_map<uint64_t, uint32_t> GlobalFlags, SharedFlags;
};

} // namespace cuda2ir::emulator

#endif
