// A `goto` into a loop gives it two entries. If the threads of a warp enter by
// different ones, ptxas still keeps the loop's counter in a register that they
// all share. So each such loop gets a single header, which then branches.

#include "Backend/Faults/Faults.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Utils/FixIrreducible.h"
#include "llvm/Transforms/Utils/LowerSwitch.h"

using namespace llvm;

namespace cuda2ir {
namespace {

/// The new header takes the values of all entries, and each entry leaves those
/// of the others undefined. If the loop computes such a value again, ptxas may
/// read the register that was never set in place of the result.
void defineMergedValues(Function &F) {
  for (BasicBlock &Block : F)
    for (PHINode &Merge : Block.phis())
      for (Use &Incoming : Merge.incoming_values())
        if (isa<UndefValue>(Incoming))
          Incoming.set(Constant::getNullValue(Merge.getType()));
}

} // namespace

void giveLoopsOneEntry(Function &F) {
  if (F.isDeclaration())
    return;
  LoopInfo Loops{DominatorTree(F)};
  ReversePostOrderTraversal<const Function *> Order(&F);
  if (!containsIrreducibleCFG<const BasicBlock *>(Order, Loops))
    return;
  FunctionAnalysisManager Analyses;
  PassBuilder Builder;
  Builder.registerFunctionAnalyses(Analyses);
  FunctionPassManager Passes;
  // The second pass can redirect a branch, but not a switch.
  Passes.addPass(LowerSwitchPass());
  Passes.addPass(FixIrreduciblePass());
  Passes.run(F, Analyses);
  defineMergedValues(F);
}

} // namespace cuda2ir
