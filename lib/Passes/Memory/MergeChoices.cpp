// LLVM does not see that two branches on one condition choose between the same
// values, since neither's arms come before the other's on every path. Unrolling
// makes many such pairs:
//
//   a = row < n ? p[row] : 0; ...; b = row < n ? p[row] : 0;   ->   b = a

#include "Passes/Passes.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/MemorySSA.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace cuda2ir {
namespace {

/// These bound the time: how many earlier choices are looked at, and how many
/// instructions are compared for each.
constexpr size_t MostChoices = 64, MostInstructions = 64;

struct Choice {
  PHINode *Result;
  BasicBlock *IfTrue, *IfFalse;
};

/// Compares the computation of one value with that of a later one.
class Comparison {
public:
  Comparison(Function &F, FunctionAnalysisManager &Analyses)
      : F(F), Analyses(Analyses) {}

  bool isSame(const Choice &First, const Choice &Later) {
    return all_of(std::array{&Choice::IfTrue, &Choice::IfFalse}, [&](auto Arm) {
      return isSame(First.Result->getIncomingValueForBlock(First.*Arm),
                    Later.Result->getIncomingValueForBlock(Later.*Arm));
    });
  }

  /// The first computation may then promise no more than the later one does.
  void mergePromises() {
    for (auto [First, Later] : Pairs) {
      First->andIRFlags(Later);
      combineMetadataForCSE(First, Later, /*DoesKMove=*/false);
    }
  }

private:
  bool isSame(Value *A, Value *B) {
    auto *First = dyn_cast<Instruction>(A), *Later = dyn_cast<Instruction>(B);
    if (A == B || Pairs.contains({First, Later}))
      return true;
    if (!First || !Later || !First->isSameOperationAs(Later) ||
        !isRepeatable(*First) || Pairs.size() == MostInstructions)
      return false;
    Pairs.insert({First, Later});
    return equal(First->operand_values(), Later->operand_values(),
                 [&](Value *X, Value *Y) { return isSame(X, Y); }) &&
           (!isa<LoadInst>(First) || lastWrite(First) == lastWrite(Later));
  }

  static bool isRepeatable(const Instruction &I) {
    if (const auto *Load = dyn_cast<LoadInst>(&I))
      return Load->isSimple();
    const auto *Call = dyn_cast<CallBase>(&I);
    return !isa<PHINode, AllocaInst, FreezeInst>(I) &&
           !I.mayReadOrWriteMemory() && !I.mayHaveSideEffects() &&
           !(Call && Call->isConvergent());
  }

  MemoryAccess *lastWrite(Instruction *Load) {
    MemorySSA &Memory = Analyses.getResult<MemorySSAAnalysis>(F).getMSSA();
    return Memory.getWalker()->getClobberingMemoryAccess(Load);
  }

  Function &F;
  FunctionAnalysisManager &Analyses;
  SmallSetVector<std::pair<Instruction *, Instruction *>, 8> Pairs;
};

} // namespace

bool mergeChoices(Function &F, FunctionAnalysisManager &Analyses) {
  DenseMap<Value *, SmallVector<Choice>> ByCondition;
  auto Merge = [&](const Choice &First, const Choice &Later) {
    BasicBlock *Join = First.Result->getParent();
    Comparison Both(F, Analyses);
    if (!Analyses.getResult<DominatorTreeAnalysis>(F).properlyDominates(
            Join, Later.Result->getParent()) ||
        First.Result->getType() != Later.Result->getType() ||
        !Both.isSame(First, Later))
      return false;
    Both.mergePromises();
    First.Result->andIRFlags(Later.Result);
    Later.Result->replaceAllUsesWith(First.Result);
    return true;
  };
  bool Changed = false;
  for (BasicBlock *Join : ReversePostOrderTraversal(&F)) {
    BasicBlock *IfTrue = nullptr, *IfFalse = nullptr;
    BranchInst *Branch = GetIfCondition(Join, IfTrue, IfFalse);
    if (!Branch || IfTrue == IfFalse)
      continue;
    SmallVector<Choice> &Earlier = ByCondition[Branch->getCondition()];
    for (PHINode &Phi : Join->phis()) {
      Choice Next{&Phi, IfTrue, IfFalse};
      if (any_of(ArrayRef(Earlier).take_back(MostChoices),
                 [&](const Choice &Each) { return Merge(Each, Next); }))
        Changed = true;
      else
        Earlier.push_back(Next);
    }
  }
  return Changed;
}

} // namespace cuda2ir
