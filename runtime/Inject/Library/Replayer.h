// Runs the sides of one launch, each on the same saved memory, and compares
// what they leave there.

#pragma once

#include "Inject/Library/Replay.h"

#include <set>

namespace cuda2ir {

class Replayer {
public:
  /// Plan says what memory there is. Any plan for this launch will do.
  Replayer(const CudaDriver &Driver, const HelperKernels &Helpers,
           const ReplayPlan &Plan, const SeenLaunch &Launch,
           const ReplayOptions &Options)
      : Memory(Driver, Helpers), Driver(Driver), Helpers(Helpers), Plan(Plan),
        Launch(Launch), Options(Options) {}
  ~Replayer();

  /// Saves the memory. The caller restores it in the end.
  Status prepare();
  /// Runs a plan's kernel, or else the original, and gives its microseconds.
  Result<double> run(const ReplayPlan *Ours);
  /// Runs the original twice, and keeps its result.
  Status takeReference();
  /// Compares the result of the last run with that.
  Result<LaunchOutcome> compare();

  /// If the original is slow, our kernel gets more time than the limit.
  double timeLimit() const;
  /// Whether our kernel has destroyed the context. The process must then end
  /// before this is destroyed, which could wait for a kernel that hangs.
  bool hasFaulted() const { return Faulted; }

  Snapshot Memory;

private:
  Status awaitOurs();
  Status rerunOriginal();
  LaunchOutcome judge(const RegionContents &Ours) const;

  const CudaDriver &Driver;
  const HelperKernels &Helpers;
  const ReplayPlan &Plan;
  const SeenLaunch &Launch;
  const ReplayOptions &Options;
  CUevent Begin = nullptr, End = nullptr;
  RegionContents Before, Reference;
  std::set<CUdeviceptr> Unstable;
  double OriginalSeconds = 0;
  bool Faulted = false, HasRerun = false;
};

} // namespace cuda2ir
