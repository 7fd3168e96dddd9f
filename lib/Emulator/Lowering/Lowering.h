// Rewrites what only a GPU computes as IR that any CPU computes alike. Threads
// and memory are not touched here. What is not understood stays as it is, and
// is named as unsupported if a thread reaches it.

#pragma once

#include "llvm/IR/Instruction.h"

namespace llvm {
class GlobalVariable;
class Module;
} // namespace llvm

namespace cuda2ir::emulator {

/// Inline PTX becomes plain IR and NVVM intrinsics.
void lowerInlinePtx(llvm::Module &M);

/// Gives arithmetic the GPU's results, also where LLVM leaves them undefined.
/// With Fuses, a contractible multiply and add become one fused operation.
void lowerArithmetic(llvm::Module &M, bool Fuses);

/// The opcode for one lane of I, whose sources are I's operands. It is empty if
/// the CPU gives the same result by itself, or if none is known. With Flushes,
/// the function flushes subnormal floats.
std::string selectOpcode(const llvm::Instruction &I, bool Flushes);

llvm::GlobalVariable *reservedSharedMemory(llvm::Module &M);

/// If the module uses it, makes its kernel, the one function that is not
/// internal, begin by clearing the barriers there, as the driver does.
void clearReservedSharedMemory(llvm::Module &M);

} // namespace cuda2ir::emulator
