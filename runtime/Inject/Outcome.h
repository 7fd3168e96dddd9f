// What the injected library learns must outlive a program that crashes or is
// stopped. So it appends one line to a log for each launch, and the process
// that started the program folds the lines into one verdict for each kernel.

#ifndef CUDA2IR_INJECT_OUTCOME_H
#define CUDA2IR_INJECT_OUTCOME_H

#include "Bundle/Verdict.h"
#include "Inject/Job.h"

namespace cuda2ir {

/// How the library is told its job.
constexpr const char *FolderVariable = "CUDA2IR_PROGRAM_FOLDER";
constexpr const char *LimitsVariable = "CUDA2IR_PROGRAM_LIMITS";
constexpr const char *LogFileName = "launches.jsonl";
/// Exists once the library has started, and holds the reason if it gave up.
constexpr const char *StartFileName = "started";

struct LaunchOutcome {
  Verdict Kind = Verdict::Inconclusive;
  std::string Message;
  std::vector<BufferMismatch> Mismatches;
  double OurMicroseconds = 0, ReferenceMicroseconds = 0; ///< 0 if not timed.
  size_t Module = 0, Kernel = 0;
};

/// One line of the log, with its newline.
std::string formatOutcome(const LaunchOutcome &Outcome);

struct KernelTimes {
  /// Sums over the launches that were timed.
  double OurMicroseconds = 0, ReferenceMicroseconds = 0;
};

struct ProgramReport {
  ValidationReport Validation;
  std::vector<KernelTimes> Times; ///< One for each verdict.
  int ExitCode = 0;               ///< 128 plus the signal, if one ended it.
  bool Stopped = false;           ///< By `--stop-after`.
};

/// A kernel gets the worst verdict of its launches, not counting inconclusive
/// ones if there are others. Lines that were cut short are ignored.
ProgramReport summarizeLog(const ProgramJob &Job, const std::string &Log);

/// In `text`, `json`, `sarif` or `junit`.
std::string formatProgramReport(const ProgramReport &Report,
                                const std::string &Format);

} // namespace cuda2ir

#endif
