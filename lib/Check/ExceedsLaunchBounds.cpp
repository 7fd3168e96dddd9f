// With `__launch_bounds__(128)` on k:
// Before:  k<<<1, 256>>>();
// After:   k<<<2, 128>>>();

#include "Check/Checks.h"

namespace cuda2ir {

void rules::checkExceedsLaunchBounds(Launch &L) {
  if (!L.hasPlainBlock() || L.breaks(Rule::BlockTooLarge))
    return;
  const KernelFacts &Kernel = L.Kernel;
  std::optional<Sides> Block = L.Site.Block.sides();
  if (Kernel.MaxThreads && L.minThreads() > *Kernel.MaxThreads) {
    L.report(Rule::ExceedsLaunchBounds,
             formatv("{0}; its __launch_bounds__ allow {1}", L.describeBlock(),
                     *Kernel.MaxThreads),
             "use a smaller block, or raise the bound", &L.Site.Block);
    L.note(Kernel.Signature.Position, "the kernel is declared here");
  } else if (Kernel.RequiredBlock && Block && Block != Kernel.RequiredBlock) {
    L.report(Rule::ExceedsLaunchBounds,
             formatv("{0}; it is compiled for exactly {1}", L.describeBlock(),
                     formatSides(*Kernel.RequiredBlock)),
             "launch it with that block", &L.Site.Block);
  }
}

} // namespace cuda2ir
