#include "Gpu/Worker.h"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace cuda2ir {

using Clock = std::chrono::steady_clock;

Channel::~Channel() { ::close(Socket); }

void Channel::setTimeLimit(double Seconds) {
  // Capped at some decades, which the clock can still count.
  Deadline = Clock::now() +
             std::chrono::microseconds(int64_t(std::min(Seconds, 1e9) * 1e6));
}

void Channel::write(const char *Bytes, size_t Size) {
  while (Size && State == Open) {
    ssize_t Count = ::send(Socket, Bytes, Size, MSG_NOSIGNAL);
    if (Count >= 0) {
      Bytes += Count;
      Size -= Count;
    } else if (errno != EINTR) {
      State = Closed;
    }
  }
}

void Channel::read(char *Bytes, size_t Size) {
  char *Begin = Bytes;
  while (Size && State == Open) {
    int Wait = -1;
    if (Deadline) {
      auto Left = std::chrono::ceil<std::chrono::milliseconds>(*Deadline -
                                                               Clock::now());
      Wait = std::clamp<int64_t>(Left.count(), 0, 60'000);
    }
    pollfd Watched = {Socket, POLLIN, 0};
    int Ready = ::poll(&Watched, 1, Wait);
    if (Ready == 0) {
      State = Wait == 0 ? TimedOut : Open;
      continue;
    }
    ssize_t Count = Ready < 0 ? -1 : ::read(Socket, Bytes, Size);
    if (Count > 0) {
      Bytes += Count;
      Size -= Count;
    } else if (Count == 0 || errno != EINTR) {
      State = Closed;
    }
  }
  // Half of a length must not be taken for a length.
  if (Size)
    std::fill(Begin, Bytes, 0);
}

// noexcept, so that an exception cannot unwind into the parent's code.
[[noreturn]] static void
becomeWorker(pid_t Parent, int Socket,
             const std::function<void(Channel &)> &Serve) noexcept {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != Parent)
    ::_exit(1);
  // The parent's handlers would clean up the parent's files and report its
  // crash.
  for (int Signal : {SIGABRT, SIGBUS, SIGFPE, SIGHUP, SIGILL, SIGINT, SIGQUIT,
                     SIGSEGV, SIGTERM})
    std::signal(Signal, SIG_DFL);
  // If standard output was closed, the socket may have taken its number.
  Channel Line(::fcntl(Socket, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  ::dup2(::open("/dev/null", O_WRONLY), STDOUT_FILENO);
  Serve(Line);
  ::_exit(0);
}

static Failure cannotStart(int Error) {
  return unavailable(std::string("cannot start a worker process: ") +
                     std::strerror(Error));
}

Result<std::unique_ptr<Worker>>
Worker::start(const std::function<void(Channel &)> &Serve) {
  int Ends[2];
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, Ends) != 0)
    return cannotStart(errno);
  pid_t Parent = ::getpid(), Child = ::fork();
  if (Child == 0) {
    ::close(Ends[0]);
    becomeWorker(Parent, Ends[1], Serve);
  }
  int Error = errno;
  ::close(Ends[1]);
  if (Child > 0)
    return std::make_unique<Worker>(Child, Ends[0]);
  ::close(Ends[0]);
  return cannotStart(Error);
}

std::string Worker::stop() {
  if (Child == 0)
    return "no status";
  ::kill(Child, SIGKILL);
  int How = 0;
  while (::waitpid(Child, &How, 0) < 0 && errno == EINTR)
    continue;
  Child = 0;
  return WIFSIGNALED(How) ? "signal " + std::to_string(WTERMSIG(How))
                          : "status " + std::to_string(WEXITSTATUS(How));
}

} // namespace cuda2ir
