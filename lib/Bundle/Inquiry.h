// Which launches it takes to reach a verdict. Judge.h weighs one pair of them;
// this decides when to ask for more. Invented input is tried in turn until some
// suits the kernel, and a mismatch stands only when the reference agrees with
// itself and rounding does not explain it. It knows no device.

#ifndef CUDA2IR_BUNDLE_INQUIRY_H
#define CUDA2IR_BUNDLE_INQUIRY_H

#include "Bundle/Judge.h"

#include <functional>

namespace cuda2ir {

struct LaunchOrder {
  size_t Input = 0; ///< For KernelRun::input.
  bool IsOurs = true;
  enum VariantType {
    Plain,
    Brief,       ///< With a short time limit, as invented input may never end.
    OtherSeed,   ///< Leaves other values behind in local memory.
    Unfused,     ///< See Unfuse.h.
    Unoptimized, ///< Unfused too. Its threads meet in another order.
  };
  VariantType Variant = Plain;
};

struct Conclusion {
  RunVerdict Judged;
  size_t Input = 0; ///< That the verdict is about.
  Execution Ours;
};

Conclusion inquire(const BundleModule &Unit, const KernelRun &Run,
                   const std::function<Execution(LaunchOrder)> &Launch);

struct RunSettings {
  /// For one launch. Starting the device and compiling do not count.
  double TimeoutSeconds = 30;
  /// If set, our side's buffers are written there as NAME.npy, in a numbered
  /// folder for each run if there are several.
  std::string SaveFolder;
  /// Told the index of each run, their number and its kernel, as it begins.
  std::function<void(size_t, size_t, const std::string &)> OnRun;

  double secondsFor(LaunchOrder Order) const;
};

Status checkJob(const Bundle &Job, const RunSettings &Settings);

/// Asks about each run, by the index of its module and its own.
Result<std::vector<RunVerdict>>
concludeAll(const Bundle &Job, const RunSettings &Settings,
            const std::function<Conclusion(size_t, size_t)> &Conclude);

} // namespace cuda2ir

#endif
