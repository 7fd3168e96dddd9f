#include "Core/Process.h"

#include "Core/DeferredStop.h"

#include <cerrno>
#include <cstring>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace cuda2ir {

Result<ProcessOutput> runProgram(std::vector<std::string> Argv,
                                 std::filesystem::path Directory) {
  auto CannotRun = [&](int Error) {
    return unavailable("cannot run '" + Argv[0] + "': " + std::strerror(Error));
  };
  std::vector<char *> Words;
  for (std::string &Word : Argv)
    Words.push_back(Word.data());
  Words.push_back(nullptr);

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
  pid_t Child;
  int Error =
      posix_spawnp(&Child, Words[0], &Actions, nullptr, Words.data(), environ);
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
  return Output;
}

} // namespace cuda2ir
