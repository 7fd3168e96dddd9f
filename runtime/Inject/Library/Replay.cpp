#include "Inject/Library/Replay.h"

#include <algorithm>
#include <chrono>
#include <set>
#include <thread>

namespace cuda2ir {
namespace {

/// The original is rerun once to check that it is stable, and more on a
/// mismatch.
constexpr unsigned RerunsBeforeBlame = 6;
constexpr size_t FewestTimings = 3, MostTimings = 11;
constexpr double TimingBudgetMicroseconds = 200000;

enum class Side { Original, Ours };

class Replayer {
public:
  Replayer(const CudaDriver &Driver, const HelperKernels &Helpers,
           const ReplayPlan &Plan, const SeenLaunch &Launch,
           const ReplayOptions &Options)
      : Driver(Driver), Helpers(Helpers), Plan(Plan), Launch(Launch),
        Options(Options), Memory(Driver, Helpers) {}

  LaunchOutcome check() {
    if (Status Ready = prepare(); !Ready)
      return {Verdict::Inconclusive, Ready.failure().Message};
    Result<LaunchOutcome> Outcome = compareAndTime();
    // Freeing memory would wait for a kernel that hangs, so this comes first.
    if (Faulted)
      Options.OnFault(
          {Verdict::Fault, Outcome.failure().Message +
                               "; the program could not go on, and was "
                               "ended" +
                               Untried});
    Status Restored = Memory.restore();
    Driver.cuEventDestroy(Begin);
    Driver.cuEventDestroy(End);
    if (Outcome && Restored)
      return *Outcome;
    return {Verdict::Inconclusive,
            (Outcome ? Restored.failure() : Outcome.failure()).Message};
  }

private:
  Status prepare() {
    CUDA2IR_TRY(Driver.check(Driver.SynchronizeContext(),
                             "the program's earlier work"));
    CUDA2IR_TRY(Memory.save(Plan.Regions));
    CUDA2IR_TRY_CALL(Driver, cuEventCreate, &Begin, CU_EVENT_DEFAULT);
    CUDA2IR_TRY_CALL(Driver, cuEventCreate, &End, CU_EVENT_DEFAULT);
    return success();
  }

  /// If the original is slow, our kernel gets more time than the limit.
  double timeLimit() const {
    return std::max(Options.TimeoutSeconds, 20 * OriginalSeconds);
  }

  Result<TrialAnswer> tryApart() {
    TrialRequest Request = Plan.Trial;
    CUDA2IR_TRY_VALUE(Gpu, Driver.currentUuid());
    CUDA2IR_TRY_VALUE(Shared, Memory.share());
    CUDA2IR_TRY_CALL(Driver, cuCtxGetLimit, &Request.StackBytes,
                     CU_LIMIT_STACK_SIZE);
    Request.Gpu = Gpu;
    Request.Memory = std::move(Shared);
    Request.Seconds = timeLimit();
    return askForTrial(Options.Folder, Request);
  }

  Status awaitOurs() {
    auto Deadline = std::chrono::steady_clock::now() +
                    std::chrono::duration<double>(timeLimit());
    CUresult Code;
    while ((Code = Driver.cuStreamQuery(nullptr)) == CUDA_ERROR_NOT_READY &&
           std::chrono::steady_clock::now() < Deadline)
      std::this_thread::yield();
    Faulted = Code != CUDA_SUCCESS;
    if (Code == CUDA_ERROR_NOT_READY)
      return inputError("our kernel did not finish in the time limit");
    return Driver.check(Code, "our kernel");
  }

  /// Runs one side on the saved memory, and gives its microseconds.
  Result<double> run(Side Which) {
    bool IsOurs = Which == Side::Ours;
    CUDA2IR_TRY(Memory.restore());
    if (IsOurs)
      for (const ReplayPlan::Variable &V : Plan.Variables)
        CUDA2IR_TRY_CALL(Driver, cuMemcpyDtoD, V.Ours, V.Original, V.Size);
    std::vector<CUlaunchAttribute> Attributes = Launch.Attributes;
    CUlaunchConfig Config = Launch.Config;
    Config.attrs = Attributes.data();
    Config.numAttrs = Attributes.size();
    // Queue a pause first, so the GPU never waits for us between the events.
    CUDA2IR_TRY_CALL(Driver, cuLaunchKernel, Helpers.Pause, 1, 1, 1, 1, 1, 1, 0,
                     nullptr, nullptr, nullptr);
    CUDA2IR_TRY_CALL(Driver, cuEventRecord, Begin, nullptr);
    CUDA2IR_TRY(Driver.check(
        Driver.cuLaunchKernelEx(&Config, IsOurs ? Plan.Ours : Launch.Function,
                                Launch.Arguments, nullptr),
        IsOurs ? "launching our kernel" : "launching the original"));
    // A fault shows in the wait too, where it is blamed on the right side.
    Driver.cuEventRecord(End, nullptr);
    CUDA2IR_TRY(IsOurs ? awaitOurs()
                       : Driver.check(Driver.SynchronizeContext(),
                                      "the original itself"));
    float Milliseconds = 0;
    CUDA2IR_TRY_CALL(Driver, ElapsedTime, &Milliseconds, Begin, End);
    if (IsOurs)
      for (const ReplayPlan::Variable &V : Plan.Variables)
        CUDA2IR_TRY_CALL(Driver, cuMemcpyDtoD, V.Original, V.Ours, V.Size);
    else
      OriginalSeconds = Milliseconds / 1e3;
    return Milliseconds * 1e3;
  }

  Result<RegionContents> resultOf(Side Which) {
    CUDA2IR_TRY(run(Which));
    return Memory.readChanged();
  }

  Status rerunOriginal() {
    CUDA2IR_TRY_VALUE(Again, resultOf(Side::Original));
    for (const auto &[Address, Size] : Plan.Regions)
      if (Again.contains(Address) != Reference.contains(Address) ||
          (Again.contains(Address) && Again[Address] != Reference[Address]))
        Unstable.insert(Address);
    return success();
  }

  LaunchOutcome judge() const {
    std::vector<ChangedRegion> Regions;
    for (const auto &Entry : Before) {
      auto After = [&](const RegionContents &Changed) -> std::string_view {
        auto It = Changed.find(Entry.first);
        return It == Changed.end() ? Entry.second : It->second;
      };
      const auto &[Address, Bytes] = Entry;
      Regions.push_back({{},
                         Bytes,
                         After(Ours),
                         After(Reference),
                         Unstable.contains(Address)});
      for (auto It = Plan.Types.lower_bound(Address);
           It != Plan.Types.lower_bound(Address + Bytes.size()); ++It)
        Regions.back().Types[It->first - Address] = It->second;
    }
    return judgeLaunch(Regions, Options.Tolerance, Options.UsesAtomics);
  }

  Result<LaunchOutcome> compareAndTime() try {
    CUDA2IR_TRY_VALUE(First, resultOf(Side::Original));
    Reference = std::move(First);
    CUDA2IR_TRY(rerunOriginal());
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
    CUDA2IR_TRY_VALUE(Second, resultOf(Side::Ours));
    Ours = std::move(Second);
    for (const auto &[Address, Size] : Plan.Regions)
      if (Ours.contains(Address) || Reference.contains(Address)) {
        CUDA2IR_TRY_VALUE(Bytes, Memory.readSaved(Address));
        Before[Address] = std::move(Bytes);
      }
    LaunchOutcome Outcome = judge();
    if (Outcome.Kind == Verdict::Mismatch) {
      size_t Known = Unstable.size();
      for (unsigned I = 0; I < RerunsBeforeBlame; ++I)
        CUDA2IR_TRY(rerunOriginal());
      if (Unstable.size() != Known)
        Outcome = judge();
    }
    CUDA2IR_TRY(time(Outcome));
    Outcome.Message += Untried;
    return Outcome;
  } catch (const std::bad_alloc &) {
    return unavailable("the host has no room for the results");
  }

  /// The runs that were compared have warmed both sides up.
  Status time(LaunchOutcome &Outcome) {
    std::vector<double> Theirs, Mine;
    double Spent = 0;
    while (Mine.size() < FewestTimings ||
           (Mine.size() < MostTimings && Spent < TimingBudgetMicroseconds)) {
      CUDA2IR_TRY_VALUE(A, run(Side::Original));
      CUDA2IR_TRY_VALUE(B, run(Side::Ours));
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
  const HelperKernels &Helpers;
  const ReplayPlan &Plan;
  const SeenLaunch &Launch;
  const ReplayOptions &Options;
  Snapshot Memory;
  CUevent Begin = nullptr, End = nullptr;
  RegionContents Before, Ours, Reference;
  std::set<CUdeviceptr> Unstable;
  double OriginalSeconds = 0;
  std::string Untried; ///< A line for the report, if there was no trial.
  bool Faulted = false;
};

} // namespace

LaunchOutcome replay(const CudaDriver &Driver, const HelperKernels &Helpers,
                     const ReplayPlan &Plan, const SeenLaunch &Launch,
                     const ReplayOptions &Options) {
  return Replayer(Driver, Helpers, Plan, Launch, Options).check();
}

} // namespace cuda2ir
