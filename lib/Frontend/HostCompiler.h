// nvcc has the host compiler preprocess device code, so that code sees the host
// compiler's macros and system headers. We ask the same compiler for both, and
// keep its answer beside the precompiled headers.

#pragma once

#include "Options/CompileOptions.h"
#include "Support/Diagnostic.h"
#include "Target/Toolkit.h"

namespace cuda2ir {

struct HostEnvironment {
  /// Each is `NAME=VALUE` or `NAME(PARAMETERS)=VALUE`. They are sorted.
  std::vector<std::string> Macros;
  std::vector<std::string> SystemFolders; ///< In the order of the search.
};

/// The program that `-ccbin` or `$NVCC_CCBIN` names, or else the default.
/// Returns null if no compiler answers. A note tells of a compiler or a flag
/// that had to be passed over.
std::shared_ptr<const HostEnvironment>
askHostCompiler(const CompileOptions &Options, const Toolkit &Kit,
                Diagnostics &Messages);

/// `gcc` on PATH, or else the one that conda installs with the toolkit under a
/// longer name. Empty if there is neither.
std::string defaultHostCompiler(const Toolkit &Kit);

} // namespace cuda2ir
