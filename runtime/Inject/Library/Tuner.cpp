#include "Inject/Library/Tuner.h"

#include "Inject/Library/Race.h"
#include "Support/Files.h"

#include <algorithm>
#include <bit>
#include <unistd.h>

namespace cuda2ir {

static constexpr size_t MostGroups = 8;
/// Of each group. The first launch of a kernel is often slow.
static constexpr uint64_t TimedLaunches = 2;
/// Of each kernel, however little time they take.
static constexpr uint64_t EnoughLaunches = 256;

Tuner::Tuner(const CudaDriver &Driver, const ProgramJob &Job, TuningTask Given,
             ReplayOptions Options, uint64_t MaxBytes, unsigned Launches)
    : Driver(Driver), Job(Job), Task(std::move(Given)),
      Options(std::move(Options)), MaxBytes(MaxBytes), Launches(Launches) {
  for (KernelTask &Wanted : Task.Kernels) {
    Indices[{Wanted.Module, Wanted.Kernel}] = Kernels.size();
    KernelState &State = Kernels.emplace_back();
    State.Seen.Task = Kernels.size() - 1;
    for (std::string &Cubin : Wanted.Cubins)
      State.Modules.push_back(
          {"", std::move(Cubin), Job.Modules[Wanted.Module].Variables});
    State.IsOut.resize(State.Modules.size());
  }
}

void Tuner::finish() {
  IsFinished = true;
  (void)writeFileAtomically(Options.Folder / FinishFileName, "");
}

bool Tuner::hasSeenEnough() const {
  uint64_t Fewest = EnoughLaunches;
  double Microseconds = 0;
  for (const KernelState &State : Kernels) {
    Fewest = std::min(Fewest, State.Seen.Launches);
    Microseconds += State.Seen.microseconds();
  }
  return Fewest >= Launches &&
         (Fewest == EnoughLaunches || Microseconds > 1e6 * Task.Seconds);
}

static std::vector<uint64_t> valuesOf(const SeenLaunch &Launch,
                                      const std::vector<Probe> &Probes) {
  const CUlaunchConfig &C = Launch.Config;
  std::vector<uint64_t> Values = {C.blockDimX, C.blockDimY, C.blockDimZ,
                                  C.gridDimX,  C.gridDimY,  C.gridDimZ};
  for (const Probe &P : Probes) {
    uint64_t Bits = loadBits(
        static_cast<const char *>(Launch.Arguments[P.Parameter]) + P.Offset,
        P.Size);
    Values.push_back(P.Alignment ? Bits % P.Alignment == 0 : Bits);
  }
  return Values;
}

Tuner::Timer Tuner::survey(size_t Index, const SeenLaunch &Launch,
                           const std::function<Status()> &MakeReady) {
  const KernelTask &Wanted = Task.Kernels[Index];
  const ProgramKernel &Kernel =
      Job.Modules[Wanted.Module].Kernels[Wanted.Kernel];
  KernelState &State = Kernels[Index];
  KernelSurvey &Seen = State.Seen;
  auto Log = [this, &Seen] { appendToLog(Options.Folder, toRecord(Seen)); };
  uint64_t Number = Seen.Launches++;
  // The log is all that outlives the program, but it must not grow with it.
  bool IsNews = Seen.Launches < 64 ||
                Seen.Launches % (std::bit_floor(Seen.Launches) / 32) == 0;
  if (!State.IsReadable) {
    Status Ready = MakeReady();
    if (Ready)
      Ready = checkParameters(Driver, Launch, Launch.Original, Kernel);
    State.IsReadable = bool(Ready);
    Seen.Trouble = Ready ? "" : Ready.failure().Message;
  }
  Timer OnTimed;
  if (State.IsReadable && (Launch.Arguments || Wanted.Probes.empty())) {
    std::vector<uint64_t> Values = valuesOf(Launch, Wanted.Probes);
    Seen.Varies.resize(Values.size());
    auto Group = std::ranges::find(Seen.Groups, Values, &LaunchGroup::Values);
    size_t At = Group - Seen.Groups.begin();
    if (At == Seen.Groups.size() && At < MostGroups)
      Seen.Groups.push_back({Values, Number});
    for (size_t I = 0; I < Values.size(); ++I)
      if (Values[I] != Seen.Groups[0].Values[I])
        IsNews |= !std::exchange(Seen.Varies[I], true);
    if (At < Seen.Groups.size() && Seen.Groups[At].Count++ < TimedLaunches) {
      IsNews = true;
      OnTimed = [&Seen, At, Log](double Microseconds) {
        double &Least = Seen.Groups[At].Microseconds;
        Least = Least ? std::min(Least, Microseconds) : Microseconds;
        Log();
      };
    }
  }
  if (IsNews) {
    Log();
    if (hasSeenEnough())
      finish();
  }
  return OnTimed;
}

void Tuner::holdRace(size_t Index, ContextState &Context,
                     const SeenLaunch &Launch, RaceResult &Into) {
  const KernelTask &Wanted = Task.Kernels[Index];
  const ProgramKernel &Kernel =
      Job.Modules[Wanted.Module].Kernels[Wanted.Kernel];
  KernelState &State = Kernels[Index];
  std::vector<std::optional<ReplayPlan>> Plans(State.Modules.size());
  for (size_t I = 0; I < Plans.size(); ++I) {
    if (State.IsOut[I])
      continue;
    Result<ReplayPlan> Plan =
        planReplay(Driver, Context, State.Modules[I], Kernel, Launch, MaxBytes);
    if (Plan)
      Plans[I] = std::move(*Plan);
    else
      Into.Laps[I].Message = Plan.failure().Message;
    if (!Plans[0]) {
      Into.Trouble = Into.Laps[0].Message;
      return;
    }
  }
  ReplayOptions Own = Options;
  Own.UsesAtomics = Kernel.UsesAtomics;
  Own.OnFault = [&](const LaunchOutcome &Outcome) {
    Into.Trouble = Outcome.Message;
    appendToLog(Options.Folder, toRecord(Into));
    std::fflush(nullptr);
    ::_exit(int(ExitStatus::Error));
  };
  race(Driver, *Context.Helpers, Plans, Launch, Own, Task.Seconds, Into);
  // A variant that was not compared, or differs, can no longer be chosen.
  for (size_t I = 1; I < Plans.size() && Into.Trouble.empty(); ++I)
    State.IsOut[I] =
        !Into.Laps[I].WasCompared || Into.Laps[I].Kind == Verdict::Mismatch;
}

Tuner::Timer Tuner::onLaunch(size_t Module, size_t Kernel,
                             ContextState &Context, const SeenLaunch &Launch,
                             const std::function<Status()> &MakeReady) {
  auto Found = Indices.find({Module, Kernel});
  if (IsFinished || Found == Indices.end())
    return {};
  size_t Index = Found->second;
  if (Task.IsSurvey)
    return survey(Index, Launch, MakeReady);
  KernelState &State = Kernels[Index];
  RaceResult Held{Index, State.Seen.Launches++};
  if (!std::ranges::count(Task.Kernels[Index].Launches, Held.Launch))
    return {};
  Held.Laps.resize(State.Modules.size());
  if (Status Ready = MakeReady())
    holdRace(Index, Context, Launch, Held);
  else
    Held.Trouble = Ready.failure().Message;
  appendToLog(Options.Folder, toRecord(Held));
  ++State.Raced;
  if (std::ranges::all_of(Kernels, [&](const KernelState &Each) {
        return Each.Raced == Task.Kernels[Each.Seen.Task].Launches.size();
      }))
    finish();
  return {};
}

} // namespace cuda2ir
