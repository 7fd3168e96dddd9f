// Loops in which threads take turns, `for (i = first; i < n; i += step)`. They
// are often short, and counting their iterations would take a division. So an
// unrolled copy runs while the end is far off, and the loop itself finishes:
//
//   for (; i < n - 3 * step; i += 4 * step) { four bodies }
//   for (; i < n; i += step) { body }

#include "Passes/Loops/Unrolling.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace cuda2ir {
namespace {

constexpr unsigned Copies = 4;

struct Stride {
  PHINode *Index;
  Value *Step, *End;
  bool Signed;
};

/// ptxas unrolls a loop with a constant step itself, unless it has an atomic.
bool needsUnrolling(const PHINode &Index, const Value &Step) {
  const auto *Known = dyn_cast<ConstantInt>(&Step);
  return !isa<Constant>(Step) ||
         (Known && Known->getValue().sge(WarpSize) &&
          none_of(Index.incoming_values(), IsaPred<Constant>) &&
          any_of(*Index.getParent(), std::mem_fn(&Instruction::isAtomic)));
}

std::optional<Stride> findStride(const Loop &L) {
  BasicBlock *Body = L.getHeader();
  ICmpInst *Test = L.getLatchCmpInst();
  if (L.getNumBlocks() != 1 || !L.getLoopPredecessor() || !Test)
    return std::nullopt;
  CmpInst::Predicate GoesOn = Body->getTerminator()->getSuccessor(0) == Body
                                  ? Test->getPredicate()
                                  : Test->getInversePredicate();
  Value *Next = Test->getOperand(0), *End = Test->getOperand(1);
  if (L.isLoopInvariant(Next)) {
    std::swap(Next, End);
    GoesOn = CmpInst::getSwappedPredicate(GoesOn);
  }
  if (!L.isLoopInvariant(End) ||
      (!ICmpInst::isLT(GoesOn) && !ICmpInst::isLE(GoesOn)))
    return std::nullopt;
  for (PHINode &Index : Body->phis())
    if (Value *Step; Index.getIncomingValueForBlock(Body) == Next &&
                     Index.getType()->getScalarSizeInBits() >= 32 &&
                     match(Next, m_c_Add(m_Specific(&Index), m_Value(Step))) &&
                     L.isLoopInvariant(Step) && needsUnrolling(Index, *Step))
      return Stride{&Index, Step, End, CmpInst::isSigned(GoesOn)};
  return std::nullopt;
}

/// The limit of the unrolled loop. An index below it has at least Copies
/// iterations to go, and does not wrap before the last. If the step is negative
/// or huge, the limit is the lowest number, so that the unrolled loop never
/// runs.
Value *emitLimit(IRBuilder<> &B, const Stride &Each) {
  Type *Int = Each.Step->getType();
  unsigned Bits = Int->getScalarSizeInBits();
  Value *Span = B.CreateMul(Each.Step, ConstantInt::get(Int, Copies - 1));
  Value *Least =
      B.getInt(Each.Signed ? APInt::getSignedMinValue(Bits) : APInt(Bits, 0));
  Value *Fits = B.CreateICmpULE(
      Each.Step, B.getInt(APInt::getSignedMaxValue(Bits).udiv(Copies)));
  Value *Limit = B.CreateBinaryIntrinsic(
      Each.Signed ? Intrinsic::ssub_sat : Intrinsic::usub_sat, Each.End, Span);
  return B.CreateSelect(Fits, Limit, Least, "limit");
}

/// Ends Rest, which follows the copy Last of Body, with that copy's own branch.
void branchLike(BasicBlock &Body, BasicBlock &Rest, ValueToValueMapTy &Last) {
  Instruction *Branch = Body.getTerminator()->clone();
  Branch->insertInto(&Rest, Rest.end());
  Branch->setMetadata(LLVMContext::MD_loop, nullptr);
  RemapInstruction(Branch, Last,
                   RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
  for (BasicBlock *Next : successors(&Body))
    for (PHINode &Phi : Next->phis())
      Phi.addIncoming(Phi.getIncomingValueForBlock(&Body), &Rest);
  for (Instruction &I : Body) {
    SSAUpdater Either;
    Either.Initialize(I.getType(), I.getName());
    for (Use &U : make_early_inc_range(I.uses())) {
      auto *User = cast<Instruction>(U.getUser());
      auto *Phi = dyn_cast<PHINode>(User);
      if ((Phi ? Phi->getIncomingBlock(U) : User->getParent()) == &Body)
        continue;
      Either.AddAvailableValue(&Body, &I);
      Either.AddAvailableValue(&Rest, Last[&I]);
      Either.RewriteUse(U);
    }
  }
}

void unroll(Loop &L, const Stride &Each) {
  BasicBlock *Before = L.getLoopPredecessor(), *Body = L.getHeader();
  L.setLoopAlreadyUnrolled();
  Function *F = Body->getParent();
  auto *Entry = BasicBlock::Create(F->getContext(), "strided.entry", F, Body);
  auto *Unrolled = BasicBlock::Create(F->getContext(), "strided", F, Body);
  auto *Rest = BasicBlock::Create(F->getContext(), "strided.rest", F, Body);
  Before->getTerminator()->replaceSuccessorWith(Body, Entry);
  Body->replacePhiUsesWith(Before, Entry);

  IRBuilder<> B(Entry);
  B.SetCurrentDebugLocation(Body->getTerminator()->getDebugLoc());
  Value *Limit = emitLimit(B, Each);
  auto Branch = [&](Value *Index, BasicBlock *Otherwise) {
    B.CreateCondBr(
        B.CreateICmp(Each.Signed ? CmpInst::ICMP_SLT : CmpInst::ICMP_ULT, Index,
                     Limit),
        Unrolled, Otherwise);
  };
  Branch(Each.Index->getIncomingValueForBlock(Entry), Body);

  B.SetInsertPoint(Unrolled);
  SmallVector<PHINode *> Phis;
  SmallVector<Value *> Values;
  for (PHINode &Phi : Body->phis()) {
    Phis.push_back(B.CreatePHI(Phi.getType(), 2, Phi.getName()));
    Phis.back()->addIncoming(Phi.getIncomingValueForBlock(Entry), Entry);
    Values.push_back(Phis.back());
  }
  ValueToValueMapTy Map;
  for (unsigned Copy = 0; Copy < Copies; ++Copy) {
    for (auto [Phi, Now] : zip(Body->phis(), Values))
      Map[&Phi] = Now;
    for (Instruction &I : make_range(Body->getFirstNonPHIIt(),
                                     Body->getTerminator()->getIterator())) {
      Instruction *Clone = I.clone();
      Clone->insertInto(Unrolled, Unrolled->end());
      RemapInstruction(Clone, Map,
                       RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
      Map[&I] = Clone;
    }
    for (auto [Phi, Now] : zip(Body->phis(), Values)) {
      Value *Next = Phi.getIncomingValueForBlock(Body);
      Now = Map.count(Next) ? static_cast<Value *>(Map[Next]) : Next;
    }
  }
  for (auto [Phi, Now] : zip(Phis, Values))
    Phi->addIncoming(Now, Unrolled);
  Branch(Map[Each.Index->getIncomingValueForBlock(Body)], Rest);
  branchLike(*Body, *Rest, Map);
}

} // namespace

bool unrollStridedLoops(Function &F, FunctionAnalysisManager &Analyses) {
  bool Changed = false;
  for (Loop *L : Analyses.getResult<LoopAnalysis>(F).getLoopsInPreorder()) {
    std::optional<Stride> Found = findStride(*L);
    // The promises of a `__restrict__` parameter hold for one iteration only.
    if (!Found || !waitsForLoads(*L) || pred_size(L->getHeader()) != 2 ||
        any_of(*L->getHeader(), IsaPred<NoAliasScopeDeclInst>))
      continue;
    unroll(*L, *Found);
    Changed = true;
  }
  return Changed;
}

} // namespace cuda2ir
