#include "Inject/Start.h"

#include "Gpu/Runner.h"
#include "Inject/GpuTurn.h"
#include "Inject/Trial.h"
#include "Support/DeferredStop.h"
#include "Support/Files.h"
#include "Support/Process.h"

#include <chrono>
#include <cmath>
#include <csignal>
#include <fcntl.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace fs = std::filesystem;

namespace cuda2ir {

Result<std::vector<std::string>> splitCommand(const std::string &Command) {
  std::vector<std::string> Words;
  bool InWord = false;
  char Quote = 0;
  for (size_t I = 0; I < Command.size(); ++I) {
    char Letter = Command[I];
    if (!Quote && std::isspace(static_cast<unsigned char>(Letter))) {
      InWord = false;
      continue;
    }
    if (!Quote && std::strchr("|&;<>", Letter))
      return usageError(std::string("--program starts no shell; quote '") +
                        Letter + "', or write \"sh -c '...'\"");
    if (!std::exchange(InWord, true))
      Words.emplace_back();
    if (Quote ? Letter == Quote : Letter == '\'' || Letter == '"')
      Quote = Quote ? '\0' : Letter;
    else if (Letter == '\\' && Quote != '\'' && I + 1 < Command.size() &&
             (!Quote || std::strchr("\"\\$`", Command[I + 1])))
      Words.back() += Command[++I];
    else
      Words.back() += Letter;
  }
  if (Quote)
    return usageError("a quote in --program is not closed");
  if (Words.empty())
    return usageError("--program needs a command");
  return Words;
}

static Result<fs::path> findLibrary() {
  constexpr const char *Name = "libcuda2ir-inject.so";
  std::error_code Ignored;
  fs::path Here = executableFolder();
  for (const fs::path &Folder : {Here, Here.parent_path() / "lib"})
    if (fs::exists(Folder / Name, Ignored))
      return Folder / Name;
  return unavailable(std::string("--program needs ") + Name + " in '" +
                     Here.string() +
                     "' or in '../lib' from there; it is built where the "
                     "toolkit has CUPTI's headers");
}

static Result<pid_t> spawn(const std::vector<std::string> &Words,
                           std::vector<std::string> Settings,
                           const ProgramOptions &Options) {
  pid_t Child = 0;
  if (int Error =
          startProcess(Child, {.Argv = Words,
                               .Settings = std::move(Settings),
                               .KeepsInput = true,
                               .Output = Options.DivertOutput ? STDERR_FILENO
                                                              : STDOUT_FILENO,
                               .HasOwnGroup = Options.StopAfterSeconds > 0}))
    return inputError("cannot start '" + Words[0] +
                      "': " + std::generic_category().message(Error));
  return Child;
}

static volatile std::sig_atomic_t Interruption = 0;

/// An interrupt ends the program and not us, so what was checked until then is
/// still reported.
static InjectedRun await(pid_t Child, const fs::path &Folder,
                         const ProgramOptions &Options, double SecondsOfLog) {
  constexpr double GraceSeconds = 2;
  auto Note = [](int Signal) { Interruption = Signal; };
  auto OnInterrupt = std::signal(SIGINT, Note);
  auto OnTerminate = std::signal(SIGTERM, Note);
  auto Last = std::chrono::steady_clock::now();
  double StopAfter = Options.StopAfterSeconds;
  pid_t Target = StopAfter > 0 ? -Child : Child;
  double Deadline = StopAfter > 0 ? StopAfter : HUGE_VAL;
  InjectedRun Run;
  int State = 0;
  while (::waitpid(Child, &State, WNOHANG) == 0) {
    std::error_code Missing;
    auto Before = std::exchange(Last, std::chrono::steady_clock::now());
    (fs::exists(Folder / WaitFileName, Missing) && !Run.Stopped
         ? Run.WaitedSeconds
         : Run.Seconds) += std::chrono::duration<double>(Last - Before).count();
    if (DeferredStop::isPending())
      ::kill(Target, SIGKILL);
    if (int Signal = Interruption) {
      Interruption = 0;
      Run.WasInterrupted = true;
      ::kill(Target, Signal);
    }
    if (SecondsOfLog && !fs::is_empty(Folder / LogFileName, Missing))
      Deadline = std::min(Deadline, Run.Seconds + SecondsOfLog);
    if (Run.Seconds > Deadline ||
        (Options.StopWhenDone && !Run.Stopped &&
         fs::exists(Folder / FinishFileName, Missing))) {
      ::kill(Target, std::exchange(Run.Stopped, true) ? SIGKILL : SIGTERM);
      Deadline = Run.Seconds + GraceSeconds;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  std::signal(SIGINT, OnInterrupt);
  std::signal(SIGTERM, OnTerminate);
  Run.ExitCode = exitCodeOf(State);
  return Run;
}

/// The program may change its folder, so it gets the lock's whole path.
static Result<std::string> gpuLockSetting() {
  std::string Setting = std::string(GpuTurn::Variable) + "=";
  if (!GpuTurn::isNeeded())
    return Setting;
  std::error_code Ignored;
  std::string Path = fs::absolute(std::getenv(GpuTurn::Variable), Ignored);
  int File = ::open(Path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (File < 0)
    return inputError("cannot open " + Setting + Path + ": " +
                      std::generic_category().message(errno));
  ::close(File);
  return Setting + Path;
}

Result<InjectedRun> runInjected(const ProgramJob &Job,
                                const ProgramOptions &Options,
                                const std::string &Task, double SecondsOfLog) {
  CUDA2IR_TRY_VALUE(Words, splitCommand(Options.Command));
  if (std::getenv("CUDA_INJECTION64_PATH"))
    return unavailable("another tool has set CUDA_INJECTION64_PATH");
  CUDA2IR_TRY_VALUE(GpuLock, gpuLockSetting());
  CUDA2IR_TRY_VALUE(Library, findLibrary());
  DeferredStop UntilScratchIsGone;
  CUDA2IR_TRY_VALUE(Scratch, TemporaryFolder::create());
  fs::path Folder = fs::absolute(Scratch.path());
  CUDA2IR_TRY(writeProgramJob(Job, Folder));
  CUDA2IR_TRY(writeFileAtomically(Folder / LogFileName, ""));
  // If the server fails to start, each kernel's verdict says so.
  Result<std::unique_ptr<Worker>> Trials =
      Task.empty() ? serveTrials(Job, Folder) : std::unique_ptr<Worker>();
  if (!Task.empty())
    CUDA2IR_TRY(writeFileAtomically(Folder / TaskFileName, Task));
  CUDA2IR_TRY_VALUE(
      Child, spawn(Words,
                   {"CUDA_INJECTION64_PATH=" + Library.string(), GpuLock,
                    FolderVariable + ("=" + Folder.string()),
                    LimitsVariable + ("=" + std::to_string(Options.Launches)) +
                        " " + std::to_string(Options.MemoryLimitMiB) + " " +
                        std::to_string(Options.TimeoutSeconds)},
                   Options));
  InjectedRun Run = await(Child, Folder, Options, SecondsOfLog);

  Result<std::string> Started = readFile(Folder / StartFileName);
  if (!Started)
    return unavailable(
        "the program " +
        (Run.Stopped ? "was stopped"
                     : "ended with status " + std::to_string(Run.ExitCode)) +
        " before it used CUDA");
  if (Started->starts_with(GaveUp))
    return unavailable(Started->substr(1));
  CUDA2IR_TRY_VALUE(Log, readFile(Folder / LogFileName));
  Run.Log = std::move(Log);
  return Run;
}

Result<ProgramReport> validateInProgram(const ProgramJob &Job,
                                        const ProgramOptions &Options) {
  CUDA2IR_TRY(splitCommand(Options.Command));
  CUDA2IR_TRY_VALUE(Gpu, queryGpu());
  CUDA2IR_TRY_VALUE(Run, runInjected(Job, Options));
  ProgramReport Report = summarizeLog(Job, Run.Log);
  Report.Validation.DeviceKind = "gpu";
  Report.Validation.DeviceName = Gpu.Name;
  Report.Validation.Architecture = Gpu.Architecture;
  Report.ExitCode = Run.ExitCode;
  Report.Stopped = Run.Stopped;
  return Report;
}

} // namespace cuda2ir
