#include "Driver/FatalErrors.h"

#include "Backend/Backend.h"
#include "Support/Files.h"
#include "Support/Forks.h"

#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"

#include <sys/resource.h>
#include <unistd.h>

using namespace llvm;

namespace cuda2ir {

void handleFatalErrors(void (*Die)(const char *Cause),
                       void (*Refuse)(const char *Cause)) {
  static decltype(Die) OnFatalError, OnNoMemory;
  OnFatalError = Die;
  OnNoMemory = Refuse;
  remove_fatal_error_handler();
  install_fatal_error_handler(
      [](void *, const char *Cause, bool) { OnFatalError(Cause); });
  remove_bad_alloc_error_handler();
  install_bad_alloc_error_handler(
      [](void *, const char *, bool) { OnNoMemory("out of memory"); });
}

static void lowerLimit(decltype(RLIMIT_AS) Resource, rlim_t Most) {
  rlimit Limit;
  if (::getrlimit(Resource, &Limit) != 0)
    return;
  Limit.rlim_cur = std::min(Limit.rlim_cur, Most);
  ::setrlimit(Resource, &Limit);
}

/// The limits are far above what a valid file of this size needs.
static void limitResources(size_t FileBytes) {
  if (Result<std::string> Pages = readFile("/proc/self/statm"))
    lowerLimit(RLIMIT_AS, std::stoull(*Pages) * ::getpagesize() + (256 << 20) +
                              200 * FileBytes);
  lowerLimit(RLIMIT_CPU, 10 + FileBytes / 100'000);
}

Status checkIrIsSafeToRead(const std::string &Name,
                           const std::string &Contents) {
  auto Read = [&](size_t) {
    handleFatalErrors(abortFork, abortFork);
    limitResources(Contents.size());
    LLVMContext Context;
    Diagnostics Ignored;
    // The verifier lets some damage through that printing then trips over.
    if (auto Made = readModule(Name, Contents, Context, Ignored))
      (*Made)->print(nulls(), nullptr);
    return std::string();
  };
  Status Checked = success();
  forkEach(1, 1, Read, [&](size_t, Forked Ended) {
    if (Ended.Reply || Ended.Reply.failure().Status != ExitStatus::Bug)
      return;
    StringRef Said = StringRef(Ended.PrintedErrors).take_front(1000).trim();
    Checked = inputError(
        "'" + Name + "' is damaged or not valid IR, and LLVM cannot read it: " +
        Ended.Reply.failure().Message + (Said.empty() ? "" : "\n") +
        Said.str());
  });
  return Checked;
}

} // namespace cuda2ir
