// Decides which launches to make to reach a verdict, on any device. Judge.h
// compares one launch of ours with one of the reference; this asks for more.
// Synthetic inputs are tried in turn until some suit the kernel. A mismatch
// stands only if the reference is deterministic and rounding does not explain
// it.

#pragma once

#include "Bundle/Judge.h"

#include <chrono>
#include <cmath>
#include <functional>

namespace cuda2ir {

struct LaunchRequest {
  size_t Input = 0; ///< For KernelRun::input.
  bool IsOurs = true;
  enum VariantType {
    Plain,
    Brief,       ///< With a short time limit, as synthetic input may never end.
    OtherSeed,   ///< Leaves other values behind in local memory.
    Unfused,     ///< See Unfuse.h.
    Unoptimized, ///< Unfused too. Its threads meet in another order.
  };
  VariantType Variant = Plain;
};

struct Conclusion {
  RunVerdict Judged;
  size_t Input = 0; ///< The index of the input that was judged.
  Execution Ours;
};

/// Launch runs one side on the device, as often as this needs. No further input
/// is tried once launches that timed out have taken TimeoutSeconds together.
Conclusion validateRun(const BundleModule &Unit, const KernelRun &Run,
                       const std::function<Execution(LaunchRequest)> &Launch,
                       double TimeoutSeconds = INFINITY);

struct RunSettings {
  /// For one launch. Starting the device and compiling do not count.
  double TimeoutSeconds = 30;
  /// If set, our side's buffers are written there as NAME.npy, in a numbered
  /// folder for each run if there are several.
  std::string SaveFolder;
  /// Called as each run begins, with its index, the count and its kernel.
  std::function<void(size_t, size_t, const std::string &)> OnRun;
  /// May leave out findings and mark the verdict, as a baseline does.
  std::function<void(RunVerdict &)> Review;
  /// Called as each run ends. Its verdict is the last of the report so far.
  std::function<void(const ValidationReport &)> OnVerdict;
  /// For all of the work, counted from Began.
  double BudgetSeconds = INFINITY;
  std::chrono::steady_clock::time_point Began =
      std::chrono::steady_clock::now();

  double secondsLeft() const;
  double secondsFor(LaunchRequest Request) const;
};

Status checkRunnable(const Bundle &Job, const RunSettings &Settings);

/// Calls Conclude(module index, run index) for each run, and saves its buffers.
/// Returns Report, which names the device, with the verdicts added.
Result<ValidationReport>
validateAllRuns(const Bundle &Job, const RunSettings &Settings,
                ValidationReport Report,
                const std::function<Conclusion(size_t, size_t)> &Conclude);

} // namespace cuda2ir
