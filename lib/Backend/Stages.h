// The two halves of finishModule, for a caller that compiles kernels as
// variants. Between them the module is whole, and not yet optimised.

#pragma once

#include "Backend/Backend.h"
#include "Passes/Variants/Variants.h"

namespace cuda2ir {

Status prepareModule(llvm::Module &M, Origin From,
                     const CompileOptions &Options, const Target &For,
                     Diagnostics &Messages);

/// With OnlyVariants, the module's other kernels are dropped.
Status optimizeModule(llvm::Module &M, Origin From,
                      const CompileOptions &Options, const Target &For,
                      Diagnostics &Messages,
                      llvm::ArrayRef<KernelVariant> Variants = {},
                      bool OnlyVariants = false);

} // namespace cuda2ir
