#include "Inject/GpuTurn.h"
#include "Inject/Library/Replayer.h"

#include <algorithm>

namespace cuda2ir {
namespace {

constexpr size_t FewestTimings = 3, MostTimings = 11;
constexpr double TimingBudgetMicroseconds = 200000;

class Checker {
public:
  Checker(const CudaDriver &Driver, const HelperKernels &Helpers,
          const ReplayPlan &Plan, const SeenLaunch &Launch,
          const ReplayOptions &Options)
      : Driver(Driver), Plan(Plan), Options(Options),
        Sides(Driver, Helpers, Plan, Launch, Options) {}

  LaunchOutcome check() {
    if (Status Ready = Sides.prepare(); !Ready)
      return {Verdict::Inconclusive, Ready.failure().Message};
    Result<LaunchOutcome> Outcome = compareAndTime();
    if (Sides.hasFaulted())
      Options.OnFault(
          {Verdict::Fault, Outcome.failure().Message +
                               "; the program could not go on, and was "
                               "ended" +
                               Untried});
    Status Restored = Sides.Memory.restore();
    if (Outcome && Restored)
      return *Outcome;
    return {Verdict::Inconclusive,
            (Outcome ? Restored.failure() : Outcome.failure()).Message};
  }

private:
  Result<TrialAnswer> tryApart() {
    TrialRequest Request = Plan.Trial;
    CUDA2IR_TRY_VALUE(Gpu, Driver.currentUuid());
    CUDA2IR_TRY_VALUE(Shared, Sides.Memory.share());
    CUDA2IR_TRY_CALL(Driver, cuCtxGetLimit, &Request.StackBytes,
                     CU_LIMIT_STACK_SIZE);
    Request.Gpu = Gpu;
    Request.Memory = std::move(Shared);
    Request.Seconds = Sides.timeLimit();
    return askForTrial(Options.Folder, Request);
  }

  Result<LaunchOutcome> compareAndTime() try {
    CUDA2IR_TRY(Sides.takeReference());
    Result<TrialAnswer> Asked = tryApart();
    TrialAnswer Trial =
        Asked ? *Asked
              : TrialAnswer{TrialAnswer::Impossible, Asked.failure().Message};
    if (Trial.Kind == TrialAnswer::Faulted)
      return LaunchOutcome{Verdict::Fault, Trial.Message};
    if (Trial.Kind == TrialAnswer::Unclear)
      return LaunchOutcome{Verdict::Inconclusive, Trial.Message};
    if (Trial.Kind == TrialAnswer::Impossible)
      Untried = "\nreplayed without a trial: " + Trial.Message;
    CUDA2IR_TRY(Sides.run(&Plan));
    CUDA2IR_TRY_VALUE(Outcome, Sides.compare());
    CUDA2IR_TRY(time(Outcome));
    Outcome.Message += Untried;
    return Outcome;
  } catch (const std::bad_alloc &) {
    return unavailable("the host has no room for the results");
  }

  /// The runs that were compared have warmed both sides up.
  Status time(LaunchOutcome &Outcome) {
    GpuTurn Turn;
    std::vector<double> Theirs, Mine;
    double Spent = 0;
    while (Mine.size() < FewestTimings ||
           (Mine.size() < MostTimings && Spent < TimingBudgetMicroseconds)) {
      CUDA2IR_TRY_VALUE(A, Sides.run(nullptr));
      CUDA2IR_TRY_VALUE(B, Sides.run(&Plan));
      Theirs.push_back(A);
      Mine.push_back(B);
      Spent += A + B;
    }
    std::ranges::sort(Theirs);
    std::ranges::sort(Mine);
    Outcome.ReferenceMicroseconds = Theirs[Theirs.size() / 2];
    Outcome.OurMicroseconds = Mine[Mine.size() / 2];
    return success();
  }

  const CudaDriver &Driver;
  const ReplayPlan &Plan;
  const ReplayOptions &Options;
  Replayer Sides;
  std::string Untried; ///< A line for the report, if there was no trial.
};

} // namespace

LaunchOutcome replay(const CudaDriver &Driver, const HelperKernels &Helpers,
                     const ReplayPlan &Plan, const SeenLaunch &Launch,
                     const ReplayOptions &Options) {
  return Checker(Driver, Helpers, Plan, Launch, Options).check();
}

} // namespace cuda2ir
