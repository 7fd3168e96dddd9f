// With k<<<600000, 256>>>(rows, 4096):
// Before:  rows[blockIdx.x * width + c]
// After:   rows[size_t(blockIdx.x) * width + c]

#include "Check/Checks.h"
#include "Kernel/LaunchRecipe.h"

namespace cuda2ir {

void rules::checkIndexOverflow(Launch &L) {
  if (!L.Site.Recipe || !L.Site.Recipe->Overflow || L.Site.Guarded ||
      L.breaks(Rule::GridTooLarge) || L.breaks(Rule::BlockTooLarge))
    return;
  auto [Largest, IsSigned] = *L.Site.Recipe->Overflow;
  L.report(Rule::IndexOverflow,
           formatv("the last block of '{0}' computes an index of at least {1} "
                   "in '{2}', which holds at most {3}",
                   L.Name, Largest, IsSigned ? "int" : "unsigned",
                   IsSigned ? uint64_t(INT32_MAX) : UINT32_MAX),
           "convert a factor of the index to size_t before multiplying");
  L.note(L.Kernel.Signature.Position, "the kernel is declared here");
}

} // namespace cuda2ir
