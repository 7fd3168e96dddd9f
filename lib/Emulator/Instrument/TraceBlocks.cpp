// Makes each basic block tell the observers that it begins. Counters.h says
// what the blocks' numbers are for.

#include "Emulator/Counters.h"
#include "Emulator/Instrument/Instrument.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace cuda2ir::emulator {

/// Each comes after its predecessors, and a whole loop before its exits.
static SmallVector<BasicBlock *> inOrderOfMeeting(Function &F) {
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  auto Blocks = to_vector(ReversePostOrderTraversal(&F));
  DenseMap<BasicBlock *, SmallVector<unsigned>> Keys;
  for (auto [Index, Block] : enumerate(Blocks)) {
    Loop *Around = Loops.getLoopFor(Block);
    if (Around && Around->getHeader() == Block)
      Around = Around->getParentLoop();
    SmallVector<unsigned> Key =
        Keys.lookup(Around ? Around->getHeader() : nullptr);
    Key.push_back(Index);
    Keys[Block] = Key;
  }
  sort(Blocks, [&](BasicBlock *A, BasicBlock *B) { return Keys[A] < Keys[B]; });
  return Blocks;
}

static bool isFree(const Instruction &I) {
  const auto *Step = dyn_cast<GetElementPtrInst>(&I);
  const auto *Branch = dyn_cast<BranchInst>(&I);
  return isa<PHINode, AllocaInst, BitCastInst, AddrSpaceCastInst, FreezeInst,
             ExtractValueInst, InsertValueInst, ExtractElementInst,
             InsertElementInst>(I) ||
         (Step && Step->hasAllConstantIndices()) ||
         (Branch && Branch->isUnconditional());
}

/// A callee's blocks come first, so that lanes wait for it after the call.
static void trace(Function &F, bool IsKernel, Instrumentation &With,
                  std::vector<TracedBlock> &Traced,
                  SmallPtrSetImpl<Function *> &Seen) {
  if (F.isDeclaration() || !Seen.insert(&F).second)
    return;
  SmallVector<Instruction *> Cuts;
  for (Instruction &I : instructions(F)) {
    for (Value *Operand : I.operands())
      if (auto *Callee = dyn_cast<Function>(Operand))
        trace(*Callee, false, With, Traced, Seen);
    auto *Call = dyn_cast<CallBase>(&I);
    Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    if (Call && (!Callee || !Callee->isDeclaration()))
      Cuts.push_back(I.getNextNode());
    else if (IsKernel && isa<ReturnInst>(I))
      Cuts.push_back(&I);
  }
  for (Instruction *I : Cuts)
    if (I != &*I->getParent()->getFirstNonPHIIt())
      I->getParent()->splitBasicBlock(I);
  for (BasicBlock *Block : inOrderOfMeeting(F)) {
    TracedBlock &Own = Traced.emplace_back();
    Own.EndsKernel = IsKernel && isa<ReturnInst>(Block->getTerminator());
    for (Instruction &I : *Block)
      if (!isFree(I) && !Own.EndsKernel &&
          (!F.getSubprogram() ||
           (I.getDebugLoc() && I.getDebugLoc().getLine())))
        ++Own.Instructions[With.Locations.add(I)];
    IRBuilder<> B(&*Block->getFirstNonPHIOrDbgOrAlloca());
    With.call(B, callEnter, {B.getInt32(Traced.size() - 1)});
  }
}

std::vector<TracedBlock> traceBlocks(Function &Kernel, Instrumentation &With) {
  std::vector<TracedBlock> Traced;
  SmallPtrSet<Function *, 16> Seen;
  trace(Kernel, true, With, Traced, Seen);
  return Traced;
}

} // namespace cuda2ir::emulator
