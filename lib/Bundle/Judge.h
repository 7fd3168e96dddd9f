// From what happened on each side to a verdict. A device only reports what it
// saw, as an Execution; every rule about whose fault that is stands here, so
// that all devices judge alike. `match` is the verdict of last resort: both
// sides ran cleanly, nothing differs, and there is evidence.

#pragma once

#include "Bundle/Bundle.h"
#include "Bundle/Verdict.h"

namespace cuda2ir {

struct Execution {
  enum OutcomeType {
    Unavailable, ///< The machine's trouble, which says nothing of the code.
    NotLoaded,   ///< Bad PTX, or no entry with these parameters.
    Refused,     ///< The launch was not allowed.
    Faulted,
    TimedOut,
    Completed,
  };
  OutcomeType Outcome = Unavailable;
  /// Unless Completed, what went wrong, worded to follow "our kernel" or "the
  /// reference".
  std::string Detail;
  std::vector<std::string> Buffers; ///< If Completed, as the run orders them.
  std::vector<StrayWrite> StrayWrites;
  std::vector<double> Microseconds; ///< Of each repetition, if it was timed.
  std::string Printed;              ///< By printf, where the device keeps it.
};

bool ranCleanly(const Execution &Side);
/// A phrase like Execution::Detail, for any outcome.
std::string describeExecution(const KernelRun &Run, const Execution &Side);
/// The Detail of a run that timed out.
std::string describeTimeLimit(double Seconds);
std::string describeMismatch(const BufferMismatch &Bad,
                             const std::string &ReferenceName);

RunVerdict judgeRun(const BundleModule &Unit, const KernelRun &Run,
                    const Execution &Ours, const Execution &Reference);

/// The verdict of a run that has a SkipReason.
RunVerdict judgeSkippedRun(const BundleModule &Unit, const KernelRun &Run);

} // namespace cuda2ir
