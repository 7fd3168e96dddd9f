// What validation concluded: one verdict for each run, and the device that
// gave it. A verdict's Message is complete in itself; the lists repeat its
// facts as values for tools.

#pragma once

#include "Support/Diagnostic.h"
#include "Support/Result.h"

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace cuda2ir {

enum class Verdict { Match, Mismatch, Fault, Inconclusive };

const char *verdictName(Verdict Kind);

struct BufferMismatch {
  std::string Buffer;
  uint64_t Index = 0; ///< Of the first element that differs.
  std::string Member; ///< `.x` or `.a[2]` within it, or empty.
  std::string Ours, Reference;
  uint64_t Count = 0; ///< Scalars that differ.
  uint64_t Total = 0; ///< Scalars in the buffer.
  /// The value that is furthest off. The error is infinite if only one side is
  /// finite there.
  uint64_t WorstIndex = 0;
  std::string WorstMember, WorstOurs, WorstReference, WorstError;
};

struct StrayWrite {
  std::string Buffer;
  /// Of the lowest changed byte, from the buffer's start; negative before it.
  int64_t Offset = 0;
};

struct RunVerdict {
  std::string Source, Kernel, Symbol, ReferenceName;
  Verdict Kind = Verdict::Inconclusive;
  std::string Message; ///< May have several lines.
  std::string Label;   ///< The run's.
  std::vector<BufferMismatch> Mismatches;
  std::vector<StrayWrite> StrayWrites; ///< Ours, not the reference's.
  std::string Options; ///< That repeat the run, if its input was synthetic.
  // Only the CPU gives these.
  Diagnostics Findings;
  std::string Printed;
  std::map<std::string, double> Seconds; ///< Of `ours` and of the `checks`.
  bool LaunchIsKnown = true;             ///< As in KernelRun.
  /// A baseline accepts its verdict, or a finding that is now left out.
  bool IsInBaseline = false;
};

struct ValidationReport {
  std::string DeviceKind; ///< `gpu` or `cpu`
  std::string DeviceName;
  std::string Architecture;
  std::vector<RunVerdict> Verdicts;
  bool IsOutOfTime = false; ///< The time budget ended before the work did.
};

/// Whether Kind is a mismatch or a fault.
bool isFailure(Verdict Kind);

size_t countOf(const ValidationReport &Report, Verdict Kind);

/// Error for any error finding, and for a mismatch or fault that is not in the
/// baseline. Else Success if the work was finished and showed something, else
/// Inconclusive.
ExitStatus exitStatusOf(const ValidationReport &Report);

} // namespace cuda2ir
