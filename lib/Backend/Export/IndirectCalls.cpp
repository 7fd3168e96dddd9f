// LLVM 15's llc crashes on a call through a pointer that has a `byval`
// argument. Where all callees are known, they can make the copy themselves.

#include "Backend/Export/Steps.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace cuda2ir::exporting {

static void copyAtEntry(Argument &Parameter) {
  Function &F = *Parameter.getParent();
  IRBuilder<> B(&*F.getEntryBlock().begin());
  Type *Held = Parameter.getParamByValType();
  AllocaInst *Copy = B.CreateAlloca(Held);
  Copy->setAlignment(
      std::max(Copy->getAlign(), Parameter.getParamAlign().valueOrOne()));
  Parameter.replaceAllUsesWith(Copy);
  B.CreateMemCpy(Copy, Copy->getAlign(), &Parameter, Parameter.getParamAlign(),
                 F.getDataLayout().getTypeAllocSize(Held));
  F.removeParamAttrs(Parameter.getArgNo(),
                     AttributeMask(Parameter.getAttributes()));
  F.removeFnAttr(Attribute::Memory);
  F.setLinkage(GlobalValue::InternalLinkage);
  F.setComdat(nullptr);
}

void copyArgumentsInCallees(Module &M) {
  SmallSetVector<Function *, 8> Callees;
  for (Function &F : M)
    if (F.getCallingConv() != CallingConv::PTX_Kernel && F.hasAddressTaken() &&
        any_of(F.args(), std::mem_fn(&Argument::hasByValAttr))) {
      // Code that we do not see may call this one.
      if (F.isDeclaration() || !F.isDiscardableIfUnused())
        return;
      Callees.insert(&F);
    }
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallInst>(&I);
          Call && Call->hasByValArgument() &&
          (Call->isIndirectCall() ||
           Callees.contains(Call->getCalledFunction()))) {
        // The callee now reads its caller's memory.
        Call->setTailCall(false);
        Call->removeFnAttr(Attribute::Memory);
        for (unsigned N = 0; N < Call->arg_size(); ++N)
          if (Call->isByValArgument(N))
            Call->removeParamAttrs(N,
                                   AttributeMask(Call->getParamAttributes(N)));
      }
  for (Function *F : Callees)
    for (Argument &Parameter : F->args())
      if (Parameter.hasByValAttr())
        copyAtEntry(Parameter);
}

} // namespace cuda2ir::exporting
