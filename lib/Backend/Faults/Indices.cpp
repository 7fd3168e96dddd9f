// Three of the back end's passes take the sum in `p[(signed char)(x + 2)]` to
// be two elements after `p[x]`, although it may wrap:
// SeparateConstOffsetFromGEP (llvm-project PR 221381), straight-line strength
// reduction (204278) and the load and store vectoriser (223500). So while they
// run, such an index comes out of an empty piece of inline assembly.
//
// A 32-bit sum with a small constant is left alone, since most addresses owe
// their constant offsets to one. If it wraps, it lands over 2^30 elements from
// the pointer.

#include "Backend/Faults/Faults.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace cuda2ir {
namespace {

/// The attribute of the calls that hide an index.
constexpr StringRef Marker = "cuda2ir.hidden-index";

bool isLargeConstant(const Value *V) {
  const APInt *Constant;
  return match(V, m_APInt(Constant)) && Constant->abs().uge(1 << 30);
}

/// Whether Narrow, which is about to be extended, may have wrapped to an index
/// that is valid.
bool mayWrapIntoRange(const Instruction &Narrow) {
  if (isa<TruncInst>(Narrow))
    return true;
  if (Narrow.getType()->getIntegerBitWidth() < 32)
    return isa<BinaryOperator, PHINode>(Narrow);
  return (match(&Narrow, m_Add(m_Value(), m_Value())) ||
          match(&Narrow, m_Sub(m_Value(), m_Value())) ||
          match(&Narrow, m_Xor(m_Value(), m_Value()))) &&
         any_of(Narrow.operand_values(), isLargeConstant);
}

void hide(Use &U) {
  Type *T = U->getType();
  CallInst *Copy =
      IRBuilder<>(cast<Instruction>(U.getUser()))
          .CreateCall(
              InlineAsm::get(FunctionType::get(T, T, false), "", "=r,0", false),
              U.get());
  Copy->setDoesNotAccessMemory();
  Copy->setDoesNotThrow();
  Copy->addFnAttr(Attribute::WillReturn);
  Copy->addFnAttr(Attribute::get(T->getContext(), Marker));
  U = Copy;
}

} // namespace

void hideWrappingIndices(Function &F) {
  SmallVector<Use *> Pending;
  for (Instruction &I : instructions(F))
    if (auto *Address = dyn_cast<GetElementPtrInst>(&I))
      append_range(Pending, make_pointer_range(Address->indices()));

  SmallPtrSet<Instruction *, 32> Seen;
  while (!Pending.empty()) {
    Use &U = *Pending.pop_back_val();
    auto *Index = dyn_cast<Instruction>(U.get());
    if (!Index || !Index->getType()->isIntegerTy())
      continue;
    // An address extends a narrow index by itself.
    bool Extended = isa<SExtInst, ZExtInst, GetElementPtrInst>(U.getUser()) &&
                    Index->getType()->getIntegerBitWidth() < 64;
    if (Extended && mayWrapIntoRange(*Index))
      hide(U);
    else if (isa<BinaryOperator, SExtInst, ZExtInst, TruncInst>(Index) &&
             Seen.insert(Index).second)
      append_range(Pending, make_pointer_range(Index->operands()));
  }
}

void revealIndices(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Call = dyn_cast<CallInst>(&I);
    if (!Call || !Call->hasFnAttr(Marker))
      continue;
    Call->replaceAllUsesWith(Call->getArgOperand(0));
    Call->eraseFromParent();
  }
}

} // namespace cuda2ir
