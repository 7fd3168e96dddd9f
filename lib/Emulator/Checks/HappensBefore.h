// The happens-before relation: which earlier accesses are ordered before what a
// thread does now.
//
// One logical clock ticks at each barrier and fence, and each access records
// its time. For every group of threads, a thread knows when it last met that
// group at a barrier. A fence publishes these times. A later atomic write
// leaves the fence's time at its address, and an atomic read of that address
// acquires it.
//
// Much working code has no fence after that read, so none is asked for. But if
// the thread does fence, and only for its block, it gives up what it acquired
// from other blocks.
//
// A thread acquires a time, not a set of threads, so acquiring through one flag
// also covers what was published earlier through another. That can hide a race
// but never invents one, and it keeps the state small for any grid.

#pragma once

#include "Emulator/Execution/Observer.h"
#include "Emulator/Execution/Warp.h"

#include <algorithm>
#include <array>
#include <utility>

namespace cuda2ir::emulator {

constexpr unsigned MaxThreads = 1024;

class HappensBefore : public Observer, private BlockOrder {
public:
  void switchBlock(uint32_t FromSlot, uint32_t ToSlot) override;
  void beginBlock() override;
  void arrive(Actor OneLane, uint32_t Id, uint32_t) override;
  void barrier(const Meeting &Met) override;
  void warpBarrier(uint32_t Warp, uint32_t Lanes) override;
  void fence(Actor Who, bool IsOfBlock) override;
  void acquire(Actor Who, bool IsOfBlock) override;
  /// For an access that is atomic or acts as one.
  void synchronize(const Access &Current);

  Epoch epochOf(Actor Who, bool IsOfBlock = false) const {
    return {Now, Who.Block, Who.Location, Who.Thread, IsOfBlock};
  }
  const BlockOrder &blockOrder() const { return *this; }
  bool isBefore(Epoch Earlier, const Access &Current) const {
    if (!Earlier.Time)
      return true;
    if (Earlier.Block != Current.Who.Block)
      return (Current.Target->isShared() && Earlier.Time < BlockBegan) ||
             isAcquired(Earlier, Current.Who);
    return Earlier.Thread == Current.Who.Thread ||
           Earlier.Time < knownOf(Earlier.Thread, Current.Who.Thread) ||
           isAcquired(Earlier, Current.Who);
  }

private:
  using Times = std::array<uint32_t, WarpSize>;
  /// What fences have published of the running block.
  struct Published {
    uint32_t OfAll = 0;
    std::array<uint32_t, MaxThreads> OfThread = {};
  };
  /// The same for a block that has ended, or is not running now.
  struct Summary {
    uint32_t OfAll = 0;
    std::vector<std::pair<uint32_t, uint32_t>> OfThread;
  };

  /// What the warps that have arrived at a barrier knew when they did.
  struct Arrivals {
    Times Known = {};
    uint32_t Fenced = 0, Acquired = 0;
  };

  /// Other's accesses before this time are ordered, by barriers, before
  /// Thread's.
  uint32_t knownOf(uint32_t Other, uint32_t Thread) const {
    bool IsSameWarp = Other / WarpSize == Thread / WarpSize;
    return std::max({BlockKnown, WarpKnown[Thread / WarpSize][Other / WarpSize],
                     IsSameWarp ? LaneKnown[Thread][Other % WarpSize] : 0});
  }
  bool isAcquired(Epoch Earlier, Actor Who) const;
  void shareFences(std::span<const Actor> Met);

  uint32_t Block = 0;
  std::array<Times, WarpSize> WarpKnown = {};
  std::array<Times, MaxThreads> LaneKnown = {};
  std::array<Arrivals, BarrierCount> Arrived = {};

  bool HasFences = false, HasGroupBarriers = false,
       HasBlockFences = false; ///< In this block.
  std::array<uint32_t, MaxThreads> Fenced = {}, Acquired = {};
  /// The part of Acquired that holds for other blocks, and the part of that
  /// which a fence of block scope would leave.
  std::array<uint32_t, MaxThreads> FromDevice = {}, Secured = {};
  Published ToBlock, ToDevice;
  std::unordered_map<uint32_t, Summary> Ended;
  std::unordered_map<uint64_t, uint32_t> GlobalFlags, SharedFlags;

  /// The members that belong to one block, while another has its turn.
  struct ParkedBlock {
    uint32_t Block, BlockKnown;
    decltype(HappensBefore::WarpKnown) WarpKnown;
    decltype(HappensBefore::LaneKnown) LaneKnown;
    decltype(HappensBefore::Arrived) Arrived;
    decltype(HappensBefore::Fenced) Fenced, Acquired, FromDevice, Secured;
    Published ToBlock, ToDevice;
    bool HasFences, HasGroupBarriers, HasBlockFences;
  };
  void swapWith(ParkedBlock &Other);
  /// Lets other blocks see what the running one has published.
  void summarize();
  std::unordered_map<uint32_t, ParkedBlock> Parked;
};

} // namespace cuda2ir::emulator
