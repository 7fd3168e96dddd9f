// To LLVM, inline PTX that is not volatile depends only on its operands. nvcc
// does not merge two of them across a store, and code relies on that: the
// toolkit's own __ldcg of a __half is such a load. So PTX that has an address,
// or reads a counter, gets the effects that its text shows.

#include "Passes/Passes.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace cuda2ir {

static MemoryEffects effectsOf(StringRef Text) {
  static const Regex Changing("%(clock|globaltimer|pm[0-7])");
  static const Regex ReadOnlyData(
      "^[[:space:]{]*(ld\\.global\\.nc|tex)\\.[^;]*;"
      "[[:space:]}]*$");
  static const Regex Writing("(^|[^[:alnum:]_.])(st|stmatrix|sust|sured|atom|"
                             "red|cp|mbarrier|multimem|tcgen05)\\.");
  if (Changing.match(Text))
    return MemoryEffects::unknown();
  if (!Text.contains('[') || ReadOnlyData.match(Text))
    return MemoryEffects::none();
  return Writing.match(Text) ? MemoryEffects::unknown()
                             : MemoryEffects::readOnly();
}

bool orderInlinePtx(Module &M) {
  bool Changed = false;
  for (Function &F : M)
    for (Instruction &I : instructions(F)) {
      auto *Call = dyn_cast<CallInst>(&I);
      auto *Asm =
          Call ? dyn_cast<InlineAsm>(Call->getCalledOperand()) : nullptr;
      if (!Asm || Asm->hasSideEffects())
        continue;
      MemoryEffects Effects = effectsOf(Asm->getAsmString());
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
