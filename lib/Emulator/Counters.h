// Counts what a GPU's warps would do in a launch, for each source line.
//
// The emulator runs one thread after another. So the observer records each
// thread's path through the basic blocks, and then replays a warp's paths
// together. It always takes the lanes that are at the earliest block, and
// blocks are numbered so that lanes then meet again as soon as they can.

#pragma once

#include "Emulator/Execution/Launch.h"
#include "Emulator/Execution/Warp.h"
#include "Report/Costs.h"

namespace cuda2ir::emulator {

struct TracedBlock {
  /// How many of its instructions are at each location.
  std::map<uint32_t, uint32_t> Instructions;
  bool EndsKernel = false; ///< Whether it does nothing but to return.
};

class Counters final : public Observer {
public:
  Counters(const std::vector<TracedBlock> &Blocks,
           const std::vector<Location> &Locations, uint32_t Threads)
      : Blocks(Blocks), Locations(Locations), Threads(Threads),
        OfBlocks(Blocks.size()), OfLocations(Locations.size()) {}

  bool watches(Object::KindType Kind, bool) const override {
    return Kind != Object::Constant && Kind != Object::Parameter &&
           Kind != Object::Local;
  }
  void beginBlock() override { replayAll(); }
  void barrier(const Meeting &Met) override;
  void enter(Actor Who, uint32_t BasicBlock) override;
  void access(const Access &Current) override;

  /// Call it when the launch has ended.
  void addTo(KernelCosts &Costs);

private:
  /// The start of a basic block, or an access in it.
  struct Event {
    uint64_t Address;
    uint32_t Number; ///< Of the block, or of the access's location.
    uint16_t Size;   ///< 0 for a block.
    bool Writes, IsShared;
  };
  struct Lane {
    std::vector<Event> Events;
    size_t Next = 0; ///< While it is replayed.
  };
  using Warp = std::array<Lane, WarpSize>;
  struct BlockCounts {
    uint64_t Executions = 0, ActiveLanes = 0, WaitingLanes = 0;
  };
  using Request = std::array<const Event *, WarpSize>;

  void record(Actor Who, Event What);
  void replayAll();
  void replay(Warp &Lanes);
  void replayAccesses(Warp &Lanes, uint32_t Active);
  static void countSectors(const Request &Made, Traffic &Into);
  static void countPasses(const Request &Made, Traffic &Into);

  const std::vector<TracedBlock> &Blocks;
  const std::vector<Location> &Locations;
  uint32_t Threads;                                    ///< In a block.
  std::map<std::pair<uint32_t, uint32_t>, Warp> Warps; ///< By block and number.
  std::pair<uint32_t, uint32_t> LastKey;
  Warp *Last = nullptr;
  std::vector<BlockCounts> OfBlocks;
  std::vector<LineCosts> OfLocations;
};

} // namespace cuda2ir::emulator
