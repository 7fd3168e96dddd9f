// Makes up the arguments that neither the user nor a launch in the file gives.
// A signature does not say which integer is a size, so this offers several
// inputs, and validation keeps those on which the reference runs cleanly.
// Integers are small compared with the buffers, so most accesses stay in
// bounds.

#ifndef CUDA2IR_VALIDATE_SYNTHETICINPUT_H
#define CUDA2IR_VALIDATE_SYNTHETICINPUT_H

#include "Kernel/KernelFacts.h"
#include "Validate/Request.h"

namespace cuda2ir {

struct SyntheticRequest {
  RunRequest Request;
  bool IsProbe = false; ///< As in KernelRun.
};

/// Distinct completions of Given, the likeliest first and probes last. Fails
/// with the reason if no option can express the kernel's arguments.
Result<std::vector<SyntheticRequest>>
synthesizeRequests(const KernelFacts &Kernel, const RunRequest &Given,
                   const std::vector<ModuleVariable> &Variables);

} // namespace cuda2ir

#endif
