// Runs independent blocks on all cores. Each core has an EmulatedGpu with its
// own threads and shared memory, and takes the next few blocks whenever it is
// free. Of the blocks that fail, the first in the launch's order is reported,
// so the message does not depend on which core came first.

#include "Emulator/Execution/EmulatedGpu.h"
#include "Emulator/Execution/Launch.h"

#include <algorithm>
#include <atomic>
#include <sched.h>
#include <thread>

namespace cuda2ir::emulator {

/// Cores that take fewer batches end less evenly.
static constexpr uint64_t BatchesPerCore = 16;
static constexpr uint64_t Never = UINT64_MAX;

unsigned countCores() {
  cpu_set_t Allowed;
  return sched_getaffinity(0, sizeof Allowed, &Allowed) ? 1
                                                        : CPU_COUNT(&Allowed);
}

namespace {

struct Core {
  EmulatedGpu *Gpu;
  /// The blocks at which it was stopped, and made its first bad access.
  uint64_t StoppedAt = Never, BadAt = Never;
};

struct Blocks {
  const LaunchSettings &Settings;
  Dim3 Grid;
  uint64_t Batch;
  /// No block need start from End on, which falls if one stops the launch.
  std::atomic<uint64_t> Next, End;

  void runOn(Core &Own);
};

void Blocks::runOn(Core &Own) {
  for (uint64_t First; (First = Next.fetch_add(Batch)) < End;)
    for (uint64_t Serial = First; Serial < First + Batch && Serial < End;
         ++Serial) {
      Dim3 Index = Settings.blockIndex(Grid, Serial);
      bool GoesOn = Own.Gpu->runBlocks(Serial, {&Index, 1});
      if (Own.BadAt == Never && !Own.Gpu->FirstBadAccess.empty())
        Own.BadAt = Serial;
      if (Settings.isAbandoned())
        return;
      if (GoesOn)
        continue;
      Own.StoppedAt = Serial;
      for (uint64_t Old = End;
           Serial < Old && !End.compare_exchange_weak(Old, Serial);)
        ;
      return;
    }
}

void join(EmulatedGpu &Helper, const EmulatedGpu &Gpu,
          std::span<Observer *const> Observers) {
  Helper.observe(Observers);
  Helper.Links = Gpu.Links;
  Helper.Textures = Gpu.Textures;
  Helper.UnsetByte = Gpu.UnsetByte;
  Helper.HasFailedAssertion = false;
  Helper.FirstBadAccess.clear();
  Helper.Mem.borrow(Gpu.Mem);
  Scheduler::Setup Same = Gpu.Threads.setup();
  Same.Gpu = &Helper;
  Same.Observers = Observers;
  Helper.begin(Same, /*IsCooperative=*/false);
}

} // namespace

void runOnAllCores(EmulatedGpu &Gpu, const LaunchSettings &Settings,
                   uint64_t First) {
  Dim3 Grid = Gpu.Threads.Regs.Grid;
  uint64_t End = Settings.blocksOf(Grid),
           Count = std::min<uint64_t>(countCores(), End - First);
  Blocks Left{Settings, Grid, 1 + (End - First) / (Count * BatchesPerCore),
              First, End};
  std::vector<Core> Cores = {
      {&Gpu, Never, Gpu.FirstBadAccess.empty() ? Never : 0}};
  while (Cores.size() < Count) {
    if (Gpu.Helpers.size() < Cores.size())
      Gpu.Helpers.push_back(std::make_unique<EmulatedGpu>());
    Cores.push_back({Gpu.Helpers[Cores.size() - 1].get()});
    join(*Cores.back().Gpu, Gpu,
         Settings.ObserveCore ? Settings.ObserveCore()
                              : std::span<Observer *const>());
  }
  std::vector<std::jthread> Running;
  for (Core &Each : std::span(Cores).subspan(1))
    Running.emplace_back([&Left, &Each] { Left.runOn(Each); });
  Left.runOn(Cores.front());
  Running.clear();

  const Core &Stopped = *std::ranges::min_element(Cores, {}, &Core::StoppedAt),
             &Bad = *std::ranges::min_element(Cores, {}, &Core::BadAt);
  Gpu.Threads.Ending = Stopped.Gpu->Threads.Ending;
  Gpu.HasFailedAssertion = Stopped.Gpu->HasFailedAssertion;
  Gpu.WasMisaligned = Bad.Gpu->WasMisaligned;
  Gpu.FirstBadAccess =
      Bad.BadAt <= Stopped.StoppedAt ? Bad.Gpu->FirstBadAccess : "";
}

} // namespace cuda2ir::emulator
