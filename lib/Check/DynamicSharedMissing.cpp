// With `extern __shared__ float s[]` in k:
// Before:  k<<<1, 256>>>();
// After:   k<<<1, 256, 256 * sizeof(float)>>>();

#include "Check/Checks.h"

namespace cuda2ir {

void rules::checkDynamicSharedMissing(Launch &L) {
  if (L.Kernel.NeedsDynamicShared && L.Site.SharedBytes == 0u)
    L.report(Rule::DynamicSharedMissing,
             formatv("'{0}' uses an extern __shared__ array, and this launch "
                     "gives it 0 bytes",
                     L.Name),
             "give the array's size in bytes as the launch's third value");
}

} // namespace cuda2ir
