#include "Passes/Analysis/AddressSpaces.h"

#include "Kernel/Metadata.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Instructions.h"

#include "Support/Assert.h"

using namespace llvm;
using namespace llvm::NVPTXAS;

namespace cuda2ir {

static bool hasOnlyDirectCalls(const Function &F) {
  return F.hasLocalLinkage() && all_of(F.uses(), [&](const Use &U) {
           const auto *Call = dyn_cast<CallBase>(U.getUser());
           return Call && Call->isCallee(&U) && Call->getCalledFunction() == &F;
         });
}

unsigned spaceOf(const Value &Pointer, bool InCallers) {
  if (unsigned Stated = Pointer.getType()->getPointerAddressSpace())
    return Stated;
  SmallSetVector<const Value *, 8> Objects;
  auto Add = [&](const Value *V) {
    SmallVector<const Value *> Found;
    getUnderlyingObjects(V, Found);
    Objects.insert_range(Found);
  };
  Add(&Pointer);
  std::optional<unsigned> Common;
  for (size_t Next = 0; Next < Objects.size(); ++Next) {
    unsigned Space = isa<AllocaInst>(Objects[Next])
                         ? unsigned(ADDRESS_SPACE_LOCAL)
                         : Objects[Next]->getType()->getPointerAddressSpace();
    if (const auto *Parameter = dyn_cast<Argument>(Objects[Next]);
        Parameter && Space == ADDRESS_SPACE_GENERIC) {
      const Function &F = *Parameter->getParent();
      if (isKernel(F)) {
        Space = Parameter->hasByValAttr() ? ADDRESS_SPACE_LOCAL
                                          : ADDRESS_SPACE_GLOBAL;
      } else if (InCallers && !Parameter->hasByValAttr() &&
                 hasOnlyDirectCalls(F)) {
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
  assert(!Pointer.getType()->getPointerAddressSpace() && "it is not generic");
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
