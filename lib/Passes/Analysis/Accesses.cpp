#include "Passes/Analysis/Accesses.h"

#include "Passes/Analysis/AddressSpaces.h"
#include "Ptx/Effects.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace llvm::NVPTXAS;

namespace cuda2ir {

/// Inline PTX is marked convergent unless it is plain arithmetic.
static bool involvesOtherThreads(const CallBase &Call) {
  const auto *Asm = dyn_cast<InlineAsm>(Call.getCalledOperand());
  if (!Asm)
    return Call.isConvergent();
  return Asm->hasSideEffects() ||
         effectsOf(ptx::parse(Asm->getAsmString(), ptx::Syntax::Template)) &
             ptx::InvolvesOtherThreads;
}

const char *findObstacle(const Loop &L) {
  for (const BasicBlock *Block : L.blocks())
    for (const Instruction &I : *Block) {
      if (I.isVolatile() || I.isAtomic())
        return "it has a volatile or atomic access, or a fence";
      if (isa<LoadInst, StoreInst, AssumeInst, NoAliasScopeDeclInst>(I))
        continue;
      const auto *Call = dyn_cast<CallBase>(&I);
      if (Call && involvesOtherThreads(*Call))
        return "it has a barrier, a warp operation or volatile PTX";
      if (I.mayReadOrWriteMemory() || isa<AllocaInst>(I) ||
          (Call && (Call->cannotDuplicate() || Call->doesNotReturn())))
        return "it has a call that may access memory";
    }
  return nullptr;
}

std::vector<Access> collectAccesses(const Loop &L, ScalarEvolution &SE) {
  std::vector<Access> All;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      if (Value *Pointer = getLoadStorePointerOperand(&I))
        All.push_back({&I, SE.getSCEV(Pointer),
                       int64_t(I.getDataLayout().getTypeStoreSize(
                           getLoadStoreType(&I)))});
  return All;
}

void formGroups(std::vector<Access> &All, ScalarEvolution &SE) {
  for (auto [Index, Each] : enumerate(All)) {
    Each.Group = Index;
    for (unsigned Other = 0; Other < Index; ++Other) {
      if (All[Other].Group != Other ||
          All[Other].Address->getType() != Each.Address->getType())
        continue;
      if (std::optional<APInt> Distance =
              SE.computeConstantDifference(Each.Address, All[Other].Address);
          Distance && Distance->isSignedIntN(32)) {
        Each.Group = Other;
        Each.Offset = Distance->getSExtValue();
        break;
      }
    }
  }
}

bool mayBeGlobal(const Access &A) {
  unsigned Space = spaceOf(*A.pointer());
  return Space == ADDRESS_SPACE_GLOBAL || Space == ADDRESS_SPACE_GENERIC;
}

bool areApart(const Access &A, const Access &B, AAResults &Aliases) {
  unsigned One = spaceOf(*A.pointer()), Other = spaceOf(*B.pointer());
  if (One != Other && One != ADDRESS_SPACE_GENERIC &&
      Other != ADDRESS_SPACE_GENERIC &&
      std::max(One, Other) <= ADDRESS_SPACE_LOCAL)
    return true;
  // No kernel writes constant memory.
  if (One == ADDRESS_SPACE_CONST || Other == ADDRESS_SPACE_CONST)
    return true;
  // Every `extern __shared__` array is the same memory.
  auto IsDynamic = [](const Access &Each) {
    const auto *Array =
        dyn_cast<GlobalVariable>(getUnderlyingObjectAggressive(Each.pointer()));
    return Array && Array->isDeclaration();
  };
  if (IsDynamic(A) && IsDynamic(B))
    return false;
  // Ask without their alias scopes, which may hold only within one iteration.
  BatchAAResults Batch(Aliases);
  Batch.enableCrossIterationMode();
  return Batch.isNoAlias(MemoryLocation::getBeforeOrAfter(A.pointer()),
                         MemoryLocation::getBeforeOrAfter(B.pointer()));
}

unsigned estimateRegisters(const Loop &L, const DominatorTree &Dominators) {
  BasicBlock *Header = L.getHeader();
  SmallVector<const Value *> Live(make_pointer_range(Header->phis()));
  for (const auto *Node = Dominators[Header]->getIDom(); Node;
       Node = Node->getIDom())
    for (const Instruction &I : *Node->getBlock())
      if (any_of(I.users(), [&](const User *U) {
            return Dominators.dominates(Header,
                                        cast<Instruction>(U)->getParent());
          }))
        Live.push_back(&I);
  unsigned Count = 0;
  for (const Value *Each : Live)
    Count += divideCeil(
        L.getHeader()->getDataLayout().getTypeStoreSize(Each->getType()), 4);
  return Count;
}

bool decline(const char *Pass, const Loop &L, const Twine &Why) {
  L.getHeader()->getContext().diagnose(
      OptimizationRemarkMissed(Pass, "Declined", L.getStartLoc(), L.getHeader())
      << Why.str());
  return false;
}

void announce(const char *Pass, const Loop &L, const Twine &What) {
  L.getHeader()->getContext().diagnose(
      OptimizationRemark(Pass, "Applied", L.getStartLoc(), L.getHeader())
      << What.str());
}

} // namespace cuda2ir
