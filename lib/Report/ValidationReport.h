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

/// Gives a report piece by piece, so that each verdict can be shown as it
/// comes. Only text has pieces; the other formats come whole at the end.
class ValidationStream {
public:
  explicit ValidationStream(std::string Format) : Format(std::move(Format)) {}

  /// The text for the last verdict of SoFar.
  std::string next(const ValidationReport &SoFar);
  /// All of the report that `next` has not given.
  std::string finish(const ValidationReport &Whole);

private:
  std::string Format;
  size_t Shown = 0;
};

std::string formatValidation(const ValidationReport &Report,
                             const std::string &Format);
std::string formatProgramReport(const ProgramReport &Report,
                                const std::string &Format);

/// Format is `text` or `json`.
std::string formatTuning(const TuningReport &Report, const std::string &Format);

} // namespace cuda2ir
