// NVPTX uses `ld.global.nc` for a kernel's own `const __restrict__` parameters.
// Those of an inlined function are left as alias scopes, which hold only during
// one call. So a load is marked when that call runs at most once, and nothing
// else in the kernel writes global memory.
//
// `__restrict__` speaks of one thread, and the read-only cache may hold data
// from before another thread wrote it. So no load that follows a wait for other
// threads uses that cache, be it through a parameter or through a scope.

#include "Passes/Passes.h"
#include "Ptx/Effects.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InlineAsm.h"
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

/// LLVM says that a barrier writes memory, to keep accesses on their side.
bool isBarrier(const Instruction &I) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return Call && Call->isConvergent() &&
         none_of(Call->args(),
                 [](const Value *V) { return V->getType()->isPointerTy(); });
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

/// A fence of the whole GPU, or a wait for an earlier kernel.
bool isFence(const Instruction &I) {
  if (const auto *Load = dyn_cast<LoadInst>(&I))
    return isAcquireOrStronger(Load->getOrdering());
  if (const auto *Update = dyn_cast<AtomicRMWInst>(&I))
    return isAcquireOrStronger(Update->getOrdering());
  if (const auto *Swap = dyn_cast<AtomicCmpXchgInst>(&I))
    return isAcquireOrStronger(Swap->getMergedOrdering());
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call || !Call->mayWriteToMemory())
    return isa<FenceInst>(I);
  if (const auto *Asm = dyn_cast<InlineAsm>(Call->getCalledOperand()))
    return effectsOf(ptx::parse(Asm->getAsmString(), ptx::Syntax::Template)) &
           ptx::AcquiresFromDevice;
  const Function *Callee = Call->getCalledFunction();
  if (!Callee || !Callee->isDeclaration())
    return !Call->hasFnAttr(Attribute::NoSync);
  // The intrinsics of fences are named after their instructions.
  StringRef Opcode = Callee->getName();
  return Callee->isTargetIntrinsic() && Opcode.consume_front("llvm.nvvm.") &&
         effectsOf(ptx::parse((Opcode + ";").str(), ptx::Syntax::Module)) &
             ptx::AcquiresFromDevice;
}

using InstructionSet = SmallPtrSet<const Instruction *, 32>;

/// The instructions that may run after one that IsStart accepts.
InstructionSet following(Function &F,
                         function_ref<bool(const Instruction &)> IsStart) {
  InstructionSet After;
  df_iterator_default_set<BasicBlock *> Visited;
  for (BasicBlock &Block : F) {
    auto Start = find_if(Block, IsStart);
    if (Start == Block.end())
      continue;
    After.insert_range(make_pointer_range(make_range(++Start, Block.end())));
    for (BasicBlock *Next : successors(&Block))
      for (BasicBlock *Later : depth_first_ext(Next, Visited))
        After.insert_range(make_pointer_range(*Later));
  }
  return After;
}

void markInvariant(LoadInst &Load) {
  Load.setMetadata(LLVMContext::MD_invariant_load,
                   MDNode::get(Load.getContext(), {}));
}

/// LLVM takes a pointer for written once it is cast to an integer, as in a test
/// of its alignment. It is not, if each write is known to be to something else.
bool markUnwrittenParameters(Function &F) {
  SmallVector<const Value *> Written;
  for (Instruction &I : instructions(F)) {
    if (!mayWriteGlobalMemory(I) || isBarrier(I))
      continue;
    if (!isa<StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(I))
      return false;
    getUnderlyingObjects(I.getOperand(isa<StoreInst>(I)), Written, nullptr, 0);
  }
  if (!all_of(Written, IsaPred<Argument, GlobalVariable, AllocaInst>))
    return false;
  bool Changed = false;
  for (Argument &Parameter : F.args())
    if (Parameter.hasNoAliasAttr() && !Parameter.onlyReadsMemory() &&
        !Parameter.hasByValAttr() &&
        !Parameter.hasAttribute(Attribute::WriteOnly) &&
        !is_contained(Written, &Parameter)) {
      Parameter.addAttr(Attribute::ReadOnly);
      Changed = true;
    }
  return Changed;
}

/// Takes `noalias` from each parameter that is read after a fence, so that
/// NVPTX leaves it alone. Marks the loads before any fence, since NVPTX misses
/// some, such as those after an unrolled loop.
bool limitParameters(Function &F) {
  auto IsReadOnly = [](const Argument &Parameter) {
    return Parameter.hasNoAliasAttr() && Parameter.onlyReadsMemory() &&
           !Parameter.hasByValAttr();
  };
  if (none_of(F.args(), IsReadOnly))
    return false;
  InstructionSet Fenced = following(F, isFence);
  SmallPtrSet<const Value *, 8> ReadLate;
  for (Instruction &I : instructions(F)) {
    auto *Load = dyn_cast<LoadInst>(&I);
    if (!Load || !Load->isSimple())
      continue;
    SmallVector<const Value *> Objects;
    getUnderlyingObjects(Load->getPointerOperand(), Objects, nullptr, 0);
    if (Fenced.contains(Load))
      ReadLate.insert_range(Objects);
    else if (all_of(Objects, [&](const Value *Object) {
               const auto *Parameter = dyn_cast<Argument>(Object);
               return Parameter ? IsReadOnly(*Parameter)
                                : isa<UndefValue>(Object);
             }))
      markInvariant(*Load);
  }
  for (Argument &Parameter : F.args())
    if (IsReadOnly(Parameter) && ReadLate.contains(&Parameter))
      Parameter.removeAttr(Attribute::NoAlias);
  return true;
}

bool markScopedLoads(Function &F) {
  ScopeSet Unwritten = scopesEnteredOnce(F);
  for (Instruction &I : instructions(F))
    if (!Unwritten.empty() && mayWriteGlobalMemory(I)) {
      MDNode *Apart = I.getMetadata(LLVMContext::MD_noalias);
      Unwritten.remove_if([&](const Metadata *Scope) {
        return !Apart || !is_contained(Apart->operands(), Scope);
      });
    }
  if (Unwritten.empty())
    return false;

  // Threads call a function with different pointers, so what one reads here
  // another may write. It would wait with a flag, or with a barrier after the
  // store.
  InstructionSet AfterStore = following(F, [](const Instruction &I) {
    return isa<StoreInst>(I) && mayWriteGlobalMemory(I);
  });
  InstructionSet AfterWait = following(F, [&](const Instruction &I) {
    return isFence(I) || ((I.isAtomic() || I.isVolatile()) && !I.use_empty()) ||
           (isa<CallBase>(I) && mayWriteGlobalMemory(I) &&
            AfterStore.contains(&I));
  });
  bool Changed = false;
  for (Instruction &I : instructions(F)) {
    auto *Load = dyn_cast<LoadInst>(&I);
    MDNode *Scopes = I.getMetadata(LLVMContext::MD_alias_scope);
    if (!Load || !Load->isSimple() || !Scopes || !staysIn(*Scopes, Unwritten) ||
        AfterWait.contains(Load))
      continue;
    // The check above ignored stores to shared and local memory, so the load
    // must be from global memory.
    auto *Parameter = dyn_cast<Argument>(
        getUnderlyingObjectAggressive(Load->getPointerOperand()));
    if (!Parameter || Parameter->hasByValAttr())
      continue;
    markInvariant(*Load);
    Changed = true;
  }
  return Changed;
}

} // namespace

bool markReadOnlyLoads(Function &F, FunctionAnalysisManager &) {
  if (F.getCallingConv() != CallingConv::PTX_Kernel)
    return false;
  bool Changed = markUnwrittenParameters(F);
  Changed |= limitParameters(F);
  return markScopedLoads(F) || Changed;
}

} // namespace cuda2ir
