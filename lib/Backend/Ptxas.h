// NVIDIA's assembler.

#pragma once

#include "Kernel/KernelFacts.h"
#include "Options/CompileOptions.h"
#include "Support/Diagnostic.h"
#include "Target/Toolkit.h"

#include <map>

namespace cuda2ir {

struct Assembly {
  std::string Cubin;
  std::map<std::string, KernelResources> Resources; ///< By symbol.
  std::string Log; ///< All that `ptxas -v` said.
};

Result<Assembly> assemble(const std::string &Ptx, const CompileOptions &Options,
                          const Target &For);

/// Adds ptxas's warnings, and the rest of its log if the options ask for that.
void reportPtxasMessages(const Assembly &Assembled,
                         const CompileOptions &Options, Diagnostics &Messages);

} // namespace cuda2ir
