#include "Core/Process.h"

#include "Core/DeferredStop.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace cuda2ir {

Result<ProcessOutput> runProgram(std::vector<std::string> Argv,
                                 std::filesystem::path Directory,
                                 std::vector<std::string> Settings) {
  auto CannotRun = [&](int Error) {
    return unavailable("cannot run '" + Argv[0] + "': " + std::strerror(Error));
  };
  std::vector<char *> Words;
  for (std::string &Word : Argv)
    Words.push_back(Word.data());
  Words.push_back(nullptr);
  std::vector<char *> Environment;
  for (char **Entry = environ; *Entry; ++Entry)
    if (std::ranges::none_of(Settings, [&](const std::string &Setting) {
          return Setting.compare(0, Setting.find('=') + 1, *Entry,
                                 std::strcspn(*Entry, "=") + 1) == 0;
        }))
      Environment.push_back(*Entry);
  for (std::string &Setting : Settings)
    Environment.push_back(Setting.data());
  Environment.push_back(nullptr);

  int Pipe[2];
  if (::pipe2(Pipe, O_CLOEXEC) != 0)
    return CannotRun(errno);
  posix_spawn_file_actions_t Actions;
  posix_spawn_file_actions_init(&Actions);
  posix_spawn_file_actions_addopen(&Actions, 0, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&Actions, Pipe[1], 1);
  posix_spawn_file_actions_adddup2(&Actions, Pipe[1], 2);
  if (!Directory.empty())
    posix_spawn_file_actions_addchdir_np(&Actions, Directory.c_str());
  // In a group of its own, so that what it starts can be stopped with it. It
  // may not check its writes, so it must not ignore their signals as we do.
  posix_spawnattr_t Attributes;
  posix_spawnattr_init(&Attributes);
  sigset_t Signals;
  sigemptyset(&Signals);
  sigaddset(&Signals, SIGPIPE);
  sigaddset(&Signals, SIGXFSZ);
  posix_spawnattr_setsigdefault(&Attributes, &Signals);
  posix_spawnattr_setflags(&Attributes,
                           POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);
  DeferredStop UntilItHasEnded;
  pid_t Child;
  int Error = posix_spawnp(&Child, Words[0], &Actions, &Attributes,
                           Words.data(), Environment.data());
  posix_spawnattr_destroy(&Attributes);
  posix_spawn_file_actions_destroy(&Actions);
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
  Output.ExitCode = WIFSIGNALED(WaitStatus) ? 128 + WTERMSIG(WaitStatus)
                                            : WEXITSTATUS(WaitStatus);
  if (WIFSIGNALED(WaitStatus))
    Output.Text +=
        "\n" + std::filesystem::path(Argv[0]).filename().string() +
        " was ended by a signal: " + ::strsignal(WTERMSIG(WaitStatus));
  return Output;
}

} // namespace cuda2ir
