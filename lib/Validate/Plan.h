// The runs that `validate` makes of one kernel. Values come from the user
// first, then from the launches in the file (Defaults.h), and only if those
// leave a gap are they made up (SyntheticInput.h).

#ifndef CUDA2IR_VALIDATE_PLAN_H
#define CUDA2IR_VALIDATE_PLAN_H

#include "Validate/Defaults.h"

namespace cuda2ir {

Result<std::vector<KernelRun>>
planRuns(const KernelFacts &Kernel, const RunRequest &Request,
         const std::vector<ModuleVariable> &Variables, Diagnostics &Messages);

/// The name of the parameter or variable that `NAME=VALUE` is for.
std::string_view ownerOf(std::string_view Argument);

/// Without the arguments and expectations that are for other kernels.
RunRequest narrowRequest(RunRequest Request, const KernelSignature &Kernel,
                         const std::vector<ModuleVariable> &Variables);

} // namespace cuda2ir

#endif
