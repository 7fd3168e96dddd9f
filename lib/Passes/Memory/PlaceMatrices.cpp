// LLVM infers no address space for `wmma.load` and `wmma.store`. Given a
// generic address, ptxas loads a fragment word by word, where for a shared one
// it uses `ldmatrix`.

#include "Passes/Loops/Tuning.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;
using namespace llvm::NVPTXAS;

namespace cuda2ir::tuning {

static unsigned spaceOf(const Value *Object) {
  if (const auto *Parameter = dyn_cast<Argument>(Object);
      Parameter &&
      Parameter->getParent()->getCallingConv() == CallingConv::PTX_Kernel &&
      !Parameter->hasByValAttr() &&
      !Object->getType()->getPointerAddressSpace())
    return ADDRESS_SPACE_GLOBAL;
  return Object->getType()->getPointerAddressSpace();
}

bool placeMatrices(Function &F, FunctionAnalysisManager &) {
  bool Changed = false;
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<IntrinsicInst>(&I);
    // Those that touch memory have one overloaded type, their first operand's.
    if (!Call ||
        !Call->getCalledFunction()->getName().starts_with("llvm.nvvm.wmma.") ||
        !Call->getCalledFunction()->getName().ends_with(".p0"))
      continue;
    Value *Address = Call->getArgOperand(0);
    SmallVector<const Value *> Objects;
    getUnderlyingObjects(Address, Objects, nullptr, /*MaxLookup=*/0);
    if (Objects.empty() || !all_equal(map_range(Objects, spaceOf)))
      continue;
    unsigned Space = spaceOf(Objects.front());
    if (Space != ADDRESS_SPACE_SHARED && Space != ADDRESS_SPACE_GLOBAL)
      continue;
    IRBuilder<> B(Call);
    Call->setArgOperand(0, B.CreateAddrSpaceCast(Address, B.getPtrTy(Space)));
    Call->setCalledFunction(Intrinsic::getOrInsertDeclaration(
        F.getParent(), Call->getIntrinsicID(), {B.getPtrTy(Space)}));
    Changed = true;
  }
  return Changed;
}

} // namespace cuda2ir::tuning
