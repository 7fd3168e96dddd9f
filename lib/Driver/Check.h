// Translates, verifies and assembles one job, and judges its launches.

#ifndef CUDA2IR_DRIVER_CHECK_H
#define CUDA2IR_DRIVER_CHECK_H

#include "Driver/Translate.h"
#include "Report/Baseline.h"

namespace cuda2ir {

/// Whatever goes wrong is among the result's messages.
CheckedFile checkJob(const Job &Work);

/// A baseline may file a result under its virtual architecture. This moves each
/// such result to the real architecture that the jobs assemble for.
Baseline withRealArchitectures(Baseline Known, const std::vector<Job> &Jobs);

/// Leaves in the report what is new, and returns how much was known.
size_t compareWithBaseline(const Baseline &Known, CheckReport &Report,
                           const JobSource &From,
                           const CompileOptions &Options);

} // namespace cuda2ir

#endif
