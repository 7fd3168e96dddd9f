// The runs that `validate` makes of one kernel. Values come from the user
// first, then from the launches in the file (Defaults.cpp, and HostLaunch.cpp
// if that takes a choice of the host's inputs), and only if those leave a gap
// are they made up (SyntheticInput.cpp).

#pragma once

#include "Bundle/Bundle.h"
#include "Kernel/KernelFacts.h"
#include "Validate/Request.h"

#include <map>

namespace cuda2ir {

Result<std::vector<KernelRun>>
planRuns(const KernelFacts &Kernel, const RunRequest &Request,
         const std::vector<ModuleVariable> &Variables, Diagnostics &Messages);

/// The name of the parameter or variable that `NAME=VALUE` is for.
std::string_view ownerOf(std::string_view Argument);

/// Without the arguments and expectations that are for other kernels.
RunRequest narrowRequest(RunRequest Request, const KernelFacts &Kernel,
                         const std::vector<ModuleVariable> &Variables);

/// One run for each distinct launch that is fully known once the user's options
/// are added, with a note of what each took. Fails as makeKernelRun does.
Result<std::vector<KernelRun>>
makeKernelRuns(const KernelFacts &Kernel, const RunRequest &Request,
               Diagnostics &Messages,
               const std::vector<ModuleVariable> &Variables = {});

/// Whether `NAME=VALUE` is for an input of the host code, and no parameter.
bool isHostInput(const KernelFacts &Kernel, std::string_view Argument);
RunRequest withoutHostInputs(const KernelFacts &Kernel, RunRequest Request);

/// The launch with all that the user's arguments make certain, or nothing if
/// the host would not make it with them.
std::optional<LaunchSite> resolveLaunch(const KernelFacts &Kernel,
                                        LaunchSite Site,
                                        const RunRequest &Given);

/// A launch as the host code would make it, for one choice of its inputs.
struct HostLaunch {
  RunRequest Request; ///< It may still have gaps.
  OptionList FromHost;
  /// Of the buffers that the file allocates, in elements.
  std::map<std::string, uint64_t> Lengths;
  std::optional<Sides> Cluster;
  std::vector<HostLaunch> Samples; ///< As in KernelRun.
};

/// Nothing if no choice leads to the launch, or a guess would serve better.
std::optional<HostLaunch> followLaunch(const KernelFacts &Kernel,
                                       const LaunchSite &Site,
                                       const RunRequest &Given,
                                       bool KeepsSmall);

/// Makes up what the launch leaves open.
Result<RunRequest> completeLaunch(const KernelFacts &Kernel,
                                  const LaunchSite &Site,
                                  const HostLaunch &Launch,
                                  const std::vector<ModuleVariable> &Variables);

/// The length of the shortest array that Request gives, or 0.
uint64_t shortestBuffer(const std::vector<ArgumentSlot> &Slots,
                        const RunRequest &Request);

/// Those of ptxas's flags that the driver takes, with a warning for each other
/// one that may change the code.
AssemblerOptions assemblerOptionsOf(const std::vector<std::string> &Flags,
                                    Diagnostics &Messages);

/// The clusters that the kernel must or is known to be launched with.
std::optional<Sides> clusterOf(const KernelFacts &Kernel);

/// Sets, in Run and its alternatives, what no option of a run gives.
void setLaunchAttributes(KernelRun &Run, const KernelFacts &Kernel,
                         const AssemblerOptions &Assembler);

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
