// A launch file states in TOML what the options of `validate` state, for many
// kernels. Its entries are complete: nothing is made up for them, so a file
// that lost a line is refused. docs/formats.md describes it.

#pragma once

#include "Validate/Request.h"

namespace cuda2ir {

struct LaunchEntry {
  std::string Kernel; ///< As `--kernel` takes it.
  RunRequest Request;
  uint32_t Line = 0;
};

/// Paths of .npy files are taken from Folder.
Result<std::vector<LaunchEntry>>
parseLaunchFile(std::string_view Text, const std::filesystem::path &Folder);

/// An entry for the first input of each run that is not skipped.
std::string formatLaunchFile(const Bundle &Job);

} // namespace cuda2ir
