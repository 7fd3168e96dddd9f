// What `check` found in each file, for each architecture.

#pragma once

#include "Report/DiagnosticJson.h"
#include "Support/Result.h"

#include <cstdint>

namespace cuda2ir {

struct CheckedKernel {
  std::string Name, Symbol;
  SourcePosition Position;
  uint64_t Registers = 0, SpillBytes = 0, LocalBytes = 0;
  uint64_t Launches = 0, KnownBlocks = 0;
};

struct CheckedFile {
  std::string Path, Architecture;
  /// Success if it was translated and assembled, whatever the findings.
  ExitStatus Status = ExitStatus::Success;
  Diagnostics Messages;
  std::vector<CheckedKernel> Kernels;

  /// Takes the failure's status, and adds its message as an error in Where,
  /// unless Messages explain it already.
  void fail(const Failure &Why, const std::string &Where) {
    Status = Why.Status;
    if (!Why.Diagnosed)
      Messages.push_back({Severity::Error, {Where}, Why.Message});
  }
};

using CheckReport = std::vector<CheckedFile>;

Json toJson(const CheckedKernel &Kernel);

/// One line: `2 files, 5 kernels, 4 launches: 1 error, 0 warnings`.
std::string formatCheckSummary(const CheckReport &Report);
/// Format is `text`, `json`, `sarif` or `junit`.
std::string formatCheck(const CheckReport &Report, const std::string &Format);
ExitStatus exitStatusOf(const CheckReport &Report);

} // namespace cuda2ir
