// A struct that is passed on by value, or captured by a lambda, is copied. If
// the copy is indexed at run time, it stays in local memory. Where neither the
// copy nor the original is written afterwards, the original is read in its
// place.
//
// A kernel parameter that is written does need a copy. It is made here, since
// NVPTX would make it a byte at a time.

#include "Passes/Passes.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;

namespace cuda2ir {
namespace {

/// What is done with a variable's address.
struct Uses {
  SmallVector<Use *> Reads;
  SmallVector<Instruction *> Markers; ///< Of its lifetime.
  SmallVector<Use *> Others;          ///< Writes, and ways to escape.
  bool IsMerged = false;              ///< With another address.

  explicit Uses(Value &Variable) {
    SmallSetVector<Value *, 16> Addresses;
    Addresses.insert(&Variable);
    for (size_t Next = 0; Next < Addresses.size(); ++Next)
      for (Use &U : Addresses[Next]->uses()) {
        auto *I = cast<Instruction>(U.getUser());
        IsMerged |= isa<PHINode, SelectInst>(I);
        if (isa<GetElementPtrInst, PHINode, SelectInst>(I))
          Addresses.insert(I);
        else if (I->isLifetimeStartOrEnd())
          Markers.push_back(I);
        else if (!comparesWithin(*I, Variable))
          (isRead(U) ? Reads : Others).push_back(&U);
      }
  }

private:
  static bool comparesWithin(Instruction &I, Value &Variable) {
    return isa<ICmpInst>(I) && all_of(I.operands(), [&](Value *Side) {
             return getUnderlyingObjectAggressive(Side) == &Variable;
           });
  }

  static bool isRead(const Use &U) {
    if (auto *Load = dyn_cast<LoadInst>(U.getUser()))
      return Load->isSimple();
    auto *Call = dyn_cast<CallInst>(U.getUser());
    if (!Call || !Call->isArgOperand(&U) || Call->isVolatile())
      return false;
    unsigned Index = Call->getArgOperandNo(&U);
    return Call->isByValArgument(Index) ||
           (Call->onlyReadsMemory(Index) && Call->doesNotCapture(Index));
  }
};

bool isPlainWrite(const Use &U) {
  if (isa<StoreInst>(U.getUser()))
    return U.getOperandNo() == StoreInst::getPointerOperandIndex();
  return isa<MemIntrinsic>(U.getUser()) && U.getOperandNo() == 0;
}

bool isFinalAt(MemCpyInst &Copy, Value &Original, const DominatorTree &Tree) {
  if (auto *Global = dyn_cast<GlobalVariable>(&Original))
    return Global->getAddressSpace() == NVPTXAS::ADDRESS_SPACE_CONST;
  auto *Parameter = dyn_cast<Argument>(&Original);
  auto *Slot = dyn_cast<AllocaInst>(&Original);
  if (Parameter ? !Parameter->hasByValAttr() : !Slot || !Slot->isStaticAlloca())
    return false;
  return all_of(Uses(Original).Others, [&](Use *U) {
    return isPlainWrite(*U) &&
           !isPotentiallyReachable(&Copy, cast<Instruction>(U->getUser()),
                                   nullptr, &Tree);
  });
}

/// Whether Copy's source still names the bytes that were copied, wherever Slot
/// is used. In a loop, an address from an earlier round would not.
bool sourceReaches(MemCpyInst &Copy, AllocaInst &Slot, const Uses &Used,
                   const DominatorTree &Tree) {
  auto *Source = dyn_cast<Instruction>(Copy.getRawSource());
  if (!Source || isa<AllocaInst>(Source))
    return true;
  bool RunsOnce = Source->getParent()->isEntryBlock();
  return (RunsOnce || !Used.IsMerged) && all_of(Slot.uses(), [&](Use &U) {
           return U.getUser() == &Copy ||
                  is_contained(Used.Markers, U.getUser()) ||
                  Tree.dominates(RunsOnce ? Source : &Copy, U);
         });
}

bool forward(AllocaInst &Slot, const DominatorTree &Tree) {
  Uses Used(Slot);
  if (Used.Others.size() != 1)
    return false;
  auto *Copy = dyn_cast<MemCpyInst>(Used.Others[0]->getUser());
  if (!Copy || Copy->isVolatile() || Copy->getRawDest() != &Slot)
    return false;
  Value *Source = Copy->getRawSource();
  Value *Original = getUnderlyingObject(Source);
  auto *Length = dyn_cast<ConstantInt>(Copy->getLength());
  std::optional<TypeSize> Size = Slot.getAllocationSize(Slot.getDataLayout());
  if (!Length || !Size || Length->getZExtValue() != Size->getFixedValue() ||
      Source->getType() != Slot.getType() ||
      !isFinalAt(*Copy, *Original, Tree) ||
      !sourceReaches(*Copy, Slot, Used, Tree))
    return false;

  // A callee may rely on the copy's alignment.
  Align Known = Copy->getSourceAlign().valueOrOne();
  if (Known < Slot.getAlign() &&
      !all_of(
          Used.Reads,
          [](Use *U) { return isa<LoadInst, MemTransferInst>(U->getUser()); }))
    return false;
  for (Use *Read : Used.Reads) {
    if (auto *Load = dyn_cast<LoadInst>(Read->getUser()))
      Load->setAlignment(std::min(Load->getAlign(), Known));
    else if (auto *Onward = dyn_cast<MemTransferInst>(Read->getUser()))
      Onward->setSourceAlignment(
          std::min(Onward->getSourceAlign().valueOrOne(), Known));
    // Alias metadata may say that this read is apart from the original.
    cast<Instruction>(Read->getUser())->setAAMetadata(AAMDNodes());
  }
  // The original now has to live as long as the copy did.
  if (isa<AllocaInst>(Original))
    append_range(Used.Markers, Uses(*Original).Markers);
  for (Instruction *Marker : Used.Markers)
    Marker->eraseFromParent();
  Copy->eraseFromParent();
  if (auto *Later = dyn_cast<AllocaInst>(Source);
      Later && Slot.comesBefore(Later))
    Later->moveBefore(Slot.getIterator());
  Slot.replaceAllUsesWith(Source);
  Slot.eraseFromParent();
  return true;
}

bool copyIfWritten(Argument &Parameter) {
  Function &F = *Parameter.getParent();
  if (!Parameter.hasByValAttr() ||
      Parameter.hasAttribute(Attribute::ReadOnly) ||
      F.getAttributes().hasParamAttr(Parameter.getArgNo(),
                                     "nvvm.grid_constant") ||
      Uses(Parameter).Others.empty())
    return false;
  Type *T = Parameter.getParamByValType();
  Align Given = Parameter.getParamAlign().valueOrOne();
  IRBuilder<> B(&F.getEntryBlock(), F.getEntryBlock().begin());
  AllocaInst *Slot = B.CreateAlloca(T, nullptr, Parameter.getName() + ".copy");
  Slot->setAlignment(std::max(Slot->getAlign(), Given));
  Parameter.replaceAllUsesWith(Slot);
  // These said how the parameter was used, and now it is only read.
  for (Attribute::AttrKind Stale :
       {Attribute::WriteOnly, Attribute::ReadNone, Attribute::Initializes})
    Parameter.removeAttr(Stale);
  F.setMemoryEffects(F.getMemoryEffects() |
                     MemoryEffects::argMemOnly(ModRefInfo::Ref));
  B.SetInsertPointPastAllocas(&F);
  B.CreateMemCpy(Slot, Slot->getAlign(), &Parameter, Given,
                 F.getDataLayout().getTypeAllocSize(T));
  return true;
}

} // namespace

bool forwardParameters(Function &F, FunctionAnalysisManager &) {
  DominatorTree Tree(F);
  bool Changed = false;
  // A copy of a copy can go once the first has gone.
  for (bool Again = true; Again; Changed |= Again) {
    Again = false;
    SmallVector<AllocaInst *> Slots;
    for (Instruction &I : F.getEntryBlock())
      if (auto *Slot = dyn_cast<AllocaInst>(&I))
        Slots.push_back(Slot);
    for (AllocaInst *Slot : Slots)
      Again |= forward(*Slot, Tree);
  }
  if (F.getCallingConv() == CallingConv::PTX_Kernel)
    for (Argument &Parameter : F.args())
      Changed |= copyIfWritten(Parameter);
  return Changed;
}

} // namespace cuda2ir
