// LLVM infers no address space for `wmma.load` and `wmma.store`. Given a
// generic address, ptxas loads a fragment word by word, where for a shared one
// it uses `ldmatrix`. For `ldmatrix` itself, it converts each generic address
// on its own, and keeps no constant offset in the instruction.

#include "Passes/Analysis/AddressSpaces.h"
#include "Passes/Passes.h"
#include "Ptx/Parser.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace llvm::NVPTXAS;

namespace cuda2ir {

/// Inline PTX that is one `ldmatrix` or `stmatrix` with a generic address. That
/// must lie in shared memory, so the instruction can take a shared one.
static bool placeInlinePtx(CallInst &Call) {
  auto *Asm = cast<InlineAsm>(Call.getCalledOperand());
  std::string Text = Asm->getAsmString().str();
  if (!StringRef(Text).contains("matrix.sync") || Call.getNumOperandBundles())
    return false;
  std::vector<ptx::Statement> Code = ptx::parse(Text, ptx::Syntax::Template);
  if (Code.size() != 1 ||
      !is_contained({"ldmatrix", "stmatrix"}, Code[0].mnemonic()) ||
      StringRef(Text).contains(".shared") || !Code[0].has("b16"))
    return false;
  auto Address = std::ranges::find(Code[0].Operands, ptx::Operand::Address,
                                   &ptx::Operand::Kind);
  if (Address == Code[0].Operands.end() || Address->Terms.size() != 1)
    return false;
  SmallVector<StringRef> Constraints;
  Asm->getConstraintString().split(Constraints, ',');
  unsigned Outputs = count_if(
      Constraints, [](StringRef Each) { return Each.starts_with("="); });
  std::optional<unsigned> Number = Address->Terms[0].templateOperand();
  if (!Number || *Number < Outputs || *Number >= Constraints.size() ||
      Constraints[*Number] != "l" || Asm->getConstraintString().contains('*'))
    return false;

  IRBuilder<> B(&Call);
  Use &Operand = Call.getArgOperandUse(*Number - Outputs);
  Value *Generic = B.CreateBitOrPointerCast(Operand, B.getPtrTy());
  Operand = B.CreatePtrToInt(
      B.CreateAddrSpaceCast(Generic, B.getPtrTy(ADDRESS_SPACE_SHARED)),
      B.getInt32Ty());
  Call.removeParamAttrs(
      Operand.getOperandNo(),
      AttributeMask(Call.getParamAttributes(Operand.getOperandNo())));
  Constraints[*Number] = "r";
  Text.insert(Text.find(".b16", Text.find(Code[0].Name)), ".shared");
  auto *Type = FunctionType::get(
      Call.getType(),
      map_to_vector(Call.args(), [](Value *Each) { return Each->getType(); }),
      false);
  Call.setCalledFunction(Type,
                         InlineAsm::get(Type, Text, join(Constraints, ","),
                                        Asm->hasSideEffects()));
  return true;
}

bool placeMatrices(Function &F, FunctionAnalysisManager &) {
  bool Changed = false;
  for (Instruction &I : instructions(F)) {
    if (auto *Ptx = dyn_cast<CallInst>(&I); Ptx && Ptx->isInlineAsm())
      Changed |= placeInlinePtx(*Ptx);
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
