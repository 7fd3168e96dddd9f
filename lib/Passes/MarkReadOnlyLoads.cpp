// NVPTX uses `ld.global.nc` for a kernel's own `const __restrict__` parameters.
// Those of an inlined function are left as alias scopes, which hold only during
// one call. So a load is marked when that call runs at most once, and nothing
// else in the kernel writes global memory.

#include "Passes/Passes.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;

namespace cuda2ir {
namespace {

using ScopeSet = SmallPtrSet<const Metadata *, 8>;

bool mayWriteGlobalMemory(const Instruction &I) {
  if (!I.mayWriteToMemory() || I.isLifetimeStartOrEnd())
    return false;
  if (const auto *Call = dyn_cast<CallBase>(&I))
    return !Call->onlyAccessesInaccessibleMemory();
  const auto *Store = dyn_cast<StoreInst>(&I);
  if (!Store || !Store->isSimple())
    return true;
  const Value *Object = getUnderlyingObject(Store->getPointerOperand());
  return !isa<AllocaInst>(Object) &&
         Object->getType()->getPointerAddressSpace() !=
             NVPTXAS::ADDRESS_SPACE_SHARED;
}

/// The scopes that are entered at one place, outside any loop.
ScopeSet scopesEnteredOnce(Function &F) {
  ScopeSet Once, Again;
  for (auto Part = scc_begin(&F); !Part.isAtEnd(); ++Part)
    for (BasicBlock *Block : *Part)
      for (Instruction &I : *Block)
        if (auto *Entry = dyn_cast<NoAliasScopeDeclInst>(&I))
          for (const Metadata *Scope : Entry->getScopeList()->operands())
            if (!Once.insert(Scope).second || Part.hasCycle())
              Again.insert(Scope);
  Once.remove_if([&](const Metadata *Scope) { return Again.contains(Scope); });
  return Once;
}

/// A load may have several scopes from one call, if it may go through any of
/// several parameters. Then all of them count.
bool staysIn(const MDNode &Scopes, const ScopeSet &Unwritten) {
  auto DomainOf = [](const Metadata *Scope) {
    return cast<MDNode>(Scope)->getOperand(1).get();
  };
  return any_of(Scopes.operands(), [&](const Metadata *One) {
    return all_of(Scopes.operands(), [&](const Metadata *Other) {
      return DomainOf(Other) != DomainOf(One) || Unwritten.contains(Other);
    });
  });
}

} // namespace

bool markReadOnlyLoads(Function &F) {
  if (F.getCallingConv() != CallingConv::PTX_Kernel)
    return false;
  ScopeSet Unwritten = scopesEnteredOnce(F);
  for (Instruction &I : instructions(F))
    if (!Unwritten.empty() && mayWriteGlobalMemory(I)) {
      MDNode *Apart = I.getMetadata(LLVMContext::MD_noalias);
      Unwritten.remove_if([&](const Metadata *Scope) {
        return !Apart || !is_contained(Apart->operands(), Scope);
      });
    }

  bool Changed = false;
  for (Instruction &I : instructions(F)) {
    auto *Load = dyn_cast<LoadInst>(&I);
    MDNode *Scopes = I.getMetadata(LLVMContext::MD_alias_scope);
    if (!Load || !Load->isSimple() || !Scopes || !staysIn(*Scopes, Unwritten))
      continue;
    // Stores to shared and local memory were left out above.
    auto *Parameter = dyn_cast<Argument>(
        getUnderlyingObjectAggressive(Load->getPointerOperand()));
    if (!Parameter || Parameter->hasByValAttr())
      continue;
    Load->setMetadata(LLVMContext::MD_invariant_load,
                      MDNode::get(F.getContext(), {}));
    Changed = true;
  }
  return Changed;
}

} // namespace cuda2ir
