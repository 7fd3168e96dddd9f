// The reports on kernels that have run. Those of `validate` come in the formats
// `text`, `json`, `sarif` and `junit`.

#pragma once

#include "Bundle/Tuning.h"
#include "Bundle/Verdict.h"

namespace cuda2ir {

struct KernelTimes {
  /// Sums over the launches that were timed.
  double OurMicroseconds = 0, ReferenceMicroseconds = 0;
};

/// What `validate --program` reports.
struct ProgramReport {
  ValidationReport Validation;
  std::vector<KernelTimes> Times; ///< One for each verdict.
  int ExitCode = 0;               ///< 128 plus the signal, if one ended it.
  bool Stopped = false;           ///< By `--stop-after`.
};

std::string formatValidation(const ValidationReport &Report,
                             const std::string &Format);
std::string formatProgramReport(const ProgramReport &Report,
                                const std::string &Format);

/// Format is `text` or `json`.
std::string formatTuning(const TuningReport &Report, const std::string &Format);

} // namespace cuda2ir
