// LLVM does not unroll a loop with shuffles or votes unless it knows the count,
// since threads with different counts would meet in different copies. If the
// whole block has the same count, they cannot. Unrolling then lets the loads of
// the next iterations start while this one shuffles.

#include "Passes/Analysis/Uniformity.h"
#include "Passes/Loops/Unrolling.h"
#include "Passes/Loops/Versioning.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"
#include "llvm/Transforms/Utils/UnrollLoop.h"

using namespace llvm;

namespace cuda2ir {
namespace {

constexpr unsigned Copies = 4;
/// The largest loop that is unrolled, in the units of sizeOf.
constexpr uint64_t MaxSize = 64;

/// No load could move across a barrier.
bool hasBarrier(const Loop &L) {
  return any_of(L.blocks(), [](const BasicBlock *Block) {
    return any_of(*Block, [](const Instruction &I) {
      const auto *Call = dyn_cast<CallBase>(&I);
      return Call && Call->isConvergent() &&
             !Call->onlyAccessesInaccessibleMemory();
    });
  });
}

/// LLVM finds no count for a loop that might be stuck in a call, and it does
/// not know that a warp operation ends.
void promiseToReturn(const Loop &L, ScalarEvolution &SE) {
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      if (auto *Call = dyn_cast<IntrinsicInst>(&I);
          Call && Call->isConvergent())
        Call->addFnAttr(Attribute::WillReturn);
  SE.forgetLoop(&L);
}

/// The count must also need no division by a variable.
bool hasUniformCount(const Loop &L, ScalarEvolution &SE) {
  const SCEV *BackEdges = SE.getBackedgeTakenCount(&L);
  return !isa<SCEVCouldNotCompute, SCEVConstant>(BackEdges) &&
         !SCEVExprContains(BackEdges, [](const SCEV *S) {
           const auto *Leaf = dyn_cast<SCEVUnknown>(S);
           return isa<SCEVAddRecExpr>(S) ||
                  (isa<SCEVUDivExpr>(S) &&
                   !isa<SCEVConstant>(S->operands()[1])) ||
                  (Leaf && !isUniform(Leaf->getValue()));
         });
}

} // namespace

bool unrollWarpLoops(Function &F, FunctionAnalysisManager &Analyses) {
  auto IsCandidate = [](const Loop *L) {
    return L->isInnermost() && isConvergent(*L) && !hasBarrier(*L) &&
           L->getExitingBlock() && sizeOf(*L) <= MaxSize && hasLoads(*L) &&
           L->isSafeToClone() && hasUnrollTransformation(L) == TM_Unspecified;
  };
  LoopInfo &Loops = Analyses.getResult<LoopAnalysis>(F);
  if (F.getCallingConv() != CallingConv::PTX_Kernel ||
      none_of(Loops.getLoopsInPreorder(), IsCandidate))
    return false;
  return transformLoops(F, Analyses, [&](Loop &L) {
    auto &SE = Analyses.getResult<ScalarEvolutionAnalysis>(F);
    if (!IsCandidate(&L))
      return false;
    promiseToReturn(L, SE);
    if (!hasUniformCount(L, SE))
      return false;
    auto &Dominators = Analyses.getResult<DominatorTreeAnalysis>(F);
    auto &Assumptions = Analyses.getResult<AssumptionAnalysis>(F);
    auto &Costs = Analyses.getResult<TargetIRAnalysis>(F);
    // This leaves L with a count that is a multiple of Copies.
    if (!UnrollRuntimeLoopRemainder(
            &L, Copies, /*AllowExpensiveTripCount=*/true,
            /*UseEpilogRemainder=*/true, /*UnrollRemainder=*/false,
            /*ForgetAllSCEV=*/true, &Loops, &SE, &Dominators, &Assumptions,
            &Costs, /*PreserveLCSSA=*/true, SCEVCheapExpansionBudget,
            /*RuntimeUnrollMultiExit=*/false))
      return false;
    addStringMetadataToLoop(&L, "llvm.loop.unroll.count", Copies);
    return true;
  });
}

} // namespace cuda2ir
