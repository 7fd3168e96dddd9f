#include "Support/Process.h"

#include "Support/DeferredStop.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fcntl.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace cuda2ir {

static std::vector<char *> pointersTo(std::vector<std::string> &Strings) {
  std::vector<char *> Pointers;
  Pointers.reserve(Strings.size() + 1);
  for (std::string &String : Strings)
    Pointers.push_back(String.data());
  Pointers.push_back(nullptr);
  return Pointers;
}

int startProcess(pid_t &Child, ProcessOptions How) {
  std::vector<std::string> Environment = How.Settings;
  for (char **Entry = environ; *Entry; ++Entry)
    if (std::ranges::none_of(How.Settings, [&](const std::string &Setting) {
          return Setting.compare(0, Setting.find('=') + 1, *Entry,
                                 std::strcspn(*Entry, "=") + 1) == 0;
        }))
      Environment.emplace_back(*Entry);

  posix_spawn_file_actions_t Actions;
  posix_spawn_file_actions_init(&Actions);
  if (!How.KeepsInput)
    posix_spawn_file_actions_addopen(&Actions, 0, "/dev/null", O_RDONLY, 0);
  for (auto [From, To] : {std::pair(How.Output, 1), {How.Errors, 2}})
    if (From != To)
      posix_spawn_file_actions_adddup2(&Actions, From, To);
  if (!How.Directory.empty())
    posix_spawn_file_actions_addchdir_np(&Actions, How.Directory.c_str());
  // We ignore these signals and check each write. The child may rely on them.
  posix_spawnattr_t Attributes;
  posix_spawnattr_init(&Attributes);
  sigset_t Signals;
  sigemptyset(&Signals);
  sigaddset(&Signals, SIGPIPE);
  sigaddset(&Signals, SIGXFSZ);
  posix_spawnattr_setsigdefault(&Attributes, &Signals);
  posix_spawnattr_setflags(
      &Attributes, short(POSIX_SPAWN_SETSIGDEF |
                         (How.HasOwnGroup ? POSIX_SPAWN_SETPGROUP : 0)));
  int Error =
      posix_spawnp(&Child, How.Argv[0].c_str(), &Actions, &Attributes,
                   pointersTo(How.Argv).data(), pointersTo(Environment).data());
  posix_spawnattr_destroy(&Attributes);
  posix_spawn_file_actions_destroy(&Actions);
  return Error;
}

int exitCodeOf(int WaitStatus) {
  return WIFSIGNALED(WaitStatus) ? 128 + WTERMSIG(WaitStatus)
                                 : WEXITSTATUS(WaitStatus);
}

Result<int> runInForeground(ProcessOptions How) {
  std::string Name = How.Argv[0];
  How.KeepsInput = true;
  DeferredStop UntilItHasEnded;
  pid_t Child = 0;
  if (int Error = startProcess(Child, std::move(How)))
    return unavailable("cannot run '" + Name + "': " + std::strerror(Error));
  // Its children become ours when it dies, so that we can wait for them too.
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  DeferredStop::forwardTo(Child);
  int WaitStatus = 0;
  while (::waitpid(Child, &WaitStatus, 0) < 0 && errno == EINTR)
    ;
  DeferredStop::forwardTo(0);
  while (DeferredStop::isPending() && ::wait(nullptr) > 0)
    ;
  return exitCodeOf(WaitStatus);
}

Result<ProcessOutput> runProcess(std::vector<std::string> Argv,
                                 std::filesystem::path Directory,
                                 std::vector<std::string> Settings) {
  auto CannotRun = [&](int Error) {
    return unavailable("cannot run '" + Argv[0] + "': " + std::strerror(Error));
  };
  int Pipe[2];
  if (::pipe2(Pipe, O_CLOEXEC) != 0)
    return CannotRun(errno);
  DeferredStop UntilItHasEnded;
  pid_t Child = 0;
  int Error = startProcess(Child, {.Argv = Argv,
                                   .Settings = std::move(Settings),
                                   .Directory = std::move(Directory),
                                   .Output = Pipe[1],
                                   .Errors = Pipe[1],
                                   .HasOwnGroup = true});
  ::close(Pipe[1]);
  DeferredStop::watch(Error ? 0 : Child);

  ProcessOutput Output;
  char Chunk[4096];
  for (ssize_t Count; (Count = ::read(Pipe[0], Chunk, sizeof Chunk)) != 0;) {
    if (Count > 0)
      Output.Text.append(Chunk, Count);
    else if (errno != EINTR)
      break;
  }
  ::close(Pipe[0]);
  DeferredStop::watch(0);
  if (Error)
    return CannotRun(Error);

  int WaitStatus = 0;
  while (::waitpid(Child, &WaitStatus, 0) < 0)
    if (errno != EINTR)
      return CannotRun(errno);
  Output.ExitCode = exitCodeOf(WaitStatus);
  if (WIFSIGNALED(WaitStatus))
    Output.Text +=
        "\n" + std::filesystem::path(Argv[0]).filename().string() +
        " was ended by a signal: " + ::strsignal(WTERMSIG(WaitStatus));
  return Output;
}

} // namespace cuda2ir
