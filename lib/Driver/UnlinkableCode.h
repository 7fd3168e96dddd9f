// A file with no kernels keeps its device functions, for whoever takes its IR.
// nvcc drops them all, so it accepts one that needs another file or the device
// runtime, which ptxas refuses without `-rdc=true`.

#pragma once

#include "Options/CompileOptions.h"
#include "Support/Diagnostic.h"

namespace llvm {
class Module;
} // namespace llvm

namespace cuda2ir {

/// Removes each function that reaches a symbol which only a linker could
/// supply, with a note for each such symbol.
void removeUnlinkableCode(llvm::Module &M, const CompileOptions &Options,
                          Diagnostics &Messages);

} // namespace cuda2ir
