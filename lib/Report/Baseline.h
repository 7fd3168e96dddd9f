// What a team has accepted: the findings and kernels of an earlier `check`,
// or the findings and failures of an earlier `validate`.
// Against it, only what is new or worse is reported. See docs/formats.md.

#pragma once

#include "Bundle/Verdict.h"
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
/// Reads the baseline at Path, or gives an empty one if Path is empty. No
/// output may replace it, except NewPath, so that a baseline can be renewed in
/// place.
Result<Baseline> openBaseline(const std::string &Path,
                              const std::string &NewPath);

/// Drops the known findings from the report and adds one for each kernel that
/// got worse or is gone. With CountsDeletedFiles, the kernels of a file that no
/// longer exists are gone too. Returns how many were dropped.
size_t applyBaseline(const Baseline &Known, CheckReport &Report,
                     bool CountsDeletedFiles);

/// Adds a run's findings, and its verdict if that is a failure, to a report for
/// writeBaseline.
void addToBaseline(const RunVerdict &Run, CheckReport &Accepted);

/// Drops the run's known findings, and marks its verdict if that is known.
void applyBaseline(const Baseline &Known, RunVerdict &Run);

} // namespace cuda2ir
