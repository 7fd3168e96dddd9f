#include "Driver/TuneProgram.h"

#include "Driver/ApplyProfile.h"
#include "Driver/BuildVariants.h"
#include "Report/Chart.h"
#include "Support/Files.h"
#include "Support/InputFiles.h"
#include "Tune/Profile.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Threading.h"

#include <chrono>

using namespace llvm;
namespace fs = std::filesystem;

namespace cuda2ir {
namespace {

using Clock = std::chrono::steady_clock;

// Shares of the time budget.
constexpr double SurveyShare = 0.15, SurveyGpuShare = 0.01, RaceGpuShare = 0.05;
/// With many kernels, all variants of the hottest few are built first.
constexpr size_t KernelsAtOnce = 8;
/// A round is run again after a variant has ended the program with a fault.
constexpr unsigned MostAttempts = 4;

struct Subject {
  KernelTask Task; ///< Without cubins.
  TunedKernel Tuned;
  KernelSurvey Seen;
  KernelTraits Traits;
  std::map<size_t, std::string> Cubins; ///< By trial.
  std::vector<size_t> Entrants;         ///< The trials that are yet to race.
};

Result<Profile> readIfPresent(const std::string &Path) {
  return sys::fs::exists(Path) ? readProfile(Path) : Profile();
}

class ProgramTuner {
public:
  ProgramTuner(const ValidateRequest &Request,
               const ProgramTuningRequest &Tuning, Clock::time_point Start,
               ProgramJob &Job, const ProgramSources &Sources)
      : Request(Request), Tuning(Tuning), Start(Start), Job(Job),
        Sources(Sources) {}

  Result<ProgramTuningReport> run();

private:
  /// Waiting for another process's turn on the GPU costs none of the budget.
  double secondsLeft() const {
    return Tuning.BudgetSeconds + Waited -
           std::chrono::duration<double>(Clock::now() - Start).count();
  }
  Result<InjectedRun> runProgram(const TuningTask &Task, double Seconds);
  Status survey();
  Status assemblePlain();
  void buildRound(unsigned Round);
  Result<bool> holdRaces();
  Status writeProfile() const;

  const ValidateRequest &Request;
  const ProgramTuningRequest &Tuning;
  Clock::time_point Start;
  ProgramJob &Job;
  const ProgramSources &Sources;
  std::vector<Subject> Subjects; ///< The hottest first, after the survey.
  double Waited = 0;
  double LastRunSeconds = 0; ///< What the next run is expected to take.
  bool RanOutOfTime = false, WasInterrupted = false;
};

Result<InjectedRun> ProgramTuner::runProgram(const TuningTask &Task,
                                             double Seconds) {
  ProgramOptions Options = Tuning.Program;
  Options.TimeoutSeconds = Request.Settings.TimeoutSeconds;
  Options.DivertOutput = Options.StopWhenDone = true;
  bool IsOurLimit =
      !Options.StopAfterSeconds || Seconds < Options.StopAfterSeconds;
  if (IsOurLimit)
    Options.StopAfterSeconds = Seconds;
  CUDA2IR_TRY_VALUE(
      Ran, runInjected(Job, Options, toRecord(Task),
                       Task.IsSurvey ? SurveyShare * Tuning.BudgetSeconds : 0));
  Waited += Ran.WaitedSeconds;
  LastRunSeconds = Ran.Seconds;
  RanOutOfTime |= IsOurLimit && Ran.Seconds > Seconds;
  WasInterrupted |= Ran.WasInterrupted;
  return Ran;
}

Status ProgramTuner::survey() {
  TuningTask Task{true, SurveyGpuShare * Tuning.BudgetSeconds};
  std::vector<Subject> Skipped;
  for (auto [M, Unit] : enumerate(Job.Modules))
    for (auto [K, Kernel] : enumerate(Unit.Kernels)) {
      Subject New{{M, K}, {Unit.Source, Kernel.Name, Kernel.Symbol}};
      New.Tuned.Trouble = Kernel.SkipReason;
      for (const ArgumentPart &Part :
           usedPartsOf(Sources.Modules[M], Kernel.Symbol))
        New.Task.Probes.push_back(
            {Part.Parameter, Part.Offset, Part.Size,
             Part.Kind == ArgumentPart::Pointer ? LaunchCase::Alignment : 0});
      if (Kernel.SkipReason.empty())
        Task.Kernels.push_back(New.Task);
      (Kernel.SkipReason.empty() ? Subjects : Skipped).push_back(New);
    }
  if (!Subjects.empty()) {
    Tuning.OnStep("watching the program's launches");
    CUDA2IR_TRY_VALUE(Ran, runProgram(Task, std::max(secondsLeft() / 2, 1.0)));
    for (KernelSurvey &Seen : fromRecords<KernelSurvey>(Ran.Log)) {
      Subject &Kernel = Subjects[Seen.Task];
      Kernel.Tuned.Launches = Seen.Launches;
      Kernel.Tuned.Trouble = Seen.Groups.empty() ? Seen.Trouble : OutOfTime;
      Kernel.Seen = std::move(Seen);
    }
  }
  std::ranges::sort(Subjects, {}, [](const Subject &Kernel) {
    return std::tuple(-Kernel.Seen.microseconds(), Kernel.Task.Module,
                      Kernel.Task.Kernel);
  });
  append_range(Subjects, Skipped);
  return success();
}

Status ProgramTuner::assemblePlain() {
  std::map<size_t, Result<Assembly>> Modules;
  for (Subject &Kernel : Subjects) {
    if (Kernel.Seen.Groups.empty())
      continue;
    size_t M = Kernel.Task.Module;
    if (!Modules.contains(M))
      Modules.emplace(M, assembleToRun(Job.Modules[M].Ptx, Sources.Modules[M],
                                       Sources.GpuArchitecture));
    Result<Assembly> &Made = Modules.at(M);
    if (!Made) {
      if (Made.failure().Status == ExitStatus::Inconclusive)
        return Made.failure();
      Kernel.Tuned.Trouble = Made.failure().Message;
      continue;
    }
    const KernelResources &Plain = Made->Resources[Kernel.Tuned.Symbol];
    Kernel.Traits = traitsOf(Sources.Modules[M], Kernel.Tuned.Symbol, Plain);
    Kernel.Task.Launches = chooseLaunches(Kernel.Seen, Tuning.Program.Launches);
    Kernel.Tuned.Trials.push_back({.Outcome = VariantTrial::NotRun,
                                   .Registers = Plain.Registers,
                                   .SpillBytes = Plain.SpillStores});
    Kernel.Cubins[0] = Made->Cubin;
  }
  // From here on the library loads only cubins.
  for (ProgramModule &Unit : Job.Modules)
    Unit.Ptx.clear();
  return success();
}

/// Enters an earlier trial's cubin in this round, with no times yet.
void enterAgain(Subject &Kernel, size_t Earlier, unsigned Round) {
  std::vector<VariantTrial> &Trials = Kernel.Tuned.Trials;
  const VariantTrial Old = Trials[Earlier];
  Kernel.Entrants.push_back(Trials.size());
  Kernel.Cubins[Trials.size()] = Kernel.Cubins[Earlier];
  Trials.push_back({Old.How, Round, VariantTrial::NotRun, "", Old.Registers,
                    Old.SpillBytes});
}

void enter(Subject &Kernel, const Variant &How, BuiltVariant Built,
           unsigned Round) {
  const std::string &Symbol = Kernel.Tuned.Symbol;
  size_t Index = Kernel.Tuned.Trials.size();
  VariantTrial &Trial = Kernel.Tuned.Trials.emplace_back(
      VariantTrial{How, Round, VariantTrial::NotBuilt, Built.Trouble,
                   Built.Resources.Registers, Built.Resources.SpillStores});
  if (Built.Cubin.empty())
    return;
  Trial.How.Registers = Built.RegisterCap;
  Trial.Outcome = VariantTrial::Duplicate;
  for (const std::string &Other : make_second_range(Kernel.Cubins))
    if (machineCodeOf(Other, Symbol) == machineCodeOf(Built.Cubin, Symbol))
      return;
  Trial.Outcome = VariantTrial::NotRun;
  Kernel.Cubins[Index] = std::move(Built.Cubin);
  Kernel.Entrants.push_back(Index);
}

void ProgramTuner::buildRound(unsigned Round) {
  // By batch, then by promise, then by kernel.
  std::map<std::array<size_t, 3>, VariantOrder> Queue;
  for (auto [Rank, Kernel] : enumerate(Subjects)) {
    Kernel.Entrants.clear();
    if (Kernel.Cubins.empty() || (Round > 1 && !Kernel.Tuned.Winner))
      continue;
    std::vector<Variant> Wanted;
    if (Round == 1) {
      Kernel.Entrants = {0};
      Wanted = firstRound(Kernel.Traits, Kernel.Seen);
    } else {
      Wanted = secondRound(Kernel.Traits, Kernel.Seen, Kernel.Tuned);
      enterAgain(Kernel, 0, Round);
      enterAgain(Kernel, *Kernel.Tuned.Winner, Round);
    }
    for (auto [Place, How] : enumerate(Wanted))
      Queue.insert({{Rank / KernelsAtOnce, Place, Rank},
                    {&Sources.Modules[Kernel.Task.Module], Kernel.Tuned.Symbol,
                     &Kernel.Traits, How}});
  }
  if (Queue.empty())
    return;
  std::vector<VariantOrder> Orders;
  append_range(Orders, make_second_range(Queue));
  Tuning.OnStep("round " + std::to_string(Round) + ": building " +
                counted(Orders.size(), "variant"));
  std::vector<BuiltVariant> Built = buildVariants(
      Orders, Sources.GpuArchitecture,
      Tuning.Workers ? Tuning.Workers
                     : hardware_concurrency().compute_thread_count(),
      std::max((secondsLeft() - LastRunSeconds) / 2, 1.0), [&](size_t Done) {
        Request.Settings.OnRun(Done, Orders.size(),
                               Done < Orders.size() ? "variants" : "");
      });
  for (auto [Entry, Made] : zip(Queue, Built)) {
    RanOutOfTime |= Made.Trouble == OutOfTime;
    enter(Subjects[Entry.first[2]], Entry.second.How, std::move(Made), Round);
  }
}

/// Gives whether a fault ended the program, so that some are yet to race.
Result<bool> ProgramTuner::holdRaces() {
  TuningTask Task;
  std::vector<Subject *> Racing;
  size_t Races = 0, Variants = 0;
  for (Subject &Kernel : Subjects) {
    if (Kernel.Entrants.empty())
      continue;
    Racing.push_back(&Kernel);
    Task.Kernels.push_back(Kernel.Task);
    for (size_t Trial : Kernel.Entrants)
      Task.Kernels.back().Cubins.push_back(Kernel.Cubins[Trial]);
    Races += Kernel.Task.Launches.size();
    Variants += Kernel.Entrants.size() - 1;
  }
  if (Racing.empty())
    return false;
  Task.Seconds = RaceGpuShare * Tuning.BudgetSeconds / Races;
  Tuning.OnStep("timing " + counted(Variants, "variant") + " of " +
                counted(Racing.size(), "kernel"));
  CUDA2IR_TRY_VALUE(
      Ran, runProgram(Task, std::max(secondsLeft(), LastRunSeconds + 1)));
  std::vector<std::vector<RaceResult>> Results(Racing.size());
  std::optional<std::pair<size_t, size_t>> Fault;
  for (RaceResult &Race : fromRecords<RaceResult>(Ran.Log)) {
    for (auto [Entrant, Own] : enumerate(Race.Laps))
      if (Own.Kind == Verdict::Fault)
        Fault = {Race.Task, Entrant};
    Results[Race.Task].push_back(std::move(Race));
  }
  for (auto [Index, Kernel] : enumerate(Racing)) {
    bool IsCulprit = Fault && Fault->first == Index;
    if (IsCulprit && Fault->second) {
      auto Entrant = Kernel->Entrants.begin() + Fault->second;
      Kernel->Tuned.Trials[*Entrant].Outcome = VariantTrial::Fault;
      Kernel->Tuned.Trials[*Entrant].Reason = Results[Index].back().Trouble;
      Kernel->Entrants.erase(Entrant);
    } else if (!Fault || IsCulprit ||
               Results[Index].size() >= Kernel->Task.Launches.size()) {
      scoreRaces(Results[Index], Kernel->Entrants, Kernel->Tuned);
      Kernel->Entrants.clear();
    }
  }
  return Fault.has_value();
}

/// Entries of other kernels and architectures stay.
Status ProgramTuner::writeProfile() const {
  CUDA2IR_TRY_VALUE(Entries, readIfPresent(Tuning.Profile));
  for (const Subject &Kernel : Subjects) {
    const TunedKernel &Tuned = Kernel.Tuned;
    if (!Tuned.Plain)
      continue;
    const Translation &Code = Sources.Modules[Kernel.Task.Module].Code;
    std::string Arch = Code.target().Arch.name();
    erase_if(Entries, [&](const ProfileEntry &Old) {
      return Old.Symbol == Tuned.Symbol && Old.Architecture == Arch;
    });
    if (Tuned.Winner)
      Entries.push_back(
          {Tuned.Name, Tuned.Symbol,
           hashOfKernel(*Code.unoptimized().getFunction(Tuned.Symbol)), Arch,
           Sources.GpuName, Tuned.Trials[*Tuned.Winner].How});
  }
  return writeFileAtomically(Tuning.Profile, formatProfile(Entries));
}

Result<ProgramTuningReport> ProgramTuner::run() {
  CUDA2IR_TRY(survey());
  CUDA2IR_TRY(assemblePlain());
  for (unsigned Round = 1; Round <= 2 && !WasInterrupted; ++Round) {
    if (Round > 1 && secondsLeft() < 1.5 * LastRunSeconds + 1) {
      RanOutOfTime = true;
      break;
    }
    buildRound(Round);
    for (unsigned Attempt = 1;; ++Attempt) {
      CUDA2IR_TRY_VALUE(Again, holdRaces());
      if (!Again || Attempt == MostAttempts || WasInterrupted ||
          secondsLeft() <= 0)
        break;
    }
  }
  CUDA2IR_TRY(writeProfile());
  ProgramTuningReport Report{Sources.GpuName,
                             Sources.GpuArchitecture,
                             Tuning.Profile,
                             {},
                             RanOutOfTime};
  for (Subject &Kernel : Subjects)
    Report.Kernels.push_back(std::move(Kernel.Tuned));
  return Report;
}

} // namespace

Result<RunOutcome<ProgramTuningReport>>
tuneProgram(const ValidateRequest &Request, const ProgramTuningRequest &Tuning,
            const CompileOptions &Options) {
  Clock::time_point Start = Clock::now();
  CUDA2IR_TRY(splitCommand(Tuning.Program.Command));
  // Say now what would lose the result in the end.
  CUDA2IR_TRY(readIfPresent(Tuning.Profile));
  if (fs::path Folder = fs::path(Tuning.Profile).parent_path();
      !Folder.empty() && !sys::fs::is_directory(Folder.string()))
    return inputError("cannot write the profile: there is no folder '" +
                      Folder.string() + "'");
  Diagnostics Messages;
  FailedFiles Failed(/*IsTolerant=*/false);
  ProgramSources Sources;
  Result<ProgramJob> Made =
      makeProgramJob(Request, Options, Messages, Failed, &Sources);
  Request.OnTranslated(Messages);
  CUDA2IR_TRY(Made);
  CUDA2IR_TRY(refuseOverwriting(Tuning.Profile));
  CUDA2IR_TRY_VALUE(Report,
                    ProgramTuner(Request, Tuning, Start, *Made, Sources).run());
  bool Timed = any_of(Report.Kernels, [](const TunedKernel &Kernel) {
    return Kernel.Plain.has_value();
  });
  return RunOutcome<ProgramTuningReport>{std::move(Report),
                                         Timed ? ExitStatus::Success
                                               : ExitStatus::Inconclusive};
}

} // namespace cuda2ir
