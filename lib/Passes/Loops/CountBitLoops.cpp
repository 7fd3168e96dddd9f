// A loop that clears one bit at a time runs once for each bit that is set:
//
//   do { x &= x - 1; ++n; } while (x);    ->    n += max(popc(x), 1);
//
// LLVM knows this idiom, but not that the GPU has an instruction for it. This
// pass makes such a loop run only its last iteration.

#include "Passes/Passes.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace cuda2ir {

/// Body must be a loop of one block, which ends in Branch.
static bool skipToLast(BasicBlock &Body, BranchInst &Branch) {
  bool LoopsIfTrue = Branch.getSuccessor(0) == &Body;
  CmpInst::Predicate Test = LoopsIfTrue ? CmpInst::ICMP_NE : CmpInst::ICMP_EQ;
  Value *Next = nullptr, *Old = nullptr;
  if (!match(Branch.getCondition(),
             m_SpecificICmp(Test, m_Value(Next), m_Zero())) ||
      !match(Next, m_c_And(m_Value(Old),
                           m_OneUse(m_Add(m_Deferred(Old), m_AllOnes())))))
    return false;
  auto *Bits = dyn_cast<PHINode>(Old);
  if (!Bits || Bits->getParent() != &Body ||
      Bits->getNumIncomingValues() != 2 ||
      Bits->getIncomingValueForBlock(&Body) != Next)
    return false;
  BasicBlock *Before =
      Bits->getIncomingBlock(Bits->getIncomingBlock(0) == &Body);
  auto StepOf = [&](PHINode &Counter) -> ConstantInt * {
    ConstantInt *Step = nullptr;
    return match(Counter.getIncomingValueForBlock(&Body),
                 m_Add(m_Specific(&Counter), m_ConstantInt(Step)))
               ? Step
               : nullptr;
  };
  // The loop must do nothing but count.
  if (Before == &Body || !Bits->hasNUses(2) || !Next->hasNUses(2) ||
      !Branch.getCondition()->hasOneUse() ||
      any_of(Body, std::mem_fn(&Instruction::mayHaveSideEffects)) ||
      any_of(Body.phis(),
             [&](PHINode &Phi) { return &Phi != Bits && !StepOf(Phi); }))
    return false;

  IRBuilder<> B(Before->getTerminator());
  Value *Start = Bits->getIncomingValueForBlock(Before);
  Value *Skipped = B.CreateBinaryIntrinsic(
      Intrinsic::usub_sat, B.CreateUnaryIntrinsic(Intrinsic::ctpop, Start),
      ConstantInt::get(Start->getType(), 1));
  for (PHINode &Counter : Body.phis())
    if (&Counter != Bits)
      Counter.setIncomingValueForBlock(
          Before, B.CreateAdd(Counter.getIncomingValueForBlock(Before),
                              B.CreateMul(B.CreateZExtOrTrunc(
                                              Skipped, Counter.getType()),
                                          StepOf(Counter))));
  Branch.setCondition(B.getInt1(!LoopsIfTrue));
  return true;
}

bool countBitLoops(Function &F, FunctionAnalysisManager &) {
  bool Changed = false;
  for (BasicBlock &Block : F)
    if (auto *Branch = dyn_cast<BranchInst>(Block.getTerminator());
        Branch && Branch->isConditional() &&
        is_contained(Branch->successors(), &Block))
      Changed |= skipToLast(Block, *Branch);
  return Changed;
}

} // namespace cuda2ir
