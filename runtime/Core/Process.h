// Starting other programs, never through a shell.

#ifndef CUDA2IR_CORE_PROCESS_H
#define CUDA2IR_CORE_PROCESS_H

#include "Core/Result.h"

#include <filesystem>
#include <string>
#include <vector>

namespace cuda2ir {

struct ProcessOutput {
  int ExitCode = 0; ///< 128 plus the signal, if one ended the program.
  std::string Text; ///< Standard output and standard error together.
};

/// Runs Argv[0], looked up on PATH, in Directory (or in ours) and waits for it.
/// Each of Settings is `NAME=VALUE`, for its environment.
Result<ProcessOutput> runProgram(std::vector<std::string> Argv,
                                 std::filesystem::path Directory = {},
                                 std::vector<std::string> Settings = {});

/// Where the running program's file is.
inline std::filesystem::path programFolder() {
  std::error_code Ignored;
  return std::filesystem::read_symlink("/proc/self/exe", Ignored).parent_path();
}

} // namespace cuda2ir

#endif
