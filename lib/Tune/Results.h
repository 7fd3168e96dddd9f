// What `tune --program` found out, as plain values.

#pragma once

#include "Kernel/Variant.h"

namespace cuda2ir {

/// One variant in one round. The plain code is the variant with no settings.
struct VariantTrial {
  enum OutcomeType {
    NotBuilt,
    Duplicate, ///< Its machine code is that of an earlier one.
    NotRun,
    Slower, ///< It lost on a launch, and so was not compared on all.
    Inconclusive,
    Mismatch,
    Fault,
    Match,
  };
  Variant How;
  unsigned Round = 1;
  OutcomeType Outcome = NotBuilt;
  std::string Reason;
  uint64_t Registers = 0, SpillBytes = 0;
  /// Sums over the launches on which it was timed.
  double Microseconds = 0, PlainMicroseconds = 0, NvccMicroseconds = 0;
  double Noise = 0; ///< A gain of fewer microseconds means nothing.

  bool gains() const {
    return Outcome == Match && PlainMicroseconds - Microseconds > Noise;
  }
};

struct TunedKernel {
  std::string Source, Name, Symbol;
  uint64_t Launches = 0, Replays = 0;
  std::vector<VariantTrial> Trials;
  /// Among Trials: the plain code in the last round that timed it, and what won
  /// there.
  std::optional<size_t> Plain, Winner;
  std::string Trouble; ///< Why there is no Plain.
};

struct ProgramTuningReport {
  std::string DeviceName, Architecture, Profile;
  std::vector<TunedKernel> Kernels; ///< The hottest come first.
  bool RanOutOfTime = false;
};

} // namespace cuda2ir
