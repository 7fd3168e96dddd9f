// In an unrolled loop over `tile[t / 16 * 16 + i]`, InstCombine finds that the
// last index needs no mask. That access then has an address of its own, and
// drops out of the vector that its neighbours make.
//
//   %base = and i32 %t, -16
//   %last = or i32 %t, 15      ->   %last = or disjoint i32 %base, 15

#include "Passes/Passes.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace cuda2ir {

bool restoreOffsets(Function &F, FunctionAnalysisManager &) {
  DominatorTree Tree(F);
  bool Changed = false;
  for (Instruction &I : instructions(F)) {
    Value *X;
    const APInt *Offset, *Mask;
    if (!match(&I, m_Or(m_Value(X), m_APInt(Offset))) || isa<Constant>(X) ||
        cast<PossiblyDisjointInst>(I).isDisjoint())
      continue;
    APInt Zero = computeKnownBits(X, F.getDataLayout()).Zero;
    auto Base = find_if(X->users(), [&](User *U) {
      return match(U, m_And(m_Specific(X), m_APInt(Mask))) &&
             (*Mask | Zero) == (~*Offset | Zero) && Tree.dominates(U, &I);
    });
    if (Base == X->user_end())
      continue;
    I.setOperand(0, *Base);
    cast<PossiblyDisjointInst>(I).setIsDisjoint(true);
    Changed = true;
  }
  return Changed;
}

} // namespace cuda2ir
