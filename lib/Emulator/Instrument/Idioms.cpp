// What the code around a load or store is for. The race check cannot tell a
// wait or an update from the access alone.

#include "Emulator/Instrument/Instrument.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"

using namespace llvm;

namespace cuda2ir::emulator {

/// Whether Load is a spin wait, or gives a compare-and-swap its expected value.
static bool polls(LoadInst &Load, const LoopInfo &Loops) {
  const Loop *Own =
      Load.isVolatile() ? Loops.getLoopFor(Load.getParent()) : nullptr;
  SetVector<Instruction *> Reached;
  Reached.insert(&Load);
  for (size_t Next = 0; Next < Reached.size() && Next < 16; ++Next)
    for (User *U : Reached[Next]->users()) {
      auto *I = cast<Instruction>(U);
      if (auto *Swap = dyn_cast<AtomicCmpXchgInst>(I);
          Swap && Swap->getCompareOperand() == Reached[Next])
        return true;
      if (Own && I->isTerminator() && Own->contains(I) &&
          Own->isLoopExiting(I->getParent()))
        return true;
      if (isa<PHINode, CastInst, FreezeInst>(I) ||
          (Own && !I->mayReadOrWriteMemory()))
        Reached.insert(I);
    }
  return false;
}

/// Whether the two are the same expression, as `v[i]` written twice is.
static bool isSameExpression(const Value *A, const Value *B, unsigned Depth) {
  if (A == B)
    return true;
  const auto *One = dyn_cast<Instruction>(A), *Other = dyn_cast<Instruction>(B);
  return Depth && One && Other && One->isSameOperationAs(Other) &&
         !isa<PHINode, AllocaInst>(One) && !One->mayHaveSideEffects() &&
         all_of_zip(One->operands(), Other->operands(),
                    [&](const Value *X, const Value *Y) {
                      return isSameExpression(X, Y, Depth - 1);
                    });
}

/// Whether Store writes what it has computed from a load of the same address.
static bool updates(const StoreInst &Store) {
  SetVector<const Value *> Sources;
  Sources.insert(Store.getValueOperand());
  for (size_t Next = 0; Next < Sources.size() && Next < 32; ++Next)
    if (const auto *Load = dyn_cast<LoadInst>(Sources[Next])) {
      if (isSameExpression(Load->getPointerOperand(), Store.getPointerOperand(),
                           8))
        return true;
    } else if (const auto *I = dyn_cast<Instruction>(Sources[Next])) {
      Sources.insert_range(I->operand_values());
    }
  return false;
}

uint32_t idiomFlags(Instruction &I, const LoopInfo &Loops) {
  if (auto *Load = dyn_cast<LoadInst>(&I); Load && polls(*Load, Loops))
    return Access::Polls;
  if (auto *Store = dyn_cast<StoreInst>(&I);
      Store && Store->isVolatile() && updates(*Store))
    return Access::Updates;
  return 0;
}

} // namespace cuda2ir::emulator
