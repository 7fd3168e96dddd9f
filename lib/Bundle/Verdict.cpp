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

bool isFailure(Verdict Kind) {
  return Kind == Verdict::Mismatch || Kind == Verdict::Fault;
}

ExitStatus exitStatusOf(const ValidationReport &Report) {
  bool HasPassed = false;
  for (const RunVerdict &Run : Report.Verdicts) {
    if (hasErrors(Run.Findings) || (isFailure(Run.Kind) && !Run.IsInBaseline))
      return ExitStatus::Error;
    HasPassed |= Run.Kind == Verdict::Match || Run.IsInBaseline;
  }
  return HasPassed && !Report.IsOutOfTime ? ExitStatus::Success
                                          : ExitStatus::Inconclusive;
}

} // namespace cuda2ir
