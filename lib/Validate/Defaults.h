// Fills in what the user left out from the launches that the host code makes:
// the geometry, the dynamic shared memory and constant arguments. The user's
// own options always win, and a value that is not certain is never taken.

#ifndef CUDA2IR_VALIDATE_DEFAULTS_H
#define CUDA2IR_VALIDATE_DEFAULTS_H

#include "Kernel/KernelFacts.h"
#include "Validate/Request.h"

namespace cuda2ir {

/// One run for each distinct launch that is fully known once the user's options
/// are added, with a note of what each took. Fails as makeKernelRun does.
Result<std::vector<KernelRun>>
makeKernelRuns(const KernelFacts &Kernel, const RunRequest &Request,
               Diagnostics &Messages,
               const std::vector<ModuleVariable> &Variables = {});

} // namespace cuda2ir

#endif
