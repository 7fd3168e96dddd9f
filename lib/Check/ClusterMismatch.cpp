// With `__cluster_dims__(2)` on k:
// Before:  k<<<3, 256>>>();
// After:   k<<<4, 256>>>();

#include "Check/Checks.h"
#include "Kernel/LaunchRecipe.h"

#include "llvm/Support/MathExtras.h"

namespace cuda2ir {

/// The shape that the launch's attributes give, if it is certain.
static std::optional<Sides> launchedCluster(const LaunchSite &Site) {
  Sides Shape;
  for (unsigned Axis = 0; Axis < 3; ++Axis) {
    auto Side = constantOf(Site.Recipe ? Site.Recipe->Cluster[Axis] : nullptr);
    if (!(Side >= 1))
      return std::nullopt;
    Shape[Axis] = uint64_t(*Side);
  }
  return Shape;
}

static void checkClusterSize(Launch &L, uint64_t Blocks) {
  constexpr uint64_t Portable = 8, Most = 16;
  if (Blocks <= Portable || !L.Site.Recipe || L.Site.Guarded)
    return;
  auto [Allowed, LateLine] = L.Site.Recipe->LargeCluster;
  std::string Has =
      llvm::formatv("'{0}' has clusters of {1} blocks", L.Name, Blocks);
  if (Blocks > Most)
    L.report(Rule::ClusterMismatch,
             llvm::formatv("{0}; no GPU allows more than {1}", Has, Most),
             "use smaller clusters");
  else if (!Allowed)
    L.report(Rule::ClusterMismatch,
             Has + (LateLine
                        ? "; the opt-in on line " + std::to_string(LateLine) +
                              " comes after the launch"
                        : "; without opting in a cluster may have " +
                              std::to_string(Portable)),
             llvm::formatv("first call cudaFuncSetAttribute({0}, "
                           "cudaFuncAttributeNonPortableClusterSizeAllowed, 1)",
                           L.Name));
}

void rules::checkClusterMismatch(Launch &L) {
  const KernelFacts &Kernel = L.Kernel;
  if (Kernel.NeedsCluster && !Kernel.Cluster && !L.Site.MaySetCluster)
    return L.report(
        Rule::ClusterMismatch,
        formatv("'{0}' takes the shape of its clusters from the launch, "
                "and this one gives none",
                L.Name),
        "use cudaLaunchKernelEx with a cluster attribute");
  std::optional<Sides> Cluster =
      Kernel.Cluster ? Kernel.Cluster : launchedCluster(L.Site);
  if (!Cluster || Kernel.GridCountsClusters)
    return;
  checkClusterSize(L, productOf(*Cluster));
  const LaunchShape &Grid = L.Site.Grid;
  for (unsigned Axis = 0; Axis < 3; ++Axis) {
    uint64_t Side = Grid.Known[Axis].value_or(0);
    uint64_t Step = (*Cluster)[Axis];
    if (Side % Step)
      return L.report(
          Rule::ClusterMismatch,
          formatv("'{0}' has clusters of {1}, and is launched with a grid "
                  "whose {2} side is {3} (from '{4}')",
                  L.Name, formatSides(*Cluster), "xyz"[Axis], Side, Grid.Text),
          formatv("round that side up to {0}", llvm::alignTo(Side, Step)),
          &Grid);
  }
}

} // namespace cuda2ir
