// `-arch`, `-code` and `-gencode`. The source is compiled for a virtual
// architecture, and its PTX is assembled for one or more real ones.

#pragma once

#include "Options/CompileOptions.h"

#include "llvm/ADT/StringRef.h"

namespace cuda2ir {

Status applyArchFlag(CompileOptions &Options, llvm::StringRef List);
Status applyCodeFlag(CompileOptions &Options, llvm::StringRef Name);
Status applyGencodeFlag(CompileOptions &Options, llvm::StringRef Value);
/// Clang's `--cuda-gpu-arch`, which never replaces an earlier one.
Status applyOffloadArchFlag(CompileOptions &Options, llvm::StringRef Name);

/// A repeated `-arch` adds an architecture. This applies nvcc's rule, under
/// which only the last one counts.
void keepLastArchFlag(CompileOptions &Options);

/// The real architectures that the flags name for Virtual, oldest first.
std::vector<Architecture> realArchitectures(const CompileOptions &Options,
                                            Architecture Virtual);

} // namespace cuda2ir
