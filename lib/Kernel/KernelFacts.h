// All that is known of one kernel: what its IR does, what it demands of a
// launch, what ptxas gave it, and how the host launches it. `inspect` shows
// this and `check` judges it.

#pragma once

#include "Kernel/LaunchSite.h"
#include "Kernel/Signature.h"

#include <set>

namespace cuda2ir {

/// From ptxas. Memory is in bytes.
struct KernelResources {
  uint64_t Registers = 0;
  uint64_t Shared = 0; ///< Static.
  uint64_t Constant = 0;
  uint64_t Local = 0; ///< The stack, with the frames of callees.
  uint64_t SpillStores = 0, SpillLoads = 0;
};

struct KernelFacts {
  KernelSignature Signature;

  // Of the kernel and everything that it calls.
  std::set<std::string> Builtins; ///< `threadIdx.x`, `warpSize`...
  std::set<std::string> Barriers; ///< `__syncthreads`, `__syncwarp`...
  bool UsesStaticShared = false, UsesDynamicShared = false;
  /// Whether every run accesses dynamic shared memory, whatever the arguments.
  bool NeedsDynamicShared = false;
  /// Whether it may visit more than one element for each thread on this axis.
  std::array<bool, 3> MayStride = {};

  std::optional<uint64_t> MaxThreads; ///< From `__launch_bounds__`.
  std::optional<Sides> RequiredBlock;
  std::optional<Sides> Cluster;
  bool NeedsCluster = false; ///< Its shape, if not Cluster, is the launch's.
  bool GridCountsClusters = false; ///< As with `__block_size__`.

  std::vector<LaunchSite> Launches;
  HostUse Host;
  std::optional<KernelResources> Resources; ///< Unset until it is assembled.
};

/// The value of an attribute such as `nvvm.reqntid`.
std::optional<Sides> sidesAttribute(const llvm::Function &F, const char *Name);

/// For each kernel of the module, in order.
std::vector<KernelFacts> gatherFacts(const llvm::Module &M);

} // namespace cuda2ir
