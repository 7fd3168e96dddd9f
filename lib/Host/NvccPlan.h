// The steps that nvcc would take for a command line, as `nvcc --dryrun` lists
// them.
//
// nvcc compiles a CUDA file with several programs. One of them, cicc, turns the
// device code into PTX. cuda2ir-nvcc lets nvcc run all of its steps, but with a
// program of ours in cicc's place. nvcc finds cicc through variables that it
// reads from its profile, so we turn the profile off and set those variables
// ourselves.

#pragma once

#include "Support/Result.h"

#include "llvm/ADT/StringRef.h"

#include <map>
#include <vector>

namespace cuda2ir {

struct NvccPlan {
  /// The variables that nvcc's profile sets, and the lines that list them.
  std::map<std::string, std::string> Variables;
  std::string VariableLines;
  /// The virtual architecture of each step of cicc, such as `compute_90`.
  std::vector<std::string> Architectures;
  /// The one whose stub the host code includes. Empty if there is no host code.
  std::string HostArchitecture;
  /// The files that `-MD` writes, in the order of the sources.
  std::vector<std::string> DependencyFiles;
  /// Fails if a step would put device code that is not ours into the output.
  Status Supported = success();

  /// The settings, as `NAME=VALUE`, with which `nvcc -noprof` takes the same
  /// steps but runs the `cicc` that is in Folder.
  std::vector<std::string> environmentFor(const std::string &Folder) const;
};

NvccPlan readNvccPlan(llvm::StringRef DryRun);

} // namespace cuda2ir
