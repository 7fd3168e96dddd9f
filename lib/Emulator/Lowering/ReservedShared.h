// The shared memory that the driver sets aside in each block, where cooperative
// groups keep the state of tiles larger than a warp.

#ifndef CUDA2IR_EMULATOR_LOWERING_RESERVEDSHARED_H
#define CUDA2IR_EMULATOR_LOWERING_RESERVEDSHARED_H

namespace llvm {
class GlobalVariable;
class Module;
} // namespace llvm

namespace cuda2ir::emulator {

llvm::GlobalVariable *reservedSharedMemory(llvm::Module &M);

/// If the module uses it, makes its kernel, the one function that is not
/// internal, begin by clearing the barriers there, as the driver does.
void clearReservedSharedMemory(llvm::Module &M);

} // namespace cuda2ir::emulator

#endif
