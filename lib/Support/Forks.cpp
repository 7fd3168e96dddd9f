#include "Support/Forks.h"

#include "Support/Files.h"

#include <algorithm>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <list>
#include <map>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "Support/Assert.h"

namespace cuda2ir {
namespace {

/// A pipe from a child, and what has come through it.
struct Stream {
  int Reader = -1, Writer = -1;
  std::string Text;

  Stream() = default;
  Stream(const Stream &) = delete;
  ~Stream() {
    close(Reader);
    close(Writer);
  }

  static void close(int &End) {
    if (End >= 0)
      ::close(std::exchange(End, -1));
  }

  bool open() {
    int Ends[2];
    if (::pipe(Ends) != 0)
      return false;
    // If a standard stream is closed, the pipe may have taken its descriptor.
    Reader = ::fcntl(Ends[0], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(Ends[0]);
    Writer = ::fcntl(Ends[1], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(Ends[1]);
    return Reader >= 0 && Writer >= 0;
  }

  void read() {
    char Chunk[1 << 16];
    ssize_t Count = ::read(Reader, Chunk, sizeof Chunk);
    if (Count > 0)
      Text.append(Chunk, Count);
    else if (Count == 0 || errno != EINTR)
      close(Reader);
  }
};

enum { ReplyStream, OutputStream, ErrorStream };

struct Child {
  size_t Index;
  pid_t Id = 0;
  Stream Streams[3];
};

// The first byte of a reply says how the work ended. The exit status cannot,
// since a plug-in may call exit(0).
constexpr char Returned = 'R', Died = 'D', Refused = 'U';
int ReplyPipe;

// noexcept, so that an exception cannot unwind into the parent's code.
[[noreturn]] void
becomeChild(pid_t Parent, Child &Self,
            const std::function<std::string(size_t)> &Do) noexcept {
  // Not SIGKILL, so that a DeferredStop can finish or remove its files.
  std::signal(SIGTERM, SIG_DFL);
  sigset_t None;
  sigemptyset(&None);
  ::sigprocmask(SIG_SETMASK, &None, nullptr);
  ::prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (::getppid() != Parent)
    ::_exit(1);

  // It is the parent that reports a crash.
  for (int Signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP})
    std::signal(Signal, SIG_DFL);
  rlimit NoCore = {0, 0};
  ::setrlimit(RLIMIT_CORE, &NoCore);
  ReplyPipe = Self.Streams[ReplyStream].Writer;

  ::dup2(Self.Streams[OutputStream].Writer, STDOUT_FILENO);
  ::dup2(Self.Streams[ErrorStream].Writer, STDERR_FILENO);
  bool Sent = bool(writeAll(ReplyPipe, Returned + Do(Self.Index), ""));
  // Not _exit: a plug-in may have output to flush.
  std::exit(!Sent);
}

bool start(Child &New, const std::function<std::string(size_t)> &Do) {
  if (!std::ranges::all_of(New.Streams, [](Stream &S) { return S.open(); }))
    return false;
  // Otherwise the child would print our buffered output again.
  std::fflush(nullptr);
  pid_t Parent = ::getpid();
  New.Id = ::fork();
  if (New.Id == 0)
    becomeChild(Parent, New, Do);
  if (New.Id < 0)
    return false;
  for (Stream &S : New.Streams)
    Stream::close(S.Writer);
  return true;
}

void readSome(std::list<Child> &Running) {
  std::vector<pollfd> Watched;
  for (Child &Each : Running)
    for (Stream &S : Each.Streams)
      Watched.push_back({S.Reader, POLLIN, 0});
  if (::poll(Watched.data(), Watched.size(), -1) <= 0)
    return;
  const pollfd *Next = Watched.data();
  for (Child &Each : Running)
    for (Stream &S : Each.Streams)
      if (Next++->revents)
        S.read();
}

Result<std::string> replyOf(const std::string &Reply, int How) {
  if (Reply.starts_with(Died))
    return internalError(Reply.substr(1));
  if (Reply.starts_with(Refused))
    return unavailable(Reply.substr(1));
  if (WIFSIGNALED(How))
    return WTERMSIG(How) == SIGKILL
               ? unavailable(
                     "the worker was killed, perhaps for lack of memory")
               : internalError(::strsignal(WTERMSIG(How)));
  if (WEXITSTATUS(How) != 0 || !Reply.starts_with(Returned))
    return internalError("the process ended early, with status " +
                         std::to_string(WEXITSTATUS(How)));
  return Reply.substr(1);
}

Forked reap(Child &Ended) {
  int How = 0;
  while (::waitpid(Ended.Id, &How, 0) < 0 && errno == EINTR)
    continue;
  return {replyOf(Ended.Streams[ReplyStream].Text, How),
          std::move(Ended.Streams[OutputStream].Text),
          std::move(Ended.Streams[ErrorStream].Text)};
}

[[noreturn]] void endFork(char How, const char *Cause) {
  if (::write(ReplyPipe, &How, 1) == 1)
    (void)writeAll(ReplyPipe, Cause, "");
  ::_exit(1);
}

} // namespace

void abortFork(const char *Cause) { endFork(Died, Cause); }
void refuseInFork(const char *Cause) { endFork(Refused, Cause); }

void forkEach(size_t Count, unsigned Workers,
              const std::function<std::string(size_t)> &Do,
              const std::function<void(size_t, Forked)> &Take) {
  assert(Workers > 0 && "no job could ever start");
  // If our parent made us ignore SIGCHLD, there would be no status to wait for.
  std::signal(SIGCHLD, SIG_DFL);
  std::list<Child> Running;
  std::map<size_t, Forked> Early;
  for (size_t Started = 0, Taken = 0; Taken < Count;) {
    while (Started < Count && Running.size() < Workers) {
      Child &New = Running.emplace_back();
      New.Index = Started;
      if (!start(New, Do)) {
        std::string Why = std::strerror(errno);
        Running.pop_back();
        // Processes or descriptors ran out. Try again when a child has ended.
        if (!Running.empty())
          break;
        Early.emplace(Started, Forked{unavailable(
                                   "cannot start a worker process: " + Why)});
      }
      ++Started;
    }
    if (!Running.empty())
      readSome(Running);
    Running.remove_if([&](Child &Each) {
      if (std::ranges::any_of(Each.Streams,
                              [](Stream &S) { return S.Reader >= 0; }))
        return false;
      Early.emplace(Each.Index, reap(Each));
      return true;
    });
    while (auto Next = Early.extract(Taken))
      Take(Taken++, std::move(Next.mapped()));
  }
}

} // namespace cuda2ir
