// Blocks that run at the same time: those of a cluster, or all of a cooperative
// launch. They take turns, and each has a slot with its own threads and shared
// memory. The blocks of a cluster have neighbouring slots.

#include "Emulator/Execution/EmulatedGpu.h"

namespace cuda2ir::emulator {

void EmulatedGpu::begin(const Scheduler::Setup &Launch, bool IsCooperative) {
  Threads.begin(Launch);
  Quick.forget();
  LaneWords.assign(Threads.residentThreads(), nullptr);
  uint32_t Size = Threads.clusterSize();
  Mem.replicateShared(Launch.Resident, Size);
  if (IsCooperative)
    Mem.add(Object::Variable, "the grid's barrier", Memory::GridWorkspace, 8);
  Mem.add(Object::Variable, "the cluster's barrier", Memory::ClusterWorkspace,
          8 * (Launch.Resident / Size));
}

void EmulatedGpu::selectBlock(uint32_t Slot) {
  if (Slot == Threads.slot())
    return;
  for (Observer *Each : Observers)
    Each->switchBlock(Threads.slot(), Slot);
  Threads.select(Slot);
  Mem.selectBlock(Slot);
  Quick.forget();
}

bool EmulatedGpu::runBlocks(uint32_t First, std::span<const Dim3> Indices) {
  selectBlock(0);
  Copies.clear();
  ClusterBarriers.clear();
  Mem.resetShared([&](const Object &Each) { beginLifetime(Each); });
  for (Observer *Each : Observers)
    Each->beginBlock();
  for (uint32_t Slot = Indices.size(); Slot--;) {
    Threads.select(Slot);
    Threads.startBlock(First + Slot, Indices[Slot]);
  }
  for (uint32_t Slot = 0, Left = Indices.size(); Left;
       Slot = (Slot + 1) % Indices.size()) {
    if (Mem.hasExited(Slot))
      continue;
    selectBlock(Slot);
    if (!Threads.resume())
      return false;
    if (Threads.hasEnded()) {
      Mem.exitBlock();
      Threads.noteProgress();
      --Left;
    }
  }
  return true;
}

/// Comes before each access to the grid's barrier. Since all other blocks get a
/// turn first, they have left one phase before any arrives at the next, and the
/// checks can tell the phases apart.
void EmulatedGpu::waitForGrid(const StaticAccess &At) {
  Threads.sleep(At.Location);
  if (At.Flags & Access::Writes)
    Threads.noteProgress();
}

void EmulatedGpu::releaseInCluster() {
  fence(*this, Threads.clusterSize() == 1);
}

void readClusterRegister(EmulatedGpu &Gpu, uint32_t, uint64_t *Words) {
  auto [Which, Axis] = formOf<ClusterRegister>(Words);
  const Registers &Regs = Gpu.Threads.Regs;
  Dim3 Cluster = Gpu.Threads.cluster().value_or(Dim3());
  auto Side = [Axis = Axis](Dim3 Of) {
    return std::array{Of.X, Of.Y, Of.Z}[Axis];
  };
  Words[1] =
      std::array<uint32_t, 7>{Side(Regs.BlockIndex) / Side(Cluster),
                              Side(Regs.Grid) / Side(Cluster),
                              Side(Regs.BlockIndex) % Side(Cluster),
                              Side(Cluster),
                              Gpu.Threads.slot() % Gpu.Threads.clusterSize(),
                              Gpu.Threads.clusterSize(),
                              Gpu.Threads.cluster().has_value()}[Which];
}

void mapToRank(EmulatedGpu &Gpu, uint32_t, uint64_t *Words) {
  Words[1] = Gpu.Mem.mapToRank(Words[1], Words[2]);
}

void rankOfAddress(EmulatedGpu &Gpu, uint32_t, uint64_t *Words) {
  Words[1] = Gpu.Mem.rankOf(Words[1]);
}

void isInCluster(EmulatedGpu &Gpu, uint32_t, uint64_t *Words) {
  const Object *Found = Gpu.Mem.find(Words[1], {});
  Words[1] = Found && Found->isShared();
}

namespace {

/// The running thread's view of its cluster's barrier. The checks see it as
/// they see an mbarrier.
class ClusterWait {
public:
  ClusterWait(EmulatedGpu &Gpu, uint32_t Location)
      : Gpu(Gpu), Location(Location),
        Count(Gpu.Threads.clusterSize() * Gpu.Threads.threadsPerSlot()),
        Cluster(Gpu.Threads.residentThread() / Count),
        Barrier(Gpu.ClusterBarriers[Cluster]) {
    Barrier.Arrivals.resize(Count);
  }

  void arrive(ArrivalForm Form) {
    if (Form.Releases)
      Gpu.releaseInCluster();
    touch(++arrivals(), Access::Writes | Access::Updates);
    Gpu.Threads.noteProgress();
  }

  void wait() {
    if (!arrivals())
      return Gpu.fault("waits at its cluster's barrier without arriving");
    // Sleep at least once, so that the last block to arrive is not always the
    // first to go on.
    do
      Gpu.Threads.sleep(Location);
    while (completedPhases() < arrivals());
    touch(arrivals(), 0);
  }

private:
  uint32_t &arrivals() {
    return Barrier.Arrivals[Gpu.Threads.residentThread() % Count];
  }

  /// A thread that has exited counts as arrived.
  uint32_t completedPhases() {
    uint32_t &Next = Barrier.FirstAbsent;
    while (Next < Count && (Barrier.Arrivals[Next] > Barrier.Phases ||
                            !Gpu.Threads.isAlive(Cluster * Count + Next)))
      ++Next;
    if (Next < Count)
      return Barrier.Phases;
    Next = 0;
    return ++Barrier.Phases;
  }

  void touch(uint32_t Phase, uint32_t Flags) {
    Gpu.access({Location, Flags | Access::Atomic | Access::Acquires, 4},
               Memory::ClusterWorkspace + 8 * Cluster + 4 * (Phase % 2), 4);
  }

  EmulatedGpu &Gpu;
  uint32_t Location, Count, Cluster;
  ClusterBarrier &Barrier;
};

} // namespace

void arriveInCluster(EmulatedGpu &Gpu, uint32_t Location, uint64_t *Words) {
  ClusterWait(Gpu, Location).arrive(formOf<ArrivalForm>(Words));
}

void waitInCluster(EmulatedGpu &Gpu, uint32_t Location, uint64_t *) {
  ClusterWait(Gpu, Location).wait();
}

} // namespace cuda2ir::emulator
