// From source files to a job for `validate --program`. nvcc is not run: the
// reference is the code in the user's program.

#ifndef CUDA2IR_DRIVER_PROGRAM_H
#define CUDA2IR_DRIVER_PROGRAM_H

#include "Driver/Validate.h"
#include "Inject/Job.h"

namespace cuda2ir {

/// Of Request.Run, only the tolerances count.
Result<ProgramJob> makeProgramJob(const ValidateRequest &Request,
                                  CompileOptions Options, Diagnostics &Messages,
                                  const Progress &OnJob, FailedFiles &Failed);

} // namespace cuda2ir

#endif
