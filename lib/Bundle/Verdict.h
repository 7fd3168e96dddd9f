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
};

struct ValidationReport {
  std::string DeviceKind; ///< `gpu` or `cpu`
  std::string DeviceName;
  std::string Architecture;
  std::vector<RunVerdict> Verdicts;
};

size_t countOf(const ValidationReport &Report, Verdict Kind);

/// Error for any mismatch, fault or error finding, else Success for any match,
/// else Inconclusive.
ExitStatus exitStatusOf(const ValidationReport &Report);

} // namespace cuda2ir
