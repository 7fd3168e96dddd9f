// `--time-trace`: the scopes of LLVM's profiler, in Chrome's trace format.

#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"

#include <cstdint>
#include <string>

namespace cuda2ir {

/// Runs Work under the profiler, and returns the trace of that one job.
std::string traceTime(const std::string &Input, const std::string &Arch,
                      llvm::function_ref<void()> Work);

/// The traces of several jobs on one time line, each shown as a process.
class TimeTrace {
public:
  /// Takes what traceTime returned. A job that crashed has nothing to add.
  void add(const std::string &Trace);
  std::string json() const;

private:
  std::string Events;
  int64_t Beginning = 0;
  unsigned Jobs = 0;
};

} // namespace cuda2ir
