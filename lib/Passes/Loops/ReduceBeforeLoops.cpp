// LLVM moves arithmetic that a loop does not need from before the loop to after
// it. All its operands then stay in registers through the loop, and a sum of
// products has many more operands than results. This moves back the part that
// leaves the fewest values, which is a minimum cut through their graph.

#include "Passes/Passes.h"

#include "Passes/Analysis/Registers.h"
#include "Support/MinCut.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopAnalysisManager.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;

namespace cuda2ir {
namespace {

/// To save fewer registers than this, it is better not to wait for the operands
/// until the loop has run.
constexpr int WorthMoving = 8;

using Instructions = SetVector<Instruction *>;

/// No arithmetic in inline PTX can trap.
bool onlyComputes(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (I.mayReadOrWriteMemory() || (Call && Call->isConvergent()))
    return false;
  return isSafeToSpeculativelyExecute(&I) ||
         (Call && Call->isInlineAsm() && !I.mayHaveSideEffects());
}

/// The instructions right after the loop that could as well come before it.
Instructions findMovable(const Loop &L) {
  BasicBlock *Exit = L.getExitBlock();
  Instructions Found;
  auto IsReady = [&](Value *Operand) {
    auto *From = dyn_cast<Instruction>(Operand);
    return !From || Found.contains(From) ||
           (From->getParent() != Exit && !L.contains(From));
  };
  for (Instruction &I : *Exit)
    if (onlyComputes(I) && all_of(I.operand_values(), IsReady))
      Found.insert(&I);
  return Found;
}

/// The operands that are live in the loop only for the sake of Movable.
Instructions findHeld(const Instructions &Movable, const Loop &L,
                      const DominatorTree &Dominators) {
  auto IsOursOrEarlier = [&](User *Each) {
    auto *I = cast<Instruction>(Each);
    return Movable.contains(I) ||
           Dominators.properlyDominates(I->getParent(), L.getHeader());
  };
  const Loop *Parent = L.getParentLoop();
  SmallPtrSet<Value *, 16> Seen;
  Instructions Held;
  for (Instruction *I : Movable)
    for (Value *Operand : I->operand_values())
      if (auto *From = dyn_cast<Instruction>(Operand);
          From && !Movable.contains(From) && Seen.insert(From).second &&
          (!Parent || Parent->contains(From)) &&
          all_of(From->users(), IsOursOrEarlier))
        Held.insert(From);
  return Held;
}

} // namespace

void reduceBeforeLoop(Loop &L, LoopStandardAnalysisResults &Analyses) {
  if (!L.getExitBlock() || !L.isLoopSimplifyForm())
    return;
  Instructions Movable = findMovable(L);
  Instructions Values = findHeld(Movable, L, Analyses.DT);
  int Saved = 0;
  for (Instruction *I : Values)
    Saved += int(registersOf(*I));
  if (Saved < WorthMoving)
    return;
  Values.insert_range(Movable);

  // A value has two nodes. The first is on the sink's side if it is computed
  // before the loop, and the second if all its users are.
  MapVector<Value *, unsigned> Nodes;
  for (Instruction *I : Values)
    Nodes.try_emplace(I, 2 + 2 * Nodes.size());
  MinCut Graph(2 + 2 * Nodes.size());
  for (Instruction *I : Values) {
    unsigned Node = Nodes[I];
    Graph.addEdge(Node + 1, Node, registersOf(*I));
    if (!Movable.contains(I))
      Graph.addEdge(Node, MinCut::Sink, MinCut::Infinite);
    for (User *Each : I->users())
      if (Movable.contains(cast<Instruction>(Each))) {
        Graph.addEdge(Nodes[Each], Node + 1, MinCut::Infinite);
        Graph.addEdge(Node, Nodes[Each], MinCut::Infinite);
      } else if (Movable.contains(I)) {
        Graph.addEdge(MinCut::Source, Node + 1, MinCut::Infinite);
      }
  }
  std::vector<bool> IsBefore = Graph.sinkSide();
  for (Instruction *I : Values)
    if (IsBefore[Nodes[I]] && !IsBefore[Nodes[I] + 1])
      Saved -= int(registersOf(*I));
  if (Saved < WorthMoving)
    return;

  for (Instruction *I : Movable)
    if (IsBefore[Nodes[I]]) {
      I->dropUBImplyingAttrsAndMetadata();
      I->moveBefore(L.getLoopPreheader()->getTerminator()->getIterator());
    }
  Analyses.SE.forgetBlockAndLoopDispositions();
}

} // namespace cuda2ir
