// Translates, verifies and assembles one job, and judges its launches.

#pragma once

#include "Driver/Jobs.h"
#include "Report/Baseline.h"

namespace cuda2ir {

/// Whatever goes wrong is among the result's messages.
CheckedFile checkJob(const Job &Work);
/// The second half of that, which adds to File.
struct AssembledKernels;
void checkAssembled(AssembledKernels Seen, const Job &Work, CheckedFile &File);

/// A baseline may file a result under its virtual architecture. This moves each
/// such result to the real architecture that the jobs assemble for.
Baseline withRealArchitectures(Baseline Known, const std::vector<Job> &Jobs);

/// Removes the findings that the baseline has, and returns their number.
size_t compareWithBaseline(const Baseline &Known, CheckReport &Report,
                           const JobSource &From,
                           const CompileOptions &Options);

} // namespace cuda2ir
