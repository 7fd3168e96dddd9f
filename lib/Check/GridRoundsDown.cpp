// Before:  k<<<1000 / 256, 256>>>(v, 1000);
// After:   k<<<(1000 + 255) / 256, 256>>>(v, 1000);

#include "Check/Checks.h"

#include <algorithm>

namespace cuda2ir {

void rules::checkGridRoundsDown(Launch &L) {
  const LaunchSite &Site = L.Site;
  for (auto [Axis, Dividend, Divisor] : Site.Truncations) {
    uint64_t Blocks = Dividend / Divisor, Covered = Blocks * Divisor;
    uint64_t Side = Site.Block.Known[Axis].value_or(0);
    // The division must be "elements / elements for each block".
    if (Side < 2 || Divisor % Side || Site.Grid.Known[Axis] != Blocks ||
        !L.Kernel.Builtins.contains(std::string("blockIdx.") + "xyz"[Axis]))
      continue;
    // The kernel may loop over the rest, or be told to stop where the grid
    // does.
    if (L.Kernel.MayStride[Axis] ||
        std::ranges::count(Site.Arguments, std::to_string(Covered),
                           &LaunchArgument::Value))
      continue;
    L.report(
        Rule::GridRoundsDown,
        formatv("the grid of '{0}' is {1} / {2} = {3} in {4} (from '{5}'), "
                "which covers {6} elements and leaves {7} unvisited",
                L.Name, Dividend, Divisor, Blocks, "xyz"[Axis], Site.Grid.Text,
                Covered, Dividend - Covered),
        formatv(
            "round up, as in ({0} + {1} - 1) / {1}, or use a grid-stride loop",
            Dividend, Divisor),
        &Site.Grid);
  }
}

} // namespace cuda2ir
