// For `float *rows[2] = {a, b}`, Clang keeps the initial values in a constant
// table, and LLVM makes such tables of a `switch`. PTX cannot initialise
// anything with a shared address, so each function fills a table of its own.

#include "Passes/Lowering/Calls.h"
#include "Passes/Passes.h"

#include "llvm/IR/Module.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;

namespace cuda2ir {

static bool hasSharedAddress(const Value *V) {
  if (const auto *Global = dyn_cast<GlobalValue>(V))
    return Global->getAddressSpace() == NVPTXAS::ADDRESS_SPACE_SHARED;
  return any_of(cast<User>(V)->operand_values(), hasSharedAddress);
}

/// Stores C at Pointer member by member, so that SROA can take it apart.
static void fill(IRBuilder<> &B, Value *Pointer, Align Alignment, Constant *C) {
  if (!C->getType()->isAggregateType()) {
    B.CreateAlignedStore(C, Pointer, Alignment);
    return;
  }
  const DataLayout &Layout = B.GetInsertBlock()->getDataLayout();
  for (unsigned I = 0; Constant *Member = C->getAggregateElement(I); ++I) {
    uint64_t Offset = Layout.getIndexedOffsetInType(
        C->getType(), {B.getInt32(0), B.getInt32(I)});
    fill(B, B.CreateInBoundsPtrAdd(Pointer, B.getInt64(Offset)),
         commonAlignment(Alignment, Offset), Member);
  }
}

bool localizeSharedTables(Module &M) {
  bool Changed = false;
  for (GlobalVariable &Table : make_early_inc_range(M.globals())) {
    if (!Table.hasPrivateLinkage() || !Table.isConstant() ||
        Table.getAddressSpace() != NVPTXAS::ADDRESS_SPACE_GENERIC ||
        !hasSharedAddress(Table.getInitializer()))
      continue;
    convertUsersOfConstantsToInstructions({&Table});
    DenseMap<Function *, AllocaInst *> Copies;
    for (Use &U : make_early_inc_range(Table.uses())) {
      auto *Reader = dyn_cast<Instruction>(U.getUser());
      if (!Reader)
        continue;
      Function &F = *Reader->getFunction();
      AllocaInst *&Copy = Copies[&F];
      if (!Copy) {
        Copy = createEntryAlloca(F, Table.getValueType(), "table");
        Copy->setAlignment(
            std::max(Copy->getAlign(), Table.getAlign().valueOrOne()));
        IRBuilder<> B(M.getContext());
        B.SetInsertPointPastAllocas(&F);
        fill(B, Copy, Copy->getAlign(), Table.getInitializer());
      }
      U.set(Copy);
    }
    if (Table.use_empty())
      Table.eraseFromParent();
    Changed = true;
  }
  return Changed;
}

} // namespace cuda2ir
