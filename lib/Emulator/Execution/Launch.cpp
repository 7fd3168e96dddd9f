#include "Emulator/Execution/Launch.h"

#include "Bundle/Inputs.h"
#include "Emulator/Execution/EmulatedGpu.h"

#include <algorithm>
#include <bit>

#include "Support/Assert.h"

namespace cuda2ir::emulator {

/// More than the largest GPU runs at once.
static constexpr uint64_t MaxResidentThreads = 1 << 19;
/// The first blocks run alone, and tell whether the rest are worth the start of
/// more threads.
static constexpr double MinAloneSeconds = 100e-6, MinSharedSeconds = 1e-3;

uint64_t LaunchSettings::residentBlocksOf(Dim3 Grid) const {
  return countOf(IsCooperative ? Grid : Cluster.value_or(Dim3()));
}

uint64_t LaunchSettings::blocksOf(Dim3 Grid) const {
  return Blocks && Blocks < countOf(Grid)
             ? roundUp(Blocks, residentBlocksOf(Grid))
             : countOf(Grid);
}

Dim3 LaunchSettings::blockIndex(Dim3 Grid, uint64_t Serial) const {
  assert(Serial < blocksOf(Grid) && "no such block runs");
  Dim3 Sides = Cluster.value_or(Dim3());
  Dim3 Clusters = {Grid.X / Sides.X, Grid.Y / Sides.Y, Grid.Z / Sides.Z};
  uint64_t Count = blocksOf(Grid) / countOf(Sides);
  Dim3 Within = coordinatesOf(Serial % countOf(Sides), Sides);
  Serial /= countOf(Sides);
  if (IsPerturbed)
    Serial = Count - 1 - Serial;
  // A sample includes the first and last block, where most overruns happen.
  if (Count > 1 && Count < countOf(Clusters))
    Serial = __uint128_t(Serial) * (countOf(Clusters) - 1) / (Count - 1);
  Dim3 At = coordinatesOf(Serial, Clusters);
  return {At.X * Sides.X + Within.X, At.Y * Sides.Y + Within.Y,
          At.Z * Sides.Z + Within.Z};
}

void addVariables(EmulatedGpu &Gpu, const KernelCode &Code,
                  uint32_t DynamicSharedBytes) {
  for (const Variable &Each : Code.Variables)
    if (Each.Kind != Object::DynamicShared)
      Gpu.Mem.add(Each.Kind, Each.Name, Each.Start, Each.Size);
    else if (!Gpu.Mem.find(Each.Start, {}))
      Gpu.Mem.add(Each.Kind, Each.Name, Each.Start, DynamicSharedBytes);
}

void addParameter(EmulatedGpu &Gpu, std::string_view Name,
                  std::string_view Bytes) {
  uint64_t Start = Memory::addressOf(Object::Parameter, Gpu.Parameters.size());
  char *Host = Gpu.Mem.add(Object::Parameter, Name, Start, Bytes.size()).Host;
  Bytes.copy(Host, Bytes.size());
  Gpu.Parameters.push_back(Host);
  Gpu.Links.Parameters = Gpu.Parameters.data();
}

static void markInputs(EmulatedGpu &Gpu, const KernelCode &Code) {
  if (!Code.Written.AreKnown)
    return;
  Memory::Outputs Written{{}, Code.Written.HasVariables};
  for (auto [Index, Offset] : Code.Written.Parameters) {
    if (Offset + uint64_t(8) > Code.ParameterSizes[Index])
      return;
    uint64_t Address = loadBits(Gpu.Parameters[Index] + Offset, 8);
    if (const Object *Target = Gpu.Mem.find(Address, {}))
      Written.Starts.push_back(Target->Start);
  }
  Gpu.Mem.markInputs(std::move(Written));
}

Execution runGrid(EmulatedGpu &Gpu, KernelEntry *Entry, const KernelCode &Code,
                  const Geometry &Shape, const LaunchSettings &Settings) {
  uint64_t Resident = Settings.residentBlocksOf(Shape.Grid);
  if (Resident > MaxResidentThreads / roundUp(countOf(Shape.Block), WarpSize))
    return {Execution::Unavailable,
            "is a cooperative launch of more than " +
                std::to_string(MaxResidentThreads) +
                " threads, which the CPU device does not support"};
  if (countOf(Settings.Cluster.value_or(Dim3())) > 1 &&
      unsigned(std::ranges::count_if(Code.Variables, [](const Variable &Each) {
        return Each.Kind == Object::Shared;
      })) >= Memory::WindowPages - 1)
    return {Execution::Unavailable,
            "has more shared variables than the CPU device holds in a cluster"};
  markInputs(Gpu, Code);
  Gpu.observe(Settings.Observers);
  Gpu.UnsetByte = unsetByte(Settings.IsPerturbed);
  Gpu.HasFailedAssertion = false;
  Gpu.FirstBadAccess = Gpu.Printed = "";

  auto Began = std::chrono::steady_clock::now();
  Gpu.begin({Entry, &Gpu, Code.FrameBytes, Shape, Settings.IsPerturbed,
             Settings.Seconds, Settings.Observers, Settings.Cluster,
             uint32_t(Resident)},
            Settings.IsCooperative);
  bool MayShare = Settings.SharesCores && Code.AreBlocksIndependent &&
                  (Settings.Observers.empty() || Settings.ObserveCore) &&
                  Resident == 1 && !Settings.IsCooperative;
  std::vector<Dim3> Indices(Resident);
  for (uint64_t First = 0, Count = Settings.blocksOf(Shape.Grid); First < Count;
       First += Resident) {
    if (MayShare && std::has_single_bit(First)) {
      std::chrono::duration<double> Spent =
          std::chrono::steady_clock::now() - Began;
      if (Count - First > 1 && Spent.count() > MinAloneSeconds &&
          Spent.count() / First * (Count - First) > MinSharedSeconds &&
          countCores() > 1) {
        runOnAllCores(Gpu, Settings, First);
        break;
      }
    }
    for (uint64_t I = 0; I < Resident; ++I)
      Indices[I] = Settings.blockIndex(Shape.Grid, First + I);
    if (!Gpu.runBlocks(First, Indices) || Settings.isAbandoned())
      break;
  }
  std::chrono::duration<double, std::micro> Spent =
      std::chrono::steady_clock::now() - Began;

  Execution Seen = std::move(Gpu.Threads.Ending);
  // A GPU would have stopped at the bad access, so report that, not what
  // followed.
  if (!Gpu.FirstBadAccess.empty() && !Settings.ToleratesBadAccesses)
    Seen = {Execution::Faulted, Gpu.FirstBadAccess};
  Seen.Microseconds = {Spent.count()};
  Seen.Printed = std::move(Gpu.Printed);
  return Seen;
}

} // namespace cuda2ir::emulator
