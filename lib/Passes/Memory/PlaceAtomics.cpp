// NVPTX finds the address space of an IR atomic, but not of those that
// LowerAtomics.cpp writes as inline PTX. A generic atomic on shared memory is
// far slower than a shared one.
//
//   atom.cta.add.u32 $0, [$1], $2;   ->   atom.cta.shared.add.u32 $0, [$1], $2;

#include "Passes/Analysis/AddressSpaces.h"
#include "Passes/Passes.h"
#include "Ptx/Parser.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace llvm::NVPTXAS;

namespace cuda2ir {

/// Whether Text is written as LowerAtomics.cpp writes an atomic: with a scope,
/// an operation and a scalar type, but no address space.
static bool isGenericAtomic(StringRef Text) {
  std::vector<ptx::Statement> Code = ptx::parse(Text, ptx::Syntax::Template);
  if (Code.size() != 1 || Code[0].mnemonic() != "atom" ||
      !Text.consume_front(Code[0].Name))
    return false;
  SmallVector<StringRef> Parts;
  StringRef(Code[0].Name).split(Parts, '.');
  return Parts.size() == 4 && is_contained({"cta", "gpu", "sys"}, Parts[1]) &&
         is_contained({"16", "32", "64"}, Parts[3].substr(1)) &&
         (Text == " $0, [$1], $2;" || Text == " $0, [$1], $2, $3;");
}

bool placeAtomics(Function &F, FunctionAnalysisManager &) {
  bool Changed = false;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Call = dyn_cast<CallInst>(&I);
    auto *Asm = Call ? dyn_cast<InlineAsm>(Call->getCalledOperand()) : nullptr;
    if (!Asm || !isGenericAtomic(Asm->getAsmString()) ||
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
    std::string Text = Asm->getAsmString().str();
    Text.insert(strlen("atom.cta"),
                Space == ADDRESS_SPACE_GLOBAL ? ".global" : ".shared");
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
