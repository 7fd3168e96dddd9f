// Starts the user's program with our library injected, waits for it, and reads
// what the library logged. The program keeps our standard streams.

#pragma once

#include "Inject/Outcome.h"

namespace cuda2ir {

struct ProgramOptions {
  std::string Command;
  unsigned Launches = 3;
  double StopAfterSeconds = 0; ///< 0 lets it run to its end.
  unsigned MemoryLimitMiB = 8192;
  double TimeoutSeconds = 10;
  /// Sends its standard output to standard error, to keep a report parsable.
  bool DivertOutput = false;
  bool StopWhenDone = false; ///< Once the library needs no more launches.
};

/// Splits at white space, with a shell's quotes and backslashes. Nothing is
/// expanded, and what only a shell could do is refused.
Result<std::vector<std::string>> splitCommand(const std::string &Command);

struct InjectedRun {
  std::string Log;
  int ExitCode = 0;
  bool Stopped = false, WasInterrupted = false;
  /// Seconds and the time limits leave out the waits for a turn on the GPU.
  double Seconds = 0, WaitedSeconds = 0;
};

/// Runs the program once. With a Task the library tunes. SecondsOfLog, if
/// set, stops the program that long after the log's first record.
Result<InjectedRun> runInjected(const ProgramJob &Job,
                                const ProgramOptions &Options,
                                const std::string &Task = "",
                                double SecondsOfLog = 0);

Result<ProgramReport> validateInProgram(const ProgramJob &Job,
                                        const ProgramOptions &Options);

} // namespace cuda2ir
