// Runs a bundle on the CPU, from IR in place of PTX. Prepare.h cuts a kernel
// out, Instrument.h and Lowering/ make host code of it, Program.h runs that on
// a Machine, and Checks/ watch. Verdicts are reached as on a GPU, by
// Bundle/Validation.h. docs/cpu.md says what is modelled.

#ifndef CUDA2IR_EMULATOR_EMULATOR_H
#define CUDA2IR_EMULATOR_EMULATOR_H

#include "Bundle/Validation.h"
#include "Kernel/KernelFacts.h"

namespace cuda2ir {

/// What the CPU needs of a BundleModule besides its runs.
struct EmulatedModule {
  std::string Ours, Reference; ///< Bitcode; the reference's has source lines.
  std::vector<KernelFacts> Kernels;
  unsigned Architecture = 0;
  std::vector<std::string> LibraryFolders;
  /// Drops findings that are turned off, and promotes warnings.
  std::function<void(Diagnostics &)> ApplyFlags;
};

struct CpuRunOptions {
  bool Checks = true;
  uint64_t Blocks = 0; ///< Of each grid; 0 for all.
  /// The options that the user gave; those that a run has besides are invented.
  OptionList Given;
};

Result<ValidationReport> runBundleOnCpu(const Bundle &Job,
                                        const std::vector<EmulatedModule> &Code,
                                        const RunSettings &Settings,
                                        const CpuRunOptions &Options);

} // namespace cuda2ir

#endif
