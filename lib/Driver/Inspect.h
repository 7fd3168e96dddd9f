// What is known of a job's kernels without running them. `inspect` shows it,
// and `check`, `validate` and `tune` start from parts of it.

#pragma once

#include "Driver/Translate.h"
#include "Report/Inspection.h"

namespace cuda2ir {

struct ValidateRequest;

struct InspectRequest {
  bool Lists = false; ///< Whether Inspection::Code is wanted.
  /// If set, kernels are run on the CPU, on the input that this describes.
  const ValidateRequest *Run = nullptr;
};

Result<Inspection> inspect(const Job &Work, const InspectRequest &Request,
                           Diagnostics &Messages);

struct AssembledKernels {
  Architecture Arch;
  std::vector<KernelFacts> Kernels;
  /// Set if ptxas is missing or refused the PTX. Resources are then unknown.
  std::optional<Failure> Refusal;
  /// The findings of `read-before-dependency-wait`, which needs the IR.
  Diagnostics EarlyReads;
  bool NarrowsDoubles = false;
};

/// Translates and assembles the job, to learn what resources each kernel uses.
Result<AssembledKernels> assembleKernels(const Job &Work,
                                         Diagnostics &Messages);

/// Whether `--kernel` selects this kernel, or is not given.
bool isSelected(const KernelSignature &Kernel, const CompileOptions &Options);
std::vector<KernelFacts> selectedKernels(const Translation &Translated,
                                         const CompileOptions &Options);

/// Registers limit the block only if the kernel has been assembled.
LargestBlock largestBlock(const KernelFacts &Kernel, unsigned Architecture);

} // namespace cuda2ir
