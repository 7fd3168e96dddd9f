// Runs a bundle on the CPU, from IR in place of PTX. A kernel passes through:
//
//   Instrument/Prepare.h   Copies it out of its module.
//   Lowering/              Turns inline PTX and GPU arithmetic into plain IR.
//   Instrument/            Turns accesses and barriers into calls to us.
//   HostCode.h             Takes those steps, and compiles for the host.
//   Execution/             Runs the result.
//   Checks/                Observe the run, and report races and bad accesses.
//
// Bundle/Validation.h decides the verdict, as it does for a GPU. docs/cpu.md
// says what is modelled.

#pragma once

#include "Bundle/Validation.h"
#include "Kernel/KernelFacts.h"

namespace cuda2ir {

/// What the CPU needs of a BundleModule besides its runs.
struct EmulatedModule {
  std::string Ours, Reference; ///< Bitcode; the reference's has source lines.
  /// If set, the module with the other kernel that ours is compared with.
  std::string Compared;
  std::vector<KernelFacts> Kernels;
  unsigned Architecture = 0;
  bool IsUsersIr =
      false; ///< Whether the user gave Ours, or passes that made it.
  std::vector<std::string> LibraryFolders;
  /// Drops findings that are turned off, and promotes warnings.
  std::function<void(Diagnostics &)> ApplyFlags;
};

struct CpuRunOptions {
  bool Checks = true;
  uint64_t Blocks = 0; ///< Of each grid; 0 for all.
  /// The options that the user gave. Any other option of a run is synthetic.
  OptionList Given;
};

Result<ValidationReport> runBundleOnCpu(const Bundle &Job,
                                        const std::vector<EmulatedModule> &Code,
                                        const RunSettings &Settings,
                                        const CpuRunOptions &Options);

} // namespace cuda2ir
