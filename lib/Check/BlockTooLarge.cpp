// Before:  k<<<1, 2048>>>();
// After:   k<<<2, 1024>>>();

#include "Check/Checks.h"

namespace cuda2ir {

void rules::checkBlockTooLarge(Launch &L) {
  if (!L.hasPlainBlock())
    return;
  const char *Fix = "use more blocks of fewer threads";
  if (L.minThreads() > Limits::ThreadsPerBlock)
    return L.report(Rule::BlockTooLarge,
                    formatv("{0}; {1} allows {2}", L.describeBlock(), L.Arch,
                            Limits::ThreadsPerBlock),
                    Fix, &L.Site.Block);
  L.checkSides(Rule::BlockTooLarge, L.Site.Block, "block", Limits::BlockSides,
               Fix);
}

} // namespace cuda2ir
