
#include "Crash.h"
#include "Driver/FatalErrors.h"
#include "Driver/Installation.h"
#include "Support/Files.h"
#include "Support/InputFiles.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ErrorHandling.h"

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace cuda2ir {

static std::string Report;
/// Not a string, which a crash could find half changed.
static char Subject[4096];

// What it takes to start again, made ready while the heap is still sound.
static char **Arguments;
static std::vector<char *> EnvironmentWithoutCache;
static sigset_t InitialSignalMask;
static unsigned UsesBeforeSubject = 0;

/// Replaces standard input by a file that holds the text already read from it.
static bool rewindStandardInput() {
  // It is empty if another reader took it, as for `--options-file /dev/stdin`.
  const Result<std::string> &Text = readStandardInput();
  if (!Text || Text->empty())
    return false;
  int Copy = ::memfd_create("stdin", MFD_CLOEXEC);
  bool Done = Copy >= 0 && writeAll(Copy, *Text, "") &&
              ::dup2(Copy, STDIN_FILENO) == STDIN_FILENO;
  ::close(Copy);
  return Done;
}

bool rewindInputs() {
  for (const std::string &Path : notedInputs())
    if (struct stat Info; ::stat(Path.c_str(), &Info) == 0 &&
                          !S_ISREG(Info.st_mode) && !S_ISDIR(Info.st_mode) &&
                          !(Path == "/dev/stdin" && rewindStandardInput()))
      return false;
  return true;
}

/// If the work on the current subject used the header cache, replaces this
/// process by one that does not. Only `validate` prints results before all
/// files are translated, so only its results can appear twice.
static void retryWithoutCache() {
  if (cacheUses() == std::exchange(UsesBeforeSubject, cacheUses()))
    return;
  ::sigprocmask(SIG_SETMASK, &InitialSignalMask, nullptr);
  if (rewindInputs())
    ::execve("/proc/self/exe", Arguments, EnvironmentWithoutCache.data());
}

[[noreturn]] static void end(ExitStatus Status, const char *Heading,
                             const char *Cause, const char *Advice) {
  retryWithoutCache();
  for (const char *Part :
       {Heading, Cause, static_cast<const char *>(Subject), Advice})
    if (::write(STDERR_FILENO, Part, std::strlen(Part)) < 0)
      break;
  ::_exit(int(Status));
}

[[noreturn]] static void die(const char *Cause) {
  end(ExitStatus::Bug, "cuda2ir: internal error: ", Cause, Report.c_str());
}

[[noreturn]] static void refuse(const char *Cause) {
  end(ExitStatus::Inconclusive, "cuda2ir: error: ", Cause, "\n");
}

std::string formatCommand(const std::vector<std::string> &Words) {
  auto Quote = [](llvm::StringRef Word) {
    if (!Word.empty() && llvm::all_of(Word, [](char C) {
          return llvm::isAlnum(C) || std::strchr("_-+=.,:/@%", C);
        }))
      return Word.str();
    return "'" + llvm::join(llvm::split(Word, '\''), "'\\''") + "'";
  };
  std::string Line = Quote(program_invocation_name);
  for (const std::string &Word : Words)
    Line += " " + Quote(Word);
  return Line;
}

void blameCrashesOn(const std::string &What) {
  std::snprintf(Subject, sizeof Subject, ", while working on '%s'",
                What.c_str());
  UsesBeforeSubject = cacheUses();
}

void reportCrashes(int Argc, char **Argv) {
  Report = "\nThis is a bug in cuda2ir. To reproduce it:\n  " +
           formatCommand({Argv + 1, Argv + Argc}) + "\n";

  Arguments = Argv;
  // Of two settings of one variable, the first counts.
  EnvironmentWithoutCache = {NoCacheSetting};
  for (char **Setting = environ; *Setting; ++Setting)
    EnvironmentWithoutCache.push_back(*Setting);
  EnvironmentWithoutCache.push_back(nullptr);
  ::sigprocmask(SIG_SETMASK, nullptr, &InitialSignalMask);

  // The handler needs a stack of its own when ours has overflowed. It may
  // call readFile, whose buffer alone takes 64 KiB.
  static char Spare[1 << 20];
  stack_t Stack = {Spare, 0, sizeof Spare};
  ::sigaltstack(&Stack, nullptr);
  struct sigaction Handler = {};
  Handler.sa_handler = [](int Signal) { die(::strsignal(Signal)); };
  Handler.sa_flags = SA_ONSTACK;
  for (int Signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP})
    ::sigaction(Signal, &Handler, nullptr);
  // A write that fails is reported where it happens.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  handleFatalErrors(die, refuse);
  llvm::install_out_of_memory_new_handler();
}

} // namespace cuda2ir
