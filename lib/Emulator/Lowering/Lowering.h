// Rewrites what only a GPU computes as IR that any CPU computes alike. Threads
// and memory are not touched here. What is not understood stays as it is, and
// is named as unsupported if a thread reaches it.

#pragma once

#include "Emulator/Execution/Routines.h"

#include "llvm/IR/Instruction.h"

namespace llvm {
class CallBase;
class CallInst;
class GlobalVariable;
class InlineAsm;
class Module;
} // namespace llvm

namespace cuda2ir::emulator {

/// Begins the names of the functions that stand for a Routine. The arguments
/// are the routine's address and its words, and the result is an array.
inline constexpr llvm::StringRef RoutinePrefix = "cuda2ir.routine.";
Routine *routineOf(const llvm::CallBase &Call);

/// Inline PTX becomes plain IR, NVVM intrinsics and calls of routines. So do
/// the intrinsics that spellAsInlinePtx knows.
void lowerInlinePtx(llvm::Module &M);
/// Null unless Call is an intrinsic for matrices, copies, fences or clusters.
llvm::InlineAsm *spellAsInlinePtx(const llvm::CallInst &Call);

/// Gives arithmetic the GPU's results, also where LLVM leaves them undefined.
/// With Fuses, a contractible multiply and add become one fused operation.
void lowerArithmetic(llvm::Module &M, bool Fuses);

/// The opcode for one lane of I, whose sources are I's operands. It is empty if
/// the CPU gives the same result by itself, or if none is known. With Flushes,
/// the function flushes subnormal floats.
std::string selectOpcode(const llvm::Instruction &I, bool Flushes);

llvm::GlobalVariable *reservedSharedMemory(llvm::Module &M);
inline constexpr std::string_view ReservedName = "reserved shared memory";

/// If the module uses it, makes its kernel, the one function that is not
/// internal, begin by clearing the barriers there, as the driver does.
void clearReservedSharedMemory(llvm::Module &M);

} // namespace cuda2ir::emulator
