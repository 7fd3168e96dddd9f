// Translates the sources of `validate --program` and `tune --program` into the
// job for the injected library.

#pragma once

#include "Driver/RunSupport.h"

#include <deque>

namespace cuda2ir {

/// Where a module of the job came from, kept for tuning.
struct ProgramSource {
  Job Work;
  Translation Code; ///< Its PTX has been emitted.
};

struct ProgramSources {
  std::string GpuName, GpuArchitecture;
  std::deque<ProgramSource> Modules;
};

Result<ProgramJob> makeProgramJob(const ValidateRequest &Request,
                                  CompileOptions Options, Diagnostics &Messages,
                                  FailedFiles &Failed,
                                  ProgramSources *ForTuning = nullptr);

} // namespace cuda2ir
