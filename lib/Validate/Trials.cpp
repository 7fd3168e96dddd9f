// The launches that `tune` tries in place of a given one: each block that the
// kernel allows, on a grid that covers at least the same threads on each axis.

#include "Validate/Plan.h"

#include "Target/Limits.h"

#include <algorithm>

namespace cuda2ir {

/// Eight floats fill a sector of memory, and a narrower row wastes the rest.
static constexpr uint32_t NarrowestRow = 8;

/// Sides are capped, so that those of an illegal block cannot overflow.
static uint64_t threadsOf(Dim3 Block) {
  auto Capped = [](uint64_t Side) { return std::min<uint64_t>(Side, 1 << 20); };
  return Capped(Block.X) * Capped(Block.Y) * Capped(Block.Z);
}

static std::vector<Dim3> blocksLike(Dim3 Given, const TrialRules &Rules) {
  std::vector<Dim3> Blocks;
  if (Rules.VariesY)
    for (uint32_t X = NarrowestRow; X <= Rules.MaxThreads; X *= 2)
      for (uint32_t Y = 1; Y <= Rules.MaxThreads; Y *= 2)
        Blocks.push_back({X, Y, Given.Z});
  else
    for (uint32_t X = 1; X <= Rules.MaxThreads; ++X)
      Blocks.push_back({X, Given.Y, Given.Z});
  std::erase_if(Blocks, [&](Dim3 Block) {
    return Block == Given || threadsOf(Block) % Limits::WarpSize ||
           threadsOf(Block) > Rules.MaxThreads;
  });
  return Blocks;
}

/// Saturates, so that the driver still refuses a number that is too large.
static uint32_t saturated(uint64_t Number) {
  return std::min<uint64_t>(Number, UINT32_MAX);
}

static Geometry withBlock(const Geometry &Given, Dim3 Block, Dim3 Cluster) {
  Geometry Trial = {Given.Grid, Block, Given.SharedBytes};
  for (auto Axis : {&Dim3::X, &Dim3::Y, &Dim3::Z}) {
    uint64_t Threads = uint64_t(Given.Grid.*Axis) * Given.Block.*Axis;
    uint64_t PerCluster = uint64_t(Block.*Axis) * Cluster.*Axis;
    Trial.Grid.*Axis =
        saturated(((Threads - 1) / PerCluster + 1) * Cluster.*Axis);
  }
  if (uint64_t Threads = threadsOf(Given.Block);
      Given.SharedBytes % Threads == 0)
    Trial.SharedBytes =
        saturated(Given.SharedBytes / Threads * threadsOf(Block));
  return Trial;
}

std::vector<Geometry> planTrials(const Geometry &Given,
                                 const TrialRules &Rules) {
  std::vector<Geometry> Trials = {Given};
  for (Dim3 Block : blocksLike(Given.Block, Rules))
    Trials.push_back(withBlock(Given, Block, Rules.Cluster));
  std::ranges::sort(Trials, {}, [](const Geometry &Trial) {
    return std::pair(threadsOf(Trial.Block), Trial.Block.X);
  });
  return Trials;
}

} // namespace cuda2ir
