// The runs that `validate` makes of one kernel. Values come from the user
// first, then from the launches in the file (Defaults.cpp), and only if those
// leave a gap are they made up (SyntheticInput.cpp).

#pragma once

#include "Bundle/Bundle.h"
#include "Kernel/KernelFacts.h"
#include "Validate/Request.h"

namespace cuda2ir {

Result<std::vector<KernelRun>>
planRuns(const KernelFacts &Kernel, const RunRequest &Request,
         const std::vector<ModuleVariable> &Variables, Diagnostics &Messages);

/// The name of the parameter or variable that `NAME=VALUE` is for.
std::string_view ownerOf(std::string_view Argument);

/// Without the arguments and expectations that are for other kernels.
RunRequest narrowRequest(RunRequest Request, const KernelSignature &Kernel,
                         const std::vector<ModuleVariable> &Variables);

/// One run for each distinct launch that is fully known once the user's options
/// are added, with a note of what each took. Fails as makeKernelRun does.
Result<std::vector<KernelRun>>
makeKernelRuns(const KernelFacts &Kernel, const RunRequest &Request,
               Diagnostics &Messages,
               const std::vector<ModuleVariable> &Variables = {});

struct SyntheticRequest {
  RunRequest Request;
  bool IsProbe = false; ///< As in KernelRun.
};

/// Distinct completions of Given, the likeliest first and probes last. Fails
/// with the reason if no option can express the kernel's arguments.
Result<std::vector<SyntheticRequest>>
synthesizeRequests(const KernelFacts &Kernel, const RunRequest &Given,
                   const std::vector<ModuleVariable> &Variables);

struct TrialRules {
  uint64_t MaxThreads = 0;
  bool VariesY = false; ///< Otherwise only x varies; z never does.
  Dim3 Cluster;         ///< Each grid is a multiple of it.
};

/// By rising threads, and then rising x. The given launch is among them.
std::vector<Geometry> planTrials(const Geometry &Given,
                                 const TrialRules &Rules);

} // namespace cuda2ir
