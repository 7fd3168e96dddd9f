// A kernel's source-level signature, read from the AST.

#ifndef CUDA2IR_FRONTEND_SIGNATURES_H
#define CUDA2IR_FRONTEND_SIGNATURES_H

#include "Frontend/ClangFwd.h"
#include "Kernel/Signature.h"

namespace cuda2ir {

/// Leaves the symbol empty: the function in the module has it.
KernelSignature describeKernel(const clang::FunctionDecl &Kernel);

} // namespace cuda2ir

#endif
