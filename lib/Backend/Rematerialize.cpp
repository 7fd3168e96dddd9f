// LLVM computes each address that it can before a loop, and so holds it in a
// register all through the loop. Hundreds of these make ptxas spill, or leave
// room for few warps. Where many values are live, this computes the cheap ones
// again at their uses, from the few that they share.
//
// Keeping a value costs its registers, and computing it again costs an
// instruction in each iteration. The cheapest choice is a minimum cut through
// the graph of the values.

#include "Backend/Selection.h"

#include "Passes/Analysis/Registers.h"
#include "Support/MinCut.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace cuda2ir {
namespace {

/// Up to this many live registers, a loop is left alone.
constexpr unsigned FewRegisters = 40;
/// A register is worth a hundredth of a loop's instructions, but no more than
/// eight instructions. Costs are counted in hundredths of an instruction.
constexpr int64_t InstructionCost = 100, HighestPrice = 8 * InstructionCost;
/// How often an inner loop is taken to run.
constexpr int64_t Iterations = 8;

/// Floating-point arithmetic stays, since its place decides what is fused.
bool isCheap(const Instruction &I) {
  return I.getType()->isIntOrPtrTy() && !I.isIntDivRem() &&
         isa<BinaryOperator, GetElementPtrInst, AddrSpaceCastInst, PtrToIntInst,
             IntToPtrInst, ZExtInst, SExtInst, TruncInst, ICmpInst, SelectInst,
             MinMaxIntrinsic>(I);
}

/// For a phi, the value is needed at the end of the block that it comes from.
Instruction *pointOf(const Use &U) {
  auto *Phi = dyn_cast<PHINode>(U.getUser());
  return Phi ? Phi->getIncomingBlock(U)->getTerminator()
             : cast<Instruction>(U.getUser());
}

/// The values that are live at the start of each block.
class Liveness {
public:
  explicit Liveness(Function &F) {
    SmallVector<BasicBlock *> Work;
    for (Instruction &I : instructions(F)) {
      if (isa<AllocaInst>(I))
        continue;
      if (isa<PHINode>(I))
        Blocks[I.getParent()].Registers += registersOf(I);
      for (const Use &U : I.uses())
        Work.push_back(pointOf(U)->getParent());
      while (!Work.empty()) {
        BasicBlock *Block = Work.pop_back_val();
        Entry &Live = Blocks[Block];
        if (Block == I.getParent() ||
            (!Live.Values.empty() && Live.Values.back() == &I))
          continue;
        Live.Values.push_back(&I);
        Live.Registers += registersOf(I);
        append_range(Work, predecessors(Block));
      }
    }
  }

  ArrayRef<Instruction *> at(BasicBlock *Block) { return Blocks[Block].Values; }

  unsigned mostRegistersIn(const Loop &L) {
    unsigned Most = 0;
    for (BasicBlock *Block : L.blocks())
      Most = std::max(Most, Blocks[Block].Registers);
    return Most;
  }

private:
  struct Entry {
    SmallVector<Instruction *> Values;
    unsigned Registers = 0;
  };
  DenseMap<BasicBlock *, Entry> Blocks;
};

class Rematerializer {
public:
  Rematerializer(Loop &L, LoopInfo &Loops, DominatorTree &Dominators)
      : L(L), Loops(Loops), Dominators(Dominators) {}

  bool run(ArrayRef<Instruction *> Live) {
    choose(Live);
    if (Copies.empty())
      return false;
    // The blocks from L on, up to the next iteration of the loop around it.
    df_iterator_default_set<BasicBlock *> Later;
    if (Loop *Parent = L.getParentLoop())
      Later.insert(Parent->getHeader());
    SmallPtrSet<BasicBlock *, 32> Region(from_range,
                                         depth_first_ext(L.getHeader(), Later));
    SmallVector<Use *> Uses;
    for (BasicBlock *Block :
         ReversePostOrderTraversal(L.getHeader()->getParent()))
      for (Instruction &I : *Block)
        for (Use &U : I.operands())
          if (Copies.contains(U) && Region.contains(pointOf(U)->getParent()))
            Uses.push_back(&U);
    SmallVector<WeakTrackingVH> Originals;
    for (Use *U : Uses) {
      Originals.emplace_back(U->get());
      U->set(valueAt(U->get(), *outsideLoops(pointOf(*U), U->get())));
    }
    RecursivelyDeleteTriviallyDeadInstructionsPermissive(Originals);
    return true;
  }

private:
  int64_t priceOfRegister() const {
    int64_t Work = 0;
    for (BasicBlock *Block : L.blocks())
      Work += int64_t(Block->size()) *
              (Loops.getLoopFor(Block) == &L ? 1 : Iterations);
    return std::min(Work, HighestPrice);
  }

  /// Puts the values that are to be computed again into Copies.
  void choose(ArrayRef<Instruction *> Live) {
    // What the loop around this one has kept is live here in any case.
    auto IsLocal = [Parent = L.getParentLoop()](const Instruction *I) {
      return I && !isa<AllocaInst>(I) && (!Parent || Parent->contains(I));
    };
    MapVector<Instruction *, unsigned> Nodes;
    auto NodeOf = [&](Instruction *I) {
      return Nodes.try_emplace(I, 2 + 2 * Nodes.size()).first->second;
    };
    // A value has two nodes. The edge between them is cut if it is kept, and
    // the first is on the sink's side if it is computed again.
    SmallVector<std::tuple<unsigned, unsigned, int64_t>> Edges;
    for (Instruction *I : make_filter_range(Live, IsLocal))
      Edges.emplace_back(NodeOf(I) + 1, MinCut::Sink, MinCut::Infinite);
    int64_t Price = priceOfRegister();
    for (size_t Next = 0; Next < Nodes.size(); ++Next) {
      auto [I, Node] = Nodes.begin()[Next];
      Edges.emplace_back(Node, Node + 1, registersOf(*I) * Price);
      Edges.emplace_back(MinCut::Source, Node,
                         isCheap(*I) ? InstructionCost : MinCut::Infinite);
      if (isCheap(*I))
        for (Value *Operand : I->operand_values())
          if (auto *From = dyn_cast<Instruction>(Operand); IsLocal(From))
            Edges.emplace_back(NodeOf(From) + 1, Node, MinCut::Infinite);
    }
    MinCut Graph(2 + 2 * Nodes.size());
    for (auto [From, To, Cost] : Edges)
      Graph.addEdge(From, To, Cost);
    std::vector<bool> IsAgain = Graph.sinkSide();
    for (auto [I, Node] : Nodes)
      if (IsAgain[Node])
        Copies.try_emplace(I);
  }

  /// Moves Point out of each loop other than L and those around it. Such a loop
  /// gets its own turn.
  Instruction *outsideLoops(Instruction *Point, Value *Needed) const {
    for (Loop *Inner = Loops.getLoopFor(Point->getParent());
         Inner && !Inner->contains(&L) &&
         !Inner->contains(cast<Instruction>(Needed));
         Inner = Loops.getLoopFor(Point->getParent()))
      Point = Dominators[Inner->getHeader()]
                  ->getIDom()
                  ->getBlock()
                  ->getTerminator();
    return Point;
  }

  Value *valueAt(Value *V, Instruction &Point) {
    auto Made = Copies.find(V);
    if (Made == Copies.end())
      return V;
    for (Instruction *Copy : Made->second)
      if (Dominators.dominates(Copy, &Point))
        return Copy;
    Instruction *Copy = cast<Instruction>(V)->clone();
    for (Use &Operand : Copy->operands())
      Operand = valueAt(Operand, Point);
    Copy->insertBefore(Point.getIterator());
    Made->second.push_back(Copy);
    return Copy;
  }

  Loop &L;
  LoopInfo &Loops;
  DominatorTree &Dominators;
  DenseMap<Value *, SmallVector<Instruction *, 2>> Copies;
};

} // namespace

void rematerialize(Function &F) {
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  std::optional<Liveness> Live;
  for (Loop *L : Loops.getLoopsInPreorder()) {
    if (!Live)
      Live.emplace(F);
    if (Live->mostRegistersIn(*L) > FewRegisters &&
        Rematerializer(*L, Loops, Dominators).run(Live->at(L->getHeader())))
      Live.reset();
  }
}

} // namespace cuda2ir
