// What a team has accepted: the findings and kernels of an earlier `check`.
// Against it, only what is new or worse is reported. See docs/formats.md.

#pragma once

#include "Report/CheckReport.h"

namespace cuda2ir {

/// A finding is known by its rule, its file and the text of its line, so that
/// it stays known when lines move.
struct KnownFinding {
  std::string Rule, File, Text;
  auto operator<=>(const KnownFinding &) const = default;
};

struct BaselineFile {
  std::string Path, Architecture;
  std::vector<KnownFinding> Findings;
  std::vector<CheckedKernel> Kernels;
};

struct Baseline {
  std::string Folder; ///< Where its relative paths start.
  std::vector<BaselineFile> Files;
};

Status writeBaseline(const CheckReport &Report, const std::string &Path);
Result<Baseline> parseBaseline(std::string_view Text, const std::string &Path);
Result<Baseline> readBaseline(const std::string &Path);

/// Drops the known findings from the report and adds one for each kernel that
/// got worse or is gone. With CountsDeletedFiles, the kernels of a file that no
/// longer exists are gone too. Returns how many were dropped.
size_t applyBaseline(const Baseline &Known, CheckReport &Report,
                     bool CountsDeletedFiles);

} // namespace cuda2ir
