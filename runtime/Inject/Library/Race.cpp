#include "Inject/Library/Race.h"

#include "Inject/GpuTurn.h"
#include "Inject/Library/Replayer.h"

#include <algorithm>
#include <chrono>
#include <list>

namespace cuda2ir {
namespace {

using Clock = std::chrono::steady_clock;

constexpr unsigned FewestTimings = 3, MostTimings = 9;
/// However short the time, this many variants are timed and compared in full.
constexpr size_t Finalists = 2;
/// Below this, a kernel's first run is slowed by loading its code.
constexpr double WarmUpMicroseconds = 5000;
constexpr size_t MostKnownResults = 3;

struct Runner {
  const ReplayPlan *Plan; ///< Null for the original.
  Lap *Score;
  std::vector<double> Times;
  bool IsOut = false;

  double best() const { return std::ranges::min(Times); }
};

/// A result that has been judged. Most variants give the same bits as another,
/// which the GPU finds out far sooner than the host.
struct KnownResult {
  KnownResult(const CudaDriver &Driver, const HelperKernels &Helpers)
      : Contents(Driver, Helpers) {}
  RegionMap Changed;
  Snapshot Contents;
  LaunchOutcome Outcome;
};

class Race {
public:
  Race(const CudaDriver &Driver, const HelperKernels &Helpers,
       const std::vector<std::optional<ReplayPlan>> &Plans,
       const SeenLaunch &Launch, const ReplayOptions &Options, double Seconds,
       RaceResult &Into)
      : Driver(Driver), Helpers(Helpers), Options(Options), Seconds(Seconds),
        Sides(Driver, Helpers, *Plans[0], Launch, Options),
        Original{nullptr, &Into.Original}, Plain{&*Plans[0], &Into.Laps[0]} {
    for (size_t I = 1; I < Plans.size(); ++I)
      if (Plans[I])
        Variants.push_back({&*Plans[I], &Into.Laps[I]});
  }

  Status hold() {
    CUDA2IR_TRY(Sides.prepare());
    Status Held = timeAndCompare();
    Status Restored = Sides.Memory.restore();
    return Held ? Restored : Held;
  }

private:
  double elapsed() const {
    return std::chrono::duration<double>(Clock::now() - Start).count();
  }

  Result<double> run(const Runner &Who) {
    Result<double> Time = Sides.run(Who.Plan);
    if (Sides.hasFaulted()) {
      Who.Score->Kind = Verdict::Fault;
      Who.Score->Message = Time.failure().Message;
      Options.OnFault({Verdict::Fault, Who.Score->Message});
    }
    return Time;
  }

  Status timeOnce(Runner &Who) {
    CUDA2IR_TRY_VALUE(Time, run(Who));
    if (Who.Times.empty() &&
        (!Who.Plan || Original.best() < WarmUpMicroseconds)) {
      CUDA2IR_TRY_VALUE(Warm, run(Who));
      Time = Warm;
    }
    Who.Times.push_back(Time);
    return success();
  }

  /// A variant that could not be launched has no time, and no further part.
  void timeVariants() {
    size_t Timed = 0;
    for (Runner &Who : Variants) {
      if (Who.IsOut)
        continue;
      Status Ran =
          Timed++ >= 2 * Finalists && Who.Times.empty() && elapsed() > Seconds
              ? unavailable("time ran out")
              : timeOnce(Who);
      if (!Ran) {
        Who.Score->Message = Ran.failure().Message;
        Who.Times.clear();
      }
    }
    std::erase_if(Variants, [](Runner &Who) { return Who.Times.empty(); });
    std::ranges::sort(Variants, {}, &Runner::best);
  }

  Status time() {
    GpuTurn Turn;
    Start = Clock::now();
    for (unsigned Round = 1; Round <= MostTimings; ++Round) {
      CUDA2IR_TRY(timeOnce(Original));
      CUDA2IR_TRY(timeOnce(Plain));
      timeVariants();
      bool IsLate = elapsed() > Seconds;
      if (IsLate && Round >= FewestTimings)
        break;
      double Margin = Round == 1 ? 1.2 : Round < 4 ? 1.08 : 1.03;
      for (size_t I = 0; I < Variants.size(); ++I)
        Variants[I].IsOut |=
            Variants[I].best() > Margin * Plain.best() + 0.5 ||
            (I >= Finalists &&
             (IsLate || Variants[I].best() > Margin * Variants[0].best()));
    }
    return success();
  }

  static void summarize(Runner &Who) {
    std::vector<double> &Times = Who.Times;
    std::ranges::sort(Times);
    size_t Last = Times.size() - 1;
    Who.Score->Microseconds = Times[Times.size() / 2];
    Who.Score->Spread = Times[3 * Last / 4] - Times[Last / 4];
  }

  Result<std::optional<LaunchOutcome>> judge(bool MayUseHost) {
    CUDA2IR_TRY_VALUE(Changed, Sides.Memory.changedRegions());
    for (KnownResult &Earlier : Known)
      if (Earlier.Changed == Changed) {
        CUDA2IR_TRY_VALUE(Different, Earlier.Contents.changedRegions());
        if (Different.empty())
          return std::optional(Earlier.Outcome);
      }
    if (!MayUseHost)
      return std::optional<LaunchOutcome>();
    // Saved first, since comparing may run the original again.
    std::list<KnownResult> New;
    if (Known.size() < MostKnownResults &&
        !New.emplace_back(Driver, Helpers).Contents.save(Changed))
      New.clear();
    CUDA2IR_TRY_VALUE(Outcome, Sides.compare());
    for (KnownResult &Kept : New) {
      Kept.Changed = Changed;
      Kept.Outcome = Outcome;
    }
    Known.splice(Known.end(), New);
    return std::optional(Outcome);
  }

  Status compare(Runner &Who, bool MayUseHost) {
    CUDA2IR_TRY(run(Who));
    CUDA2IR_TRY_VALUE(Outcome, judge(MayUseHost));
    Who.Score->WasCompared = Outcome.has_value();
    Who.Score->Kind = Outcome ? Outcome->Kind : Verdict::Inconclusive;
    Who.Score->Message = Outcome ? Outcome->Message : "it was not compared";
    return success();
  }

  Status timeAndCompare() try {
    CUDA2IR_TRY(time());
    summarize(Original);
    summarize(Plain);
    CUDA2IR_TRY(Sides.takeReference());
    CUDA2IR_TRY(compare(Plain, /*MayUseHost=*/true));
    Start = Clock::now();
    size_t Matches = 0, Tried = 0;
    for (Runner &Who : Variants) {
      summarize(Who);
      bool HasTime = elapsed() < Seconds ||
                     (Matches < Finalists && Tried++ < 2 * Finalists);
      if (HasTime && Who.best() < 1.05 * Plain.best() + 0.5)
        CUDA2IR_TRY(compare(Who, Who.Times.size() > 1 || !Matches));
      else
        Who.Score->Message = "it was not compared";
      Matches += Who.Score->Kind == Verdict::Match;
    }
    return success();
  } catch (const std::bad_alloc &) {
    return unavailable("the host has no room for the results");
  }

  const CudaDriver &Driver;
  const HelperKernels &Helpers;
  const ReplayOptions &Options;
  double Seconds;
  Replayer Sides;
  Runner Original, Plain;
  std::vector<Runner> Variants; ///< The fastest first, once they are timed.
  std::list<KnownResult> Known;
  Clock::time_point Start;
};

} // namespace

void race(const CudaDriver &Driver, const HelperKernels &Helpers,
          const std::vector<std::optional<ReplayPlan>> &Plans,
          const SeenLaunch &Launch, const ReplayOptions &Options,
          double Seconds, RaceResult &Into) {
  if (Status Held =
          Race(Driver, Helpers, Plans, Launch, Options, Seconds, Into).hold();
      !Held)
    Into.Trouble = Held.failure().Message;
}

} // namespace cuda2ir
