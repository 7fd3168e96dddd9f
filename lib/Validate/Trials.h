// The launches that `tune` tries in place of a given one: each block that the
// kernel allows, on a grid that covers at least the same threads on each axis.

#ifndef CUDA2IR_VALIDATE_TRIALS_H
#define CUDA2IR_VALIDATE_TRIALS_H

#include "Bundle/Bundle.h"

namespace cuda2ir {

struct TrialRules {
  uint64_t MaxThreads = 0;
  bool VariesY = false; ///< Otherwise only x varies; z never does.
  Dim3 Cluster;         ///< Each grid is a multiple of it.
};

/// By rising threads, and then rising x. The given launch is among them.
std::vector<Geometry> planTrials(const Geometry &Given,
                                 const TrialRules &Rules);

} // namespace cuda2ir

#endif
