// Runs a function in forked copies of this process, so that a crash in it ends
// nothing else. No fork outlives its parent.

#pragma once

#include "Support/Result.h"

#include <functional>

namespace cuda2ir {

struct Forked {
  /// What the function returned. A crash is an internal error with its cause.
  Result<std::string> Reply;
  std::string Printed, PrintedErrors;
};

/// Runs Do(0) to Do(Count - 1), at most Workers at a time, and calls Take for
/// each in that order. This process must have no other thread.
void forkEach(size_t Count, unsigned Workers,
              const std::function<std::string(size_t)> &Do,
              const std::function<void(size_t, Forked)> &Take);

/// Inside Do: ends the fork as a crash with this cause. It allocates nothing.
[[noreturn]] void abortFork(const char *Cause);
/// The same for trouble that is the machine's, such as a lack of memory.
[[noreturn]] void refuseInFork(const char *Cause);

} // namespace cuda2ir
