// What `tune --program` reports: a table of each kernel's gain, or as JSON,
// every variant that was tried.

#pragma once

#include "Tune/Results.h"

namespace cuda2ir {

/// Format is `text` or `json`.
std::string formatProgramTuning(const ProgramTuningReport &Report,
                                const std::string &Format);

} // namespace cuda2ir
