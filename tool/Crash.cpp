#include "Command.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ErrorHandling.h"

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <unistd.h>

namespace cuda2ir {

static std::string Report;
/// Not a string, which a crash could find half changed.
static char Subject[4096];

[[noreturn]] static void die(const char *Cause) {
  for (const char *Part : {"cuda2ir: internal error: ", Cause,
                           static_cast<const char *>(Subject), Report.c_str()})
    if (::write(STDERR_FILENO, Part, std::strlen(Part)) < 0)
      break;
  ::_exit(int(ExitStatus::Bug));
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
}

void reportCrashes(int Argc, char **Argv) {
  Report = "\nThis is a bug in cuda2ir. To reproduce it:\n  " +
           formatCommand({Argv + 1, Argv + Argc}) + "\n";

  // The handler needs a stack of its own when ours has overflowed.
  static char Spare[1 << 16];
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
  llvm::install_fatal_error_handler(
      [](void *, const char *Reason, bool) { die(Reason); });
  llvm::install_bad_alloc_error_handler(
      [](void *, const char *, bool) { die("out of memory"); });
  llvm::install_out_of_memory_new_handler();
}

} // namespace cuda2ir
