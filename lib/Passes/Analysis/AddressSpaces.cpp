#include "Passes/Analysis/AddressSpaces.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;
using namespace llvm::NVPTXAS;

namespace cuda2ir {

unsigned spaceOf(const Value &Pointer) {
  SmallSetVector<const Value *, 8> Objects;
  auto Add = [&](const Value *V) {
    SmallVector<const Value *> Found;
    getUnderlyingObjects(V, Found);
    Objects.insert_range(Found);
  };
  Add(&Pointer);
  std::optional<unsigned> Common;
  for (size_t Next = 0; Next < Objects.size(); ++Next) {
    unsigned Space = Objects[Next]->getType()->getPointerAddressSpace();
    const auto *Parameter = dyn_cast<Argument>(Objects[Next]);
    if (Parameter && !Parameter->hasByValAttr() &&
        Space == ADDRESS_SPACE_GENERIC) {
      const Function &F = *Parameter->getParent();
      if (F.getCallingConv() == CallingConv::PTX_Kernel) {
        Space = ADDRESS_SPACE_GLOBAL;
      } else if (F.hasLocalLinkage() && all_of(F.uses(), [&](const Use &U) {
                   const auto *Call = dyn_cast<CallBase>(U.getUser());
                   return Call && Call->isCallee(&U) &&
                          Call->getCalledFunction() == &F;
                 })) {
        for (const User *Call : F.users())
          Add(Call->getOperand(Parameter->getArgNo()));
        continue;
      }
    }
    if (Common.value_or(Space) != Space)
      return ADDRESS_SPACE_GENERIC;
    Common = Space;
  }
  return Common.value_or(ADDRESS_SPACE_GENERIC);
}

void markSpace(Value &Pointer, unsigned Space) {
  auto *Parameter = dyn_cast<Argument>(&Pointer);
  BasicBlock::iterator Where;
  if (Parameter)
    Where =
        Parameter->getParent()->getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
  else
    Where = std::next(cast<Instruction>(Pointer).getIterator());
  auto *Placed = new AddrSpaceCastInst(
      &Pointer, PointerType::get(Pointer.getContext(), Space), "placed", Where);
  auto *Generic = new AddrSpaceCastInst(Placed, Pointer.getType(), "", Where);
  Pointer.replaceUsesWithIf(Generic,
                            [&](Use &U) { return U.getUser() != Placed; });
}

} // namespace cuda2ir
