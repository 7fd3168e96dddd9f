// What cuda2ir-nvcc tells its replacement of cicc, and what it hears back. nvcc
// stands between the two processes, so both go through files in the build's
// temporary folder.

#pragma once

#include "Options/CompileOptions.h"

#include <filesystem>

namespace cuda2ir {

/// The command line of cuda2ir-nvcc, taken apart.
struct NvccCommand {
  std::vector<std::string> NvccWords; ///< All that is not an option of ours.
  std::vector<std::string> PassPlugins, DeviceLibraries;
  std::string Passes, Profile, SaveIr, UseIr;
  std::string Device; ///< `gpu`, `cpu` or empty.
  bool Fallback = false;

  bool isForCpu() const { return Device == "cpu"; }

  static Result<NvccCommand> parse(std::vector<std::string> Words);

  /// Fails at a flag that would change device code in a way that we cannot.
  Result<CompileOptions> compileOptions() const;
};

struct CiccRequest {
  std::vector<std::string> Words; ///< For NvccCommand::parse.
  std::string Toolkit;
  /// The real cicc, with the flag that skips code generation if it has one.
  std::vector<std::string> Cicc;
  std::vector<std::string> Architectures; ///< All that nvcc compiles for.
  std::vector<std::string> LeftToNvcc;    ///< Sources, under `--fallback`.
  /// For `--device=cpu`: our runtime library, and the toolkit's static one.
  std::string CpuRuntime, Cudart;
  std::string HostArchitecture; ///< As in NvccPlan.

  Status write(const std::filesystem::path &Folder) const;
  static Result<CiccRequest> read(const std::filesystem::path &Folder);
};

/// The variable that names the folder.
inline constexpr char RequestVariable[] = "CUDA2IR_NVCC_FOLDER";

/// What a replacement of cicc records. Each is a list of paths.
enum class CiccEvent { Started, Finished, UsedIr };

Status recordEvent(const std::filesystem::path &Folder, CiccEvent What,
                   const std::string &Path);
/// The paths that were recorded since the last call, in their order.
std::vector<std::string> takeEvents(const std::filesystem::path &Folder,
                                    CiccEvent What);

} // namespace cuda2ir
