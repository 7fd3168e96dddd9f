// What the injected library learns must outlive a program that crashes or is
// stopped. So it appends one line to a log for each launch, and the process
// that started the program folds the lines into one verdict for each kernel.

#pragma once

#include "Inject/Job.h"
#include "Report/ValidationReport.h"

namespace cuda2ir {

/// The environment variables that give the library its job.
constexpr const char *FolderVariable = "CUDA2IR_PROGRAM_FOLDER";
constexpr const char *LimitsVariable = "CUDA2IR_PROGRAM_LIMITS";
constexpr const char *LogFileName = "launches.jsonl";
/// The library writes this as it is loaded: Watching, or else GaveUp and why.
constexpr const char *StartFileName = "started";
constexpr char Watching = '+', GaveUp = '-';
/// If this is there, the library tunes. It and the log then hold the records of
/// Tune/Task.h.
constexpr const char *TaskFileName = "task";
/// The library writes this when it needs no more launches.
constexpr const char *FinishFileName = "finished";
/// This is there while the library waits for its turn on the GPU.
constexpr const char *WaitFileName = "waiting";

struct LaunchOutcome {
  Verdict Kind = Verdict::Inconclusive;
  std::string Message;
  std::vector<BufferMismatch> Mismatches;
  double OurMicroseconds = 0, ReferenceMicroseconds = 0; ///< 0 if not timed.
  size_t Module = 0, Kernel = 0;
};

/// One line of the log, with its newline.
std::string formatOutcome(const LaunchOutcome &Outcome);

void appendToLog(const std::filesystem::path &Folder, std::string_view Bytes);

/// A kernel gets the worst verdict of its launches, not counting inconclusive
/// ones if there are others. Lines that were cut short are ignored.
ProgramReport summarizeLog(const ProgramJob &Job, const std::string &Log);

} // namespace cuda2ir
