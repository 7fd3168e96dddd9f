// A `switch` that returns one of several local vectors ends up as a load
// through a phi of their addresses, and SROA then leaves them all in memory.
//
//   %p = phi ptr [%a, %one], [%b, %other]; %v = load %p
//     ->   %v = phi [load %a, %one], [load %b, %other]

#include "Passes/Passes.h"

#include "llvm/Analysis/Loads.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Scalar/SROA.h"

using namespace llvm;

namespace cuda2ir {

static bool loadEach(PHINode &Address) {
  auto *Load =
      Address.hasOneUse() ? dyn_cast<LoadInst>(Address.user_back()) : nullptr;
  if (!Load || !Load->isSimple() || Load->getParent() != Address.getParent())
    return false;
  auto IsVariable = [&](const Value *V) {
    return isa<AllocaInst>(V->stripInBoundsConstantOffsets()) &&
           isDereferenceableAndAlignedPointer(
               V, Load->getType(), Load->getAlign(), Load->getDataLayout());
  };
  if (!all_of(Address.operand_values(), IsVariable) ||
      any_of(make_range(Address.getIterator(), Load->getIterator()),
             std::mem_fn(&Instruction::mayWriteToMemory)))
    return false;

  PHINode *Chosen = IRBuilder<>(&Address).CreatePHI(
      Load->getType(), Address.getNumIncomingValues());
  // A block that comes in twice must bring the same value.
  DenseMap<BasicBlock *, Value *> Loaded;
  for (auto [From, Pointer] : zip(Address.blocks(), Address.operand_values())) {
    Value *&Each = Loaded[From];
    if (!Each)
      Each = IRBuilder<>(From->getTerminator())
                 .CreateAlignedLoad(Load->getType(), Pointer, Load->getAlign());
    Chosen->addIncoming(Each, From);
  }
  Load->replaceAllUsesWith(Chosen);
  Load->eraseFromParent();
  Address.eraseFromParent();
  return true;
}

bool chooseValues(Function &F, FunctionAnalysisManager &Analyses) {
  bool Changed = false;
  for (BasicBlock &Block : F)
    for (PHINode &Phi : make_early_inc_range(Block.phis()))
      Changed |= loadEach(Phi);
  if (Changed)
    SROAPass(SROAOptions::PreserveCFG).run(F, Analyses);
  return Changed;
}

} // namespace cuda2ir
