// LLVM infers no address space for `wmma.load` and `wmma.store`. Given a
// generic address, ptxas loads a fragment word by word, where for a shared one
// it uses `ldmatrix`.

#include "Passes/Analysis/AddressSpaces.h"
#include "Passes/Passes.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace llvm::NVPTXAS;

namespace cuda2ir {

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
    unsigned Space = spaceOf(*Address);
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

} // namespace cuda2ir
