// Starting other executables, never through a shell.

#pragma once

#include "Support/Result.h"

#include <filesystem>
#include <string>
#include <sys/types.h>
#include <vector>

namespace cuda2ir {

struct ProcessOptions {
  std::vector<std::string> Argv;     ///< The first is looked up on PATH.
  std::vector<std::string> Settings; ///< `NAME=VALUE`, for its environment.
  std::filesystem::path Directory;   ///< Ours, if empty.
  bool KeepsInput = false;
  int Output = 1, Errors = 2; ///< Descriptors of ours.
  /// Gives it a process group, so that its children can be killed with it.
  bool HasOwnGroup = false;
};

/// Returns 0 or an `errno`, as posix_spawn does.
int startProcess(pid_t &Child, ProcessOptions How);

/// 128 plus the signal, if one ended the process.
int exitCodeOf(int WaitStatus);

struct ProcessOutput {
  int ExitCode = 0;
  std::string Text; ///< Standard output and standard error together.
};

/// Starts a process, with no input, and waits for it.
Result<ProcessOutput> runProcess(std::vector<std::string> Argv,
                                 std::filesystem::path Directory = {},
                                 std::vector<std::string> Settings = {});

/// Runs a process with our input, as a shell would, and returns its exit code.
/// A signal that ends us goes to it too, and takes effect once it has ended.
Result<int> runInForeground(ProcessOptions How);

/// The folder that holds the running executable.
inline std::filesystem::path executableFolder() {
  std::error_code Ignored;
  return std::filesystem::read_symlink("/proc/self/exe", Ignored).parent_path();
}

} // namespace cuda2ir
