// Before:  k<<<dim3(1, 100000), 256>>>();
// After:   k<<<dim3(100000, 1), 256>>>();

#include "Check/Checks.h"

namespace cuda2ir {

void rules::checkGridTooLarge(Launch &L) {
  if (!L.Site.Guarded)
    L.checkSides(Rule::GridTooLarge, L.Site.Grid, "grid", Limits::GridSides,
                 "let each thread loop over several elements");
}

} // namespace cuda2ir
