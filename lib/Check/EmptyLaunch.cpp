// Before:  k<<<100 / 256, 256>>>();
// After:   k<<<(100 + 255) / 256, 256>>>();

#include "Check/Checks.h"

namespace cuda2ir {

void rules::checkEmptyLaunch(Launch &L) {
  for (auto [Shape, What] :
       {std::pair(&L.Site.Grid, "grid"), {&L.Site.Block, "block"}})
    for (unsigned Axis = 0; Axis < 3; ++Axis)
      if (Shape->Known[Axis] == 0u)
        return L.report(
            Rule::EmptyLaunch,
            formatv(
                "'{0}' is launched with a {1} whose {2} side is 0 (from '{3}')",
                L.Name, What, "xyz"[Axis], Shape->Text),
            "round the size up, or skip the launch when there is no work",
            Shape);
}

} // namespace cuda2ir
