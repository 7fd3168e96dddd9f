// Times several versions of a kernel, and the original, on one launch. Those
// that fall behind leave the race early, and only the rest are compared with
// the original. There is no trial in another process: a tuning run may end the
// program, and is then repeated without the variant that faulted.

#pragma once

#include "Inject/Library/Replay.h"
#include "Tune/Task.h"

namespace cuda2ir {

/// Plans has one for each lap of Into, or none for a variant that is out. The
/// first is the plain code's. If a variant faults, its lap says so, and
/// Options.OnFault is called.
void race(const CudaDriver &Driver, const HelperKernels &Helpers,
          const std::vector<std::optional<ReplayPlan>> &Plans,
          const SeenLaunch &Launch, const ReplayOptions &Options,
          double Seconds, RaceResult &Into);

} // namespace cuda2ir
