// To LLVM, inline PTX that is not volatile depends only on its operands. nvcc
// does not merge two of them across a store, and code relies on that: the
// toolkit's own __ldcg of a __half is such a load. So PTX that has an address,
// or reads a counter, gets the effects that its text shows.
//
// LLVM also takes all volatile PTX to write memory. Where it is only
// arithmetic, as the toolkit's __dp4a is, it is told that no load depends on
// it.

#include "Passes/Passes.h"
#include "Ptx/Effects.h"

#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace cuda2ir {

static MemoryEffects memoryEffectsOf(StringRef Text) {
  std::vector<ptx::Statement> Code = ptx::parse(Text, ptx::Syntax::Template);
  ptx::Effects Found = effectsOf(Code);
  if (Found &
      (ptx::WritesMemory | ptx::ReadsClock | ptx::ReadsPerformanceCounter))
    return MemoryEffects::unknown();
  // A lone load of data that never changes may still be merged and moved.
  erase_if(Code, [](const ptx::Statement &S) {
    return S.Kind == ptx::Statement::Open || S.Kind == ptx::Statement::Close;
  });
  bool IsLone = Code.size() == 1 && !Code[0].Guard;
  return Found & ptx::ReadsMemory ||
                 (Found & ptx::ReadsInvariantMemory && !IsLone)
             ? MemoryEffects::readOnly()
             : MemoryEffects::none();
}

/// PTX that has no result, or no text, may be meant as a barrier.
static bool isArithmetic(const InlineAsm &Asm) {
  std::vector<ptx::Statement> Code =
      ptx::parse(Asm.getAsmString(), ptx::Syntax::Template);
  erase_if(Code, [](const ptx::Statement &S) {
    return S.Kind != ptx::Statement::Instruction && !effectsOf(S);
  });
  return !Code.empty() && !Asm.getConstraintString().contains("~{memory}") &&
         all_of(Code, [](const ptx::Statement &S) {
           return !effectsOf(S) && !resultsOf(S).empty();
         });
}

bool orderInlinePtx(Module &M) {
  bool Changed = false;
  for (Function &F : M)
    for (Instruction &I : instructions(F)) {
      auto *Call = dyn_cast<CallInst>(&I);
      auto *Asm =
          Call ? dyn_cast<InlineAsm>(Call->getCalledOperand()) : nullptr;
      if (Asm && Asm->hasSideEffects() && isArithmetic(*Asm)) {
        Call->setOnlyAccessesInaccessibleMemory();
        Changed = true;
      }
      if (!Asm || Asm->hasSideEffects())
        continue;
      MemoryEffects Effects = memoryEffectsOf(Asm->getAsmString());
      if (Effects.doesNotAccessMemory())
        continue;
      // The optimiser goes by the attribute, and the back end by the flag.
      Call->setMemoryEffects(Call->getMemoryEffects() | Effects);
      Call->setCalledOperand(
          InlineAsm::get(Asm->getFunctionType(), Asm->getAsmString(),
                         Asm->getConstraintString(), /*hasSideEffects=*/true));
      Changed = true;
    }
  return Changed;
}

} // namespace cuda2ir
