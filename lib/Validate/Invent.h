// Makes up what neither the user nor a launch in the file has given. A
// signature does not say which integer is a size, so this does not try to be
// right once: it offers several inputs, and the reference's behaviour picks.
// Each keeps integers small beside the buffers, so that most stay in bounds.

#ifndef CUDA2IR_VALIDATE_INVENT_H
#define CUDA2IR_VALIDATE_INVENT_H

#include "Kernel/KernelFacts.h"
#include "Validate/Request.h"

namespace cuda2ir {

struct InventedRequest {
  RunRequest Request;
  bool IsProbe = false; ///< As in KernelRun.
};

/// Distinct completions of Given, the likeliest first and probes last. Fails
/// with the reason if no option can express the kernel's arguments.
Result<std::vector<InventedRequest>>
inventRequests(const KernelFacts &Kernel, const RunRequest &Given,
               const std::vector<ModuleVariable> &Variables);

} // namespace cuda2ir

#endif
