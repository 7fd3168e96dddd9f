// NVPTX finds the address space of an IR atomic, but not of those that
// LowerAtomics.cpp writes as inline PTX. A generic atomic on shared memory is
// far slower than a shared one.
//
//   atom.cta.add.u32 $0, [$1], $2;   ->   atom.cta.shared.add.u32 $0, [$1], $2;

#include "Passes/Analysis/AddressSpaces.h"
#include "Passes/Passes.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace llvm::NVPTXAS;

namespace cuda2ir {

bool placeAtomics(Function &F, FunctionAnalysisManager &) {
  static const Regex Generic("^(atom\\.(cta|gpu|sys))(\\.[a-z]+\\.[subf](16|32|"
                             "64) \\$0, \\[\\$1\\], \\$2(, \\$3)?;)$");
  bool Changed = false;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Call = dyn_cast<CallInst>(&I);
    auto *Asm = Call ? dyn_cast<InlineAsm>(Call->getCalledOperand()) : nullptr;
    SmallVector<StringRef> Parts;
    if (!Asm || !Generic.match(Asm->getAsmString(), &Parts) ||
        !Asm->getConstraintString().starts_with("=") ||
        Call->getType()->isStructTy() || Call->arg_empty() ||
        Call->getArgOperand(0)->getType() !=
            PointerType::get(F.getContext(), 0))
      continue;
    SmallVector<Value *> Arguments(Call->args());
    unsigned Space = spaceOf(*Arguments[0], /*InCallers=*/true);
    if (Space != ADDRESS_SPACE_GLOBAL && Space != ADDRESS_SPACE_SHARED)
      continue;
    IRBuilder<> B(Call);
    Arguments[0] = B.CreatePtrToInt(
        B.CreateAddrSpaceCast(Arguments[0], B.getPtrTy(Space)), B.getInt64Ty());
    SmallVector<Type *> Types;
    for (Value *Argument : Arguments)
      Types.push_back(Argument->getType());
    std::string Text =
        (Parts[1] + (Space == ADDRESS_SPACE_GLOBAL ? ".global" : ".shared") +
         Parts[3])
            .str();
    CallInst *Placed = B.CreateCall(
        InlineAsm::get(FunctionType::get(Call->getType(), Types, false), Text,
                       Asm->getConstraintString(), Asm->hasSideEffects()),
        Arguments);
    Placed->setAttributes(
        Call->getAttributes().removeParamAttributes(F.getContext(), 0));
    Call->replaceAllUsesWith(Placed);
    Call->eraseFromParent();
    Changed = true;
  }
  return Changed;
}

} // namespace cuda2ir
