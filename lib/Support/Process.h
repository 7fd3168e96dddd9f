// Starting other programs, never through a shell.

#ifndef CUDA2IR_SUPPORT_PROCESS_H
#define CUDA2IR_SUPPORT_PROCESS_H

#include "Support/Result.h"

#include <filesystem>
#include <string>
#include <sys/types.h>
#include <vector>

namespace cuda2ir {

struct ProgramStart {
  std::vector<std::string> Argv;     ///< The first is looked up on PATH.
  std::vector<std::string> Settings; ///< Each is `NAME=VALUE`, on top of ours.
  std::filesystem::path Directory;   ///< Ours, if empty.
  bool KeepsInput = false;
  int Output = 1, Errors = 2; ///< Descriptors of ours.
  /// So that what it starts can be stopped with it.
  bool HasOwnGroup = false;
};

/// Gives 0 or an `errno`.
int startProgram(pid_t &Child, ProgramStart How);

/// 128 plus the signal, if one ended the program.
int exitCodeOf(int WaitStatus);

struct ProcessOutput {
  int ExitCode = 0;
  std::string Text; ///< Standard output and standard error together.
};

/// Starts a program, with no input, and waits for it.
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
