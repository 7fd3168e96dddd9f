// LLVM's NVPTX back end, set up for one architecture.

#ifndef CUDA2IR_BACKEND_NVPTX_H
#define CUDA2IR_BACKEND_NVPTX_H

#include "Backend/Backend.h"

#include "llvm/Target/TargetMachine.h"

namespace cuda2ir {

/// Contracts says whether a product and a sum may be fused into one `fma`.
std::unique_ptr<llvm::TargetMachine>
createTargetMachine(const Target &For, unsigned OptLevel, bool Contracts);

} // namespace cuda2ir

#endif
