// A local array that is indexed at run time lives in local memory. If it is as
// small as a `float4`, choosing among registers is cheaper. Each such access
// becomes one for every element, after which SROA removes the array.
//
//   v[i]   ->   i == 2 ? v[2] : i == 1 ? v[1] : v[0]

#include "Passes/Passes.h"

#include "llvm/Analysis/Utils/Local.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace cuda2ir {
namespace {

constexpr uint64_t MaxElements = 8, MaxSelects = 64;

/// Finds the accesses at a variable offset. False if anything else would keep
/// the array in memory.
bool findIndexed(Value &Pointer, bool IsVariable,
                 SmallVectorImpl<Instruction *> &Indexed) {
  return all_of(Pointer.users(), [&](User *U) {
    auto *I = cast<Instruction>(U);
    if (auto *Step = dyn_cast<GetElementPtrInst>(I))
      return Step->getType()->isPointerTy() &&
             findIndexed(*Step, IsVariable || !Step->hasAllConstantIndices(),
                         Indexed);
    if (I->isLifetimeStartOrEnd())
      return true;
    if (!isa<LoadInst, StoreInst>(I) || I->isVolatile() || I->isAtomic() ||
        (isa<StoreInst>(I) && I->getOperand(0) == &Pointer))
      return false;
    if (IsVariable)
      Indexed.push_back(I);
    return true;
  });
}

void replaceAccess(Instruction &Access, AllocaInst &Slot, uint64_t Size) {
  const DataLayout &Layout = Slot.getDataLayout();
  IRBuilder<> B(&Access);
  Value *Offset = B.getInt32(0);
  for (Value *Pointer = getLoadStorePointerOperand(&Access); Pointer != &Slot;
       Pointer = cast<GetElementPtrInst>(Pointer)->getPointerOperand())
    Offset = B.CreateAdd(
        B.CreateTrunc(emitGEPOffset(&B, Layout, cast<User>(Pointer)),
                      B.getInt32Ty()),
        Offset);

  Type *T = getLoadStoreType(&Access);
  uint64_t Stride = Layout.getTypeStoreSize(T);
  Value *Chosen = nullptr;
  for (uint64_t At = 0; At + Stride <= Size; At += Stride) {
    Value *Pointer = B.CreateInBoundsPtrAdd(&Slot, B.getInt64(At));
    Value *Old = B.CreateAlignedLoad(T, Pointer, Align(Stride));
    Value *IsHere = B.CreateICmpEQ(Offset, B.getInt32(At));
    if (isa<StoreInst>(Access))
      B.CreateAlignedStore(B.CreateSelect(IsHere, Access.getOperand(0), Old),
                           Pointer, Align(Stride));
    else
      Chosen = Chosen ? B.CreateSelect(IsHere, Old, Chosen) : Old;
  }
  if (Chosen)
    Access.replaceAllUsesWith(Chosen);
  Value *Address = getLoadStorePointerOperand(&Access);
  Access.eraseFromParent();
  // SROA gives up at a variable index, even an unused one.
  while (Address != &Slot && Address->use_empty()) {
    auto *Step = cast<GetElementPtrInst>(Address);
    Address = Step->getPointerOperand();
    Step->eraseFromParent();
  }
}

bool selectIn(AllocaInst &Slot) {
  const DataLayout &Layout = Slot.getDataLayout();
  std::optional<TypeSize> Size = Slot.getAllocationSize(Layout);
  SmallVector<Instruction *> Indexed;
  if (!Size || !findIndexed(Slot, false, Indexed) || Indexed.empty())
    return false;
  uint64_t Selects = 0;
  for (Instruction *Access : Indexed) {
    Type *T = getLoadStoreType(Access);
    uint64_t Stride = Layout.getTypeStoreSize(T);
    if (!T->isSingleValueType() || T->isVectorTy() || !isPowerOf2_64(Stride))
      return false;
    // Alignment is what shows that an access is to a whole element.
    uint64_t Elements = Size->getFixedValue() / Stride;
    if (getLoadStoreAlignment(Access) < Stride || Slot.getAlign() < Stride ||
        !Elements || Elements > MaxElements)
      return false;
    Selects += Elements;
  }
  if (Selects > MaxSelects)
    return false;
  for (Instruction *Access : Indexed)
    replaceAccess(*Access, Slot, Size->getFixedValue());
  // An element that is not chosen keeps its old value. So in a loop, the values
  // of the last iteration would stay in registers until the next one.
  for (User *U : to_vector(Slot.users()))
    if (auto *Start = dyn_cast<IntrinsicInst>(U);
        Start && Start->getIntrinsicID() == Intrinsic::lifetime_start)
      IRBuilder<>(Start->getNextNode())
          .CreateMemSet(&Slot,
                        ConstantInt::get(Type::getInt8Ty(Slot.getContext()), 0),
                        Size->getFixedValue(), Slot.getAlign());
  return true;
}

} // namespace

bool selectElements(Function &F, FunctionAnalysisManager &) {
  SmallVector<AllocaInst *> Slots;
  for (Instruction &I : F.getEntryBlock())
    if (auto *Slot = dyn_cast<AllocaInst>(&I);
        Slot && !Slot->hasMetadata(RarelyUsedMetadata))
      Slots.push_back(Slot);
  bool Changed = false;
  for (AllocaInst *Slot : Slots)
    Changed |= selectIn(*Slot);
  return Changed;
}

} // namespace cuda2ir
