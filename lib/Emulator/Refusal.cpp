#include "Emulator/Refusal.h"

#include "Emulator/Execution/Scheduler.h"

#include <algorithm>

namespace cuda2ir::emulator {

std::optional<Dim3> clusterOf(const KernelRun &Run, const KernelFacts &Kernel) {
  if (!Kernel.Cluster)
    return Run.Cluster;
  auto [X, Y, Z] = *Kernel.Cluster;
  return Dim3{uint32_t(X), uint32_t(Y), uint32_t(Z)};
}

std::optional<std::string>
refusal(const KernelRun &Run, const KernelFacts &Kernel, const Limits &Limit) {
  Sides Block = {Run.Block.X, Run.Block.Y, Run.Block.Z},
        Grid = {Run.Grid.X, Run.Grid.Y, Run.Grid.Z};
  if (!std::ranges::equal(Grid, Limits::GridSides, std::less_equal()))
    return "a grid of " + formatSides(Grid);
  if (!std::ranges::equal(Block, Limits::BlockSides, std::less_equal()) ||
      Kernel.RequiredBlock.value_or(Block) != Block ||
      productOf(Block) > std::min(Kernel.MaxThreads.value_or(UINT64_MAX),
                                  Limits::ThreadsPerBlock))
    return "a block of " + formatSides(Block);
  if (Run.SharedBytes > Limit.OptInSharedPerBlock)
    return std::to_string(Run.SharedBytes) + " bytes of dynamic shared memory";
  std::optional<Dim3> Cluster = clusterOf(Run, Kernel);
  if (!Cluster)
    return Kernel.NeedsCluster ? std::optional("no cluster size")
                               : std::nullopt;
  if (countOf(*Cluster) - 1 >= Memory::MaxClusterSize ||
      Run.Cluster.value_or(*Cluster) != *Cluster || Run.Grid.X % Cluster->X ||
      Run.Grid.Y % Cluster->Y || Run.Grid.Z % Cluster->Z)
    return "clusters of " + formatDim3(Run.Cluster.value_or(*Cluster)) +
           " in a grid of " + formatSides(Grid);
  return std::nullopt;
}

} // namespace cuda2ir::emulator
