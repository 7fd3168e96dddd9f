// `tune --program`: watches a program's launches, races variants of its kernels
// on them, and writes the winners to a profile.

#pragma once

#include "Driver/Run.h"
#include "Report/ProgramTuningReport.h"

namespace cuda2ir {

struct ProgramTuningRequest {
  ProgramOptions Program;
  std::string Profile;
  double BudgetSeconds = 120;
  unsigned Workers = 0; ///< 0 means one for each core.
  /// Called as each step begins.
  std::function<void(const std::string &)> OnStep;
};

/// Of Request.Run, only the tolerances count. Request.Settings.OnRun is called
/// as files and variants are compiled.
Result<RunOutcome<ProgramTuningReport>>
tuneProgram(const ValidateRequest &Request, const ProgramTuningRequest &Tuning,
            const CompileOptions &Options);

} // namespace cuda2ir
