// With `__cluster_dims__(2)` on k:
// Before:  k<<<3, 256>>>();
// After:   k<<<4, 256>>>();

#include "Check/Checks.h"

#include "llvm/Support/MathExtras.h"

namespace cuda2ir {

void rules::checkClusterMismatch(Launch &L) {
  const KernelFacts &Kernel = L.Kernel;
  if (Kernel.NeedsCluster && !Kernel.Cluster && !L.Site.MaySetCluster)
    return L.report(
        Rule::ClusterMismatch,
        formatv("'{0}' takes the shape of its clusters from the launch, "
                "and this one gives none",
                L.Name),
        "use cudaLaunchKernelEx with a cluster attribute");
  if (!Kernel.Cluster || Kernel.GridCountsClusters)
    return;
  const LaunchShape &Grid = L.Site.Grid;
  for (unsigned Axis = 0; Axis < 3; ++Axis) {
    uint64_t Side = Grid.Known[Axis].value_or(0);
    uint64_t Step = (*Kernel.Cluster)[Axis];
    if (Side % Step)
      return L.report(
          Rule::ClusterMismatch,
          formatv("'{0}' has clusters of {1}, and is launched with a grid "
                  "whose {2} side is {3} (from '{4}')",
                  L.Name, formatSides(*Kernel.Cluster), "xyz"[Axis], Side,
                  Grid.Text),
          formatv("round that side up to {0}", llvm::alignTo(Side, Step)),
          &Grid);
  }
}

} // namespace cuda2ir
