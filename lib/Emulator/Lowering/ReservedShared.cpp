// The shared memory that the driver sets aside in each block, where cooperative
// groups keep the state of tiles larger than a warp.

#include "Emulator/Lowering/Lowering.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;

namespace cuda2ir::emulator {

static constexpr unsigned Bytes = 288, Barriers = 5;

GlobalVariable *reservedSharedMemory(Module &M) {
  if (GlobalVariable *Known = M.getNamedGlobal(ReservedName))
    return Known;
  Type *T = ArrayType::get(Type::getInt8Ty(M.getContext()), Bytes);
  auto *Made = new GlobalVariable(M, T, false, GlobalValue::InternalLinkage,
                                  UndefValue::get(T), ReservedName, nullptr,
                                  GlobalValue::NotThreadLocal,
                                  NVPTXAS::ADDRESS_SPACE_SHARED);
  Made->setAlignment(Align(16));
  return Made;
}

void clearReservedSharedMemory(Module &M) {
  GlobalVariable *Reserved = M.getNamedGlobal(ReservedName);
  for (Function &F : M) {
    if (!Reserved || F.isDeclaration() || F.hasLocalLinkage())
      continue;
    IRBuilder<> B(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    for (unsigned I = 0; I < Barriers; ++I)
      B.CreateStore(B.getInt32(0),
                    B.CreateConstGEP1_32(B.getInt32Ty(), Reserved, I));
    B.CreateIntrinsic(Intrinsic::nvvm_barrier_cta_sync_aligned_all,
                      {B.getInt32(0)});
  }
}

} // namespace cuda2ir::emulator
