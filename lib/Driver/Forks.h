// Runs a function many times, each in a process of its own. No such process
// outlives this one.

#ifndef CUDA2IR_DRIVER_FORKS_H
#define CUDA2IR_DRIVER_FORKS_H

#include "Support/Result.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace cuda2ir {

struct Forked {
  /// What the function returned. A crash is an internal error with its cause.
  Result<std::string> Reply;
  std::string Printed, PrintedErrors;
};

/// Runs Do(0) to Do(Count - 1), at most Workers at a time, and calls Take for
/// each in that order. This process must have no other thread.
void forkEach(size_t Count, unsigned Workers,
              llvm::function_ref<std::string(size_t)> Do,
              llvm::function_ref<void(size_t, Forked)> Take);

} // namespace cuda2ir

#endif
