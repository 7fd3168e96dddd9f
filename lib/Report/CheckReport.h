// What `check` found in each file, for each architecture.

#ifndef CUDA2IR_REPORT_CHECKREPORT_H
#define CUDA2IR_REPORT_CHECKREPORT_H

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
};

using CheckReport = std::vector<CheckedFile>;

Json toJson(const CheckedKernel &Kernel);

/// One line: `2 files, 5 kernels, 4 launches: 1 error, 0 warnings`.
std::string formatCheckSummary(const CheckReport &Report);
std::string formatCheckJson(const CheckReport &Report);
ExitStatus exitStatusOf(const CheckReport &Report);

} // namespace cuda2ir

#endif
