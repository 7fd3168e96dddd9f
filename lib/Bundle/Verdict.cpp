#include "Bundle/Verdict.h"

#include <algorithm>

namespace cuda2ir {

const char *verdictName(Verdict Kind) {
  static constexpr const char *Names[] = {"match", "mismatch", "fault",
                                          "inconclusive"};
  return Names[int(Kind)];
}

size_t countOf(const ValidationReport &Report, Verdict Kind) {
  return std::ranges::count(Report.Verdicts, Kind, &RunVerdict::Kind);
}

ExitStatus exitStatusOf(const ValidationReport &Report) {
  if (countOf(Report, Verdict::Mismatch) || countOf(Report, Verdict::Fault) ||
      std::ranges::any_of(Report.Verdicts, hasErrors, &RunVerdict::Findings))
    return ExitStatus::Error;
  return countOf(Report, Verdict::Match) ? ExitStatus::Success
                                         : ExitStatus::Inconclusive;
}

} // namespace cuda2ir
