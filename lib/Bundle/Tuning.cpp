#include "Bundle/Tuning.h"

#include "Bundle/Compare.h"
#include "Bundle/Inputs.h"

#include <algorithm>

#include "Support/Assert.h"

namespace cuda2ir {

static Timing summarize(std::vector<double> Times) {
  assert(!Times.empty() && "a clean trial is timed at least once");
  std::ranges::sort(Times);
  auto Quantile = [&](double Share) {
    double At = Share * double(Times.size() - 1);
    size_t Below = size_t(At), Above = std::min(Below + 1, Times.size() - 1);
    return Times[Below] + (At - double(Below)) * (Times[Above] - Times[Below]);
  };
  return {Quantile(0.5), Quantile(0.25), Quantile(0.75), Times.size()};
}

static bool wroteEvidence(const KernelRun &Run, const Execution &Given) {
  for (size_t I = 0; I < Run.Buffers.size(); ++I)
    if (compareBuffer(Run.Buffers[I], Run.Tolerance,
                      makeInput(Run.Buffers[I], Run.Seed), Given.Buffers[I],
                      Given.Buffers[I])
            .Evidence)
      return true;
  return false;
}

static std::optional<Failure> findTrouble(const KernelRun &Run,
                                          const Execution &Given) {
  std::string Message = "the given launch " + describeExecution(Run, Given);
  if (Given.Outcome == Execution::Unavailable ||
      Given.Outcome == Execution::TimedOut)
    return unavailable(Message);
  if (!ranCleanly(Given))
    return inputError(Message);
  if (!wroteEvidence(Run, Given))
    return unavailable("the given launch changed no value to a finite one, so "
                       "a block that does the wrong work could not be told");
  return std::nullopt;
}

static std::optional<BufferMismatch> firstDifference(const KernelRun &Run,
                                                     const Execution &Trial,
                                                     const Execution &Given) {
  for (size_t I = 0; I < Run.Buffers.size(); ++I) {
    // The input matters only for evidence, which the given launch has supplied.
    const std::string &Right = Given.Buffers[I];
    if (auto Bad = compareBuffer(Run.Buffers[I], Run.Tolerance, Right,
                                 Trial.Buffers[I], Right)
                       .Mismatch)
      return Bad;
  }
  return std::nullopt;
}

static TrialResult judgeTrial(const KernelRun &Run, const Geometry &Launch,
                              const Execution &Trial, const Execution &Given) {
  if (!ranCleanly(Trial))
    return {Launch,
            Trial.Outcome == Execution::Refused       ? TrialResult::Refused
            : Trial.Outcome == Execution::Unavailable ? TrialResult::Unavailable
                                                      : TrialResult::Fault,
            describeExecution(Run, Trial)};
  if (auto Bad = firstDifference(Run, Trial, Given))
    return {Launch, TrialResult::Differs,
            describeMismatch(*Bad, "the given launch")};
  return {Launch, TrialResult::Timed, "", summarize(Trial.Microseconds)};
}

KernelTuning tuneRun(const BundleModule &Unit, const KernelRun &Run,
                     const TrialRunner &Execute) {
  KernelTuning Tuned{Unit.Source, Run.Kernel, Run.Symbol, Run.Label,
                     Run.geometry()};
  if (!Run.SkipReason.empty()) {
    Tuned.Trouble = unavailable(Run.SkipReason);
    return Tuned;
  }
  Execution Given = Execute(std::nullopt);
  if ((Tuned.Trouble = findTrouble(Run, Given)))
    return Tuned;
  for (size_t I = 0; I < Run.Trials.size(); ++I) {
    TrialResult Trial = judgeTrial(Run, Run.Trials[I], Execute(I), Given);
    if (Trial.Launch == Tuned.Given && Trial.Outcome == TrialResult::Differs) {
      Tuned.Trouble = unavailable(
          "a second run of the given launch leaves another output: " +
          Trial.Reason + "\nif that is only rounding, raise --rtol or --atol");
      Tuned.Trials.clear();
      break;
    }
    Tuned.Trials.push_back(std::move(Trial));
  }
  return Tuned;
}

const TrialResult *KernelTuning::best() const {
  const TrialResult *Best = nullptr;
  for (const TrialResult &Trial : Trials)
    if (Trial.Outcome == TrialResult::Timed &&
        (!Best || Trial.Time.Median < Best->Time.Median))
      Best = &Trial;
  return Best;
}

ExitStatus exitStatusOf(const TuningReport &Report) {
  ExitStatus Status = ExitStatus::Inconclusive;
  for (const KernelTuning &Tuned : Report.Kernels) {
    if (Tuned.Trouble && Tuned.Trouble->Status == ExitStatus::Error)
      return ExitStatus::Error;
    if (Tuned.best())
      Status = ExitStatus::Success;
  }
  return Status;
}

} // namespace cuda2ir
