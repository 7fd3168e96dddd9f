// Checks one launch just before the program makes it. Planning only looks, and
// refuses what could not be undone. Replaying then runs the original several
// times and our kernel once, each on the same memory at the same addresses,
// times both, and puts the memory back for the program's own launch. Our
// kernel runs here only after a trial in another process (see Trial.h).

#pragma once

#include "Inject/Evidence.h"
#include "Inject/Library/Snapshot.h"
#include "Inject/Trial.h"

#include <functional>

namespace cuda2ir {

/// What we know of one of the program's contexts.
struct ContextState {
  RegionMap Allocations;
  std::optional<HelperKernels> Helpers;
  std::map<const ProgramModule *, Result<CUmodule>> Modules;
};

struct SeenLaunch {
  CUfunction Function = nullptr; ///< Or a CUkernel, as the driver allows.
  CUfunction Original = nullptr; ///< Function, loaded in the current context.
  CUlaunchConfig Config = {};    ///< Without its stream and attributes.
  std::vector<CUlaunchAttribute> Attributes;
  void **Arguments = nullptr;
};

struct ReplayPlan {
  struct Variable {
    CUdeviceptr Original, Ours;
    uint64_t Size;
  };
  /// Lacks what only the replay knows: the memory and the time limit.
  TrialRequest Trial;
  CUfunction Ours = nullptr;
  RegionMap Regions;
  std::map<CUdeviceptr, TypedAddress> Types;
  std::vector<Variable> Variables; ///< Our module has its own of each.
};

/// Whether the launch's arguments can be read as Kernel's, and fit Function.
Status checkParameters(const CudaDriver &Driver, const SeenLaunch &Launch,
                       CUfunction Function, const ProgramKernel &Kernel);

/// If this fails, the launch is inconclusive, with the message as the reason.
Result<ReplayPlan> planReplay(const CudaDriver &Driver, ContextState &Context,
                              const ProgramModule &Unit,
                              const ProgramKernel &Kernel,
                              const SeenLaunch &Launch, uint64_t MaxBytes);

struct ReplayOptions {
  Tolerances Tolerance;
  double TimeoutSeconds = 0;
  bool UsesAtomics = false;
  std::filesystem::path Folder; ///< Where the trials' server listens.
  /// Called if our kernel passed its trial and then destroyed the program's
  /// context anyway. It must end the process.
  std::function<void(const LaunchOutcome &)> OnFault;
};

LaunchOutcome replay(const CudaDriver &Driver, const HelperKernels &Helpers,
                     const ReplayPlan &Plan, const SeenLaunch &Launch,
                     const ReplayOptions &Options);

} // namespace cuda2ir
