#include "Bundle/Validation.h"

#include "Bundle/Compare.h"
#include "Bundle/Inputs.h"
#include "Ptx/Effects.h"
#include "Support/Files.h"
#include "Support/InputFiles.h"

#include <algorithm>

namespace cuda2ir {

/// One synthetic input often misses a branch that a second takes.
static constexpr unsigned WantedMatches = 2;
static constexpr unsigned ReferenceRepeats = 3;

namespace {
/// Reaches the verdict for one input of a run.
class Attempt {
public:
  Attempt(const BundleModule &Unit, const KernelRun &Whole, size_t Input,
          const std::function<Execution(LaunchRequest)> &Launch)
      : Unit(Unit), Run(Whole.input(Input)), Input(Input),
        Inputs(Whole.Alternatives.size() + 1), Launch(Launch) {}

  Conclusion conclude();

private:
  Execution ours(LaunchRequest::VariantType How = LaunchRequest::Plain) const {
    return Launch({Input, true, How});
  }
  Execution
  reference(LaunchRequest::VariantType How = LaunchRequest::Plain) const {
    return Launch({Input, false, How});
  }
  Verdict compare(const Execution &A, const Execution &B) const {
    return judgeRun(Unit, Run, A, B).Kind;
  }
  void explainMismatch(const Execution &Reference, RunVerdict &Judged) const;
  void explainFault(Execution Reference, RunVerdict &Judged) const;
  std::string inventedBasis(const Execution &Ours, size_t Buffer) const;
  void checkExpected(const Execution &Ours, RunVerdict &Judged) const;

  const BundleModule &Unit;
  const KernelRun &Run;
  size_t Input, Inputs;
  const std::function<Execution(LaunchRequest)> &Launch;
};
} // namespace

static void overrule(RunVerdict &Judged, Verdict Kind, std::string Message) {
  Judged.Kind = Kind;
  Judged.Message = std::move(Message);
  Judged.Mismatches.clear();
  Judged.StrayWrites.clear();
}

static bool readsClock(std::string_view Ptx, const std::string &Symbol) {
  std::vector<ptx::Statement> Module = ptx::parse(Ptx, ptx::Syntax::Module);
  return std::ranges::any_of(functionsOf(Module), [&](const ptx::Function &F) {
    return F.Name == Symbol && effectsOf(F.Body) & ptx::ReadsClock;
  });
}

/// Unsuitable input can make a correct kernel read out of bounds, which faults
/// only sometimes. So the reference runs a few more times before we are blamed.
void Attempt::explainFault(Execution Reference, RunVerdict &Judged) const {
  for (auto How :
       {LaunchRequest::Brief, LaunchRequest::Brief, LaunchRequest::Unoptimized})
    if (ranCleanly(Reference))
      Reference = reference(How);
  if (!ranCleanly(Reference))
    overrule(Judged, Verdict::Inconclusive,
             "the input does not suit the kernel: the reference " +
                 describeExecution(Run, Reference));
}

void Attempt::explainMismatch(const Execution &Reference,
                              RunVerdict &Judged) const {
  auto BlameOrder = [&] {
    overrule(Judged, Verdict::Inconclusive,
             "the reference disagrees with itself, so the result depends on "
             "the order of threads or on memory that was never set\n" +
                 Judged.Message);
  };
  if (readsClock(Unit.ReferencePtx, Run.referenceEntry()))
    return overrule(
        Judged, Verdict::Inconclusive,
        "the kernel reads a clock, so its result may depend on its speed\n" +
            Judged.Message);
  reference(LaunchRequest::OtherSeed);
  for (unsigned I = 0; I < ReferenceRepeats; ++I)
    if (Verdict Again = compare(reference(), Reference);
        Again == Verdict::Mismatch || Again == Verdict::Fault)
      return BlameOrder();

  // Overwrite local memory, or a kernel that lost a store could read the value
  // that the reference left there.
  reference(LaunchRequest::OtherSeed);
  Execution OursUnfused = ours(LaunchRequest::Unfused);
  Execution Unfused = reference(LaunchRequest::Unfused);
  if (RunVerdict Exact = judgeRun(Unit, Run, OursUnfused, Unfused);
      Exact.Kind == Verdict::Match) {
    // Unfusing is no explanation if our kernel merely varies from run to run.
    if (compare(ours(), Reference) == Verdict::Mismatch)
      return overrule(Judged, Verdict::Match,
                      Exact.Message +
                          " once neither side fuses multiply-adds\nwith them, "
                          "rounding differs: " +
                          Judged.Message);
    Judged.Message += "\nour kernel's result varies from run to run";
  }
  if (compare(reference(LaunchRequest::Unoptimized), Unfused) ==
      Verdict::Mismatch)
    BlameOrder();
}

/// The invented options on which this buffer's result may depend. The run's
/// other input differs only in the contents of its invented buffers.
std::string Attempt::inventedBasis(const Execution &Ours, size_t Buffer) const {
  OptionList Numbers, Buffers;
  for (const auto &Setting : Run.Options)
    if (Run.IsSynthetic && !std::ranges::count(Run.FromHost, Setting))
      (Setting.second.find("=[") == std::string::npos ? Numbers : Buffers)
          .push_back(Setting);
  if (!Numbers.empty() || Buffers.empty())
    return formatOptions(Numbers);
  Execution Other = Inputs == 2 ? Launch({1 - Input, true}) : Execution();
  return ranCleanly(Other) && Buffer < Other.Buffers.size() &&
                 Other.Buffers[Buffer] == Ours.Buffers[Buffer]
             ? ""
             : formatOptions(Buffers);
}

void Attempt::checkExpected(const Execution &Ours, RunVerdict &Judged) const {
  if (!ranCleanly(Ours) || Ours.Buffers.size() != Run.Buffers.size())
    return;
  for (size_t I = 0; I < Run.Buffers.size(); ++I) {
    const BufferSpec &Buffer = Run.Buffers[I];
    if (Buffer.Expected.empty())
      continue;
    BufferComparison Found =
        compareInRun(Run, Buffer, Ours.Buffers[I], Buffer.Expected);
    if (!Found.Mismatch) {
      Judged.Message += "\n'" + Buffer.Name + "' is as expected";
      continue;
    }
    if (std::string Basis = inventedBasis(Ours, I); !Basis.empty()) {
      if (Judged.Kind == Verdict::Match)
        overrule(Judged, Verdict::Inconclusive,
                 "'" + Buffer.Name +
                     "' is not as expected, but that may rest "
                     "on what was invented: " +
                     Basis + "\n" +
                     describeMismatch(*Found.Mismatch, "--expect"));
      continue;
    }
    Judged.Kind = Verdict::Mismatch;
    Judged.Message =
        describeMismatch(*Found.Mismatch, "--expect") + "\n" + Judged.Message;
    Judged.Mismatches.push_back(*Found.Mismatch);
  }
}

Conclusion Attempt::conclude() {
  // Ours goes first. Local memory outlasts a launch, so after the reference a
  // kernel that lost a store could read the right value anyway.
  auto How = Run.IsSynthetic ? LaunchRequest::Brief : LaunchRequest::Plain;
  Execution Ours = ours(How), Reference = reference(How);
  if (Run.IsSynthetic && Ours.Outcome == Execution::TimedOut &&
      ranCleanly(Reference))
    Ours = ours();
  RunVerdict Judged = judgeRun(Unit, Run, Ours, Reference);
  if (Run.IsSynthetic && Judged.Kind == Verdict::Fault &&
      Ours.Outcome != Execution::NotLoaded)
    explainFault(Reference, Judged);
  if (Judged.Kind == Verdict::Mismatch)
    explainMismatch(Reference, Judged);
  checkExpected(Ours, Judged);
  if (Run.IsSynthetic)
    Judged.Options = formatOptions(Run.Options);
  return {std::move(Judged), Input, std::move(Ours)};
}

static double secondsSince(std::chrono::steady_clock::time_point Began) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - Began)
      .count();
}

Conclusion validateRun(const BundleModule &Unit, const KernelRun &Run,
                       const std::function<Execution(LaunchRequest)> &Launch,
                       double TimeoutSeconds) {
  if (!Run.SkipReason.empty())
    return {judgeSkippedRun(Unit, Run)};
  Conclusion Best;
  unsigned Matches = 0, Tried = 0;
  double HungSeconds = 0;
  std::function<Execution(LaunchRequest)> Timed = [&](LaunchRequest Request) {
    auto Began = std::chrono::steady_clock::now();
    Execution Seen = Launch(Request);
    if (Seen.Outcome == Execution::TimedOut)
      HungSeconds += secondsSince(Began);
    return Seen;
  };
  for (size_t I = 0;
       I <= Run.Alternatives.size() && HungSeconds < TimeoutSeconds; ++I) {
    // Probes run only after a match; other inputs, until enough have matched.
    if (Run.input(I).IsProbe ? !Matches : Matches >= WantedMatches)
      continue;
    ++Tried;
    Conclusion Next = Attempt(Unit, Run, I, Timed).conclude();
    Verdict Kind = Next.Judged.Kind;
    if (isFailure(Kind))
      return Next;
    if ((Kind == Verdict::Match && ++Matches == 1) || I == 0)
      Best = std::move(Next);
  }
  if (!Matches && Tried > 1)
    Best.Judged.Message +=
        "\n" + std::to_string(Tried - 1) + " other inputs showed no more";
  return Best;
}

double RunSettings::secondsLeft() const {
  return BudgetSeconds - secondsSince(Began);
}

double RunSettings::secondsFor(LaunchRequest Request) const {
  // Synthetic input is small, so a kernel that takes longer is likely stuck.
  constexpr double BriefSeconds = 2;
  double Seconds = std::min(TimeoutSeconds, std::max(secondsLeft(), 1e-3));
  return Request.Variant == LaunchRequest::Brief
             ? std::min(Seconds, BriefSeconds)
             : Seconds;
}

Status checkRunnable(const Bundle &Job, const RunSettings &Settings) {
  if (!(Settings.TimeoutSeconds > 0))
    return usageError("the time limit must be more than 0 seconds");
  return checkBundle(Job);
}

static Status saveBuffers(const KernelRun &Run, const Execution &Ours,
                          const std::filesystem::path &Folder) {
  std::vector<std::filesystem::path> Paths;
  for (size_t I = 0; I < Ours.Buffers.size(); ++I) {
    std::string Name = Run.Buffers[I].Name + ".npy";
    std::ranges::replace(Name, '/', '_');
    CUDA2IR_TRY(refuseOverwriting(Paths.emplace_back(Folder / Name)));
  }
  for (size_t I = 0; I < Paths.size(); ++I) {
    std::error_code Ignored; // Writing says why.
    std::filesystem::create_directories(Folder, Ignored);
    CUDA2IR_TRY(writeFileAtomically(
        Paths[I], formatNpy(Run.Buffers[I].Element, Ours.Buffers[I])));
  }
  return success();
}

/// Both sides may share a bug and so agree, but the kernel is at fault all the
/// same.
static void blameFindings(RunVerdict &Judged) {
  auto Errors =
      std::ranges::count(Judged.Findings, Severity::Error, &Diagnostic::Level);
  if (!Errors || isFailure(Judged.Kind))
    return;
  Judged.Kind = Verdict::Fault;
  Judged.Message = "the checks found " + std::to_string(Errors) +
                   (Errors == 1 ? " error\n" : " errors\n") + Judged.Message;
}

Result<ValidationReport>
validateAllRuns(const Bundle &Job, const RunSettings &Settings,
                ValidationReport Report,
                const std::function<Conclusion(size_t, size_t)> &Conclude) {
  size_t Total = 0;
  for (const BundleModule &Unit : Job.Modules)
    Total += Unit.Runs.size();
  for (size_t U = 0; U < Job.Modules.size(); ++U)
    for (size_t R = 0; R < Job.Modules[U].Runs.size(); ++R) {
      const KernelRun &Run = Job.Modules[U].Runs[R];
      if (Settings.OnRun)
        Settings.OnRun(Report.Verdicts.size(), Total, Run.Kernel);
      Conclusion Found = Settings.secondsLeft() > 0
                             ? Conclude(U, R)
                             : Conclusion{judgeSkippedRun(Job.Modules[U], Run)};
      RunVerdict &Judged =
          Report.Verdicts.emplace_back(std::move(Found.Judged));
      // A launch that the budget cut short looks like a hang.
      if (Settings.secondsLeft() <= 0) {
        overrule(Judged, Verdict::Inconclusive, "the time budget ran out");
        Report.IsOutOfTime = true;
      }
      Judged.LaunchIsKnown = Run.LaunchIsKnown;
      if (Settings.Review)
        Settings.Review(Judged);
      blameFindings(Judged);
      if (Settings.OnVerdict)
        Settings.OnVerdict(Report);
      if (Settings.SaveFolder.empty())
        continue;
      std::filesystem::path Folder = Settings.SaveFolder;
      if (Total > 1)
        Folder /= std::to_string(Report.Verdicts.size());
      CUDA2IR_TRY(saveBuffers(Run.input(Found.Input), Found.Ours, Folder));
    }
  return Report;
}

} // namespace cuda2ir
