// To LLVM, inline PTX that is not volatile depends only on its operands. nvcc
// does not merge two of them across a store, and code relies on that: the
// toolkit's own __ldcg of a __half is such a load. So PTX that has an address,
// or reads a counter, gets the effects that its text shows.
//
// On the other hand, Clang takes all inline PTX to involve other threads, and
// volatile PTX to write memory. Arithmetic does neither, so a loop with __half
// or __dp4a can be optimised like any other.

#include "Passes/Passes.h"
#include "Ptx/Effects.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace cuda2ir {

static MemoryEffects memoryEffectsOf(std::vector<ptx::Statement> Code) {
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

/// Whether the PTX only computes its results from its operands. Other PTX may
/// be meant as a barrier, or share a register or a carry with its neighbours.
static bool isArithmetic(ArrayRef<ptx::Statement> Code) {
  SmallVector<std::string_view> Declared{"_"};
  auto IsOwn = [&](const ptx::Term &Each) {
    return Each.templateOperand() || is_contained(Declared, Each.Name) ||
           (!Each.Name.empty() && isDigit(Each.Name[0]));
  };
  int Depth = 0;
  bool Computes = false;
  for (const ptx::Statement &S : Code) {
    if (S.Kind == ptx::Statement::Open || S.Kind == ptx::Statement::Close) {
      Depth += S.Kind == ptx::Statement::Open ? 1 : -1;
      continue;
    }
    if (S.Name == ".reg" && Depth > 0) {
      append_range(Declared, S.Words);
      continue;
    }
    if (effectsOf(S) || resultsOf(S).empty() || S.has("cc") ||
        is_contained({"addc", "subc", "madc"}, S.mnemonic()) ||
        (S.Guard && !IsOwn(*S.Guard)) ||
        any_of(S.Operands, [&](const ptx::Operand &Each) {
          return !all_of(Each.Terms, IsOwn);
        }))
      return false;
    Computes = true;
  }
  return Computes && !Depth;
}

static bool describe(CallInst &Call, const InlineAsm &Asm) {
  std::vector<ptx::Statement> Code =
      ptx::parse(Asm.getAsmString(), ptx::Syntax::Template);
  if (isArithmetic(Code) && !Asm.getConstraintString().contains("~{memory}")) {
    Call.setNotConvergent();
    Call.addFnAttr(Attribute::WillReturn);
    if (Asm.hasSideEffects())
      Call.setOnlyAccessesInaccessibleMemory();
    return true;
  }
  if (Asm.hasSideEffects())
    return false;
  MemoryEffects Effects = memoryEffectsOf(std::move(Code));
  if (Effects.doesNotAccessMemory())
    return false;
  // The optimiser goes by the attribute, and the back end by the flag.
  Call.setMemoryEffects(Call.getMemoryEffects() | Effects);
  Call.setCalledOperand(InlineAsm::get(
      Asm.getFunctionType(), Asm.getAsmString(), Asm.getConstraintString(),
      /*hasSideEffects=*/true));
  return true;
}

bool orderInlinePtx(Module &M) {
  bool Changed = false;
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallInst>(&I); Call && Call->isInlineAsm())
        Changed |= describe(*Call, *cast<InlineAsm>(Call->getCalledOperand()));
  return Changed;
}

} // namespace cuda2ir
