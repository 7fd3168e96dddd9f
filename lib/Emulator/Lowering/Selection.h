// Which PTX instruction the GPU runs for an instruction of IR.

#ifndef CUDA2IR_EMULATOR_LOWERING_SELECTION_H
#define CUDA2IR_EMULATOR_LOWERING_SELECTION_H

#include "llvm/IR/Instruction.h"

namespace cuda2ir::emulator {

/// The opcode for one lane of I, whose sources are I's operands. It is empty if
/// the CPU gives the same result by itself, or if none is known. With Flushes,
/// the function flushes subnormal floats.
std::string selectOpcode(const llvm::Instruction &I, bool Flushes);

} // namespace cuda2ir::emulator

#endif
