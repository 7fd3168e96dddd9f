// Which block is fastest. The given launch says what the right output is; then
// each trial runs on the same input, and its time counts only if it leaves the
// same output. As in validation, the device only reports what it saw.

#pragma once

#include "Bundle/Judge.h"

#include <functional>

namespace cuda2ir {

/// In microseconds.
struct Timing {
  double Median = 0, LowerQuartile = 0, UpperQuartile = 0;
  uint64_t Repetitions = 0;
};

struct TrialResult {
  enum OutcomeType { Timed, Differs, Fault, Refused, Unavailable };
  Geometry Launch;
  OutcomeType Outcome = Unavailable;
  std::string Reason; ///< Unless Timed, why it was dropped.
  Timing Time;
};

struct KernelTuning {
  std::string Source, Kernel, Symbol, Label;
  Geometry Given;
  /// Set if the given launch failed or wrote nothing, so nothing can be
  /// compared.
  std::optional<Failure> Trouble;
  std::vector<TrialResult> Trials;

  /// The lowest median, or null if nothing was timed.
  const TrialResult *best() const;
};

struct TuningReport {
  std::string DeviceName, Architecture;
  std::vector<KernelTuning> Kernels;
};

/// Runs and times the trial with this index; without one, runs the given
/// launch.
using TrialRunner = std::function<Execution(std::optional<size_t> Trial)>;

KernelTuning tuneRun(const BundleModule &Unit, const KernelRun &Run,
                     const TrialRunner &Execute);

/// Error if a given launch faults, else Success if any kernel has a best block,
/// else Inconclusive.
ExitStatus exitStatusOf(const TuningReport &Report);

} // namespace cuda2ir
