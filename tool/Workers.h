// Many jobs at once. Each runs in a fresh fork of this process, so its memory
// goes when it ends, and its crash ends nothing else. Results come back in the
// order of the jobs, whichever finishes first. A job that crashes is tried once
// more without the header cache.

#pragma once

#include "Driver/Jobs.h"
#include "Report/CheckReport.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace cuda2ir {

struct JobResult {
  /// A plain translation fills in only the status and the messages.
  CheckedFile File;
  /// What passes and plug-ins printed to standard output and standard error.
  std::string Printed, PrintedErrors;
  std::string Trace; ///< For TimeTrace::add.
  /// The cause, if the worker crashed. The status is then `Bug`.
  std::optional<std::string> Crash;
};

struct WorkerOptions {
  unsigned Workers = 0; ///< 0 means one for each usable core.
  bool Traces = false;
};

/// Calls Do with the index of each job, and then Take in this process. A single
/// job is not forked.
void runInWorkers(const std::vector<Job> &Jobs, const WorkerOptions &Options,
                  llvm::function_ref<CheckedFile(size_t)> Do,
                  llvm::function_ref<void(size_t, JobResult)> Take);

} // namespace cuda2ir
