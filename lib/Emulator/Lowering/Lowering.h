// Rewrites what only a GPU computes as IR that any CPU computes alike. Threads
// and memory are not touched here. What is not understood stays as it is, and
// is named as unsupported if a thread reaches it.

#ifndef CUDA2IR_EMULATOR_LOWERING_LOWERING_H
#define CUDA2IR_EMULATOR_LOWERING_LOWERING_H

namespace llvm {
class Module;
} // namespace llvm

namespace cuda2ir::emulator {

/// Inline PTX becomes plain IR and NVVM intrinsics.
void lowerInlinePtx(llvm::Module &M);

/// Gives arithmetic the GPU's results, also where LLVM leaves them undefined.
/// With Fuses, a contractible multiply and add become one fused operation.
void lowerArithmetic(llvm::Module &M, bool Fuses);

} // namespace cuda2ir::emulator

#endif
