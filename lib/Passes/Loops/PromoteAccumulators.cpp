// Keeps a memory location that a loop updates in a register, and stores it
// once.
//
//   for (k...)                     if (c + i is in neither a[...] nor b[...]) {
//     c[i] += a[k] * b[k];    ->     sum = c[i];
//                                    for (k...) sum += a[k] * b[k];
//                                    c[i] = sum;
//                                  } else the loop as it was
//
// LICM with alias scopes would miss nests and conditional stores. Here a flag
// says whether anything was stored, so no store is added that another thread
// could see; and the first load is made only where the loop is sure to make it.

#include "Passes/Loops/Guard.h"
#include "Passes/Loops/Versioning.h"
#include "Passes/Lowering/Calls.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace cuda2ir {
namespace {

constexpr unsigned MinIterations = 4, MaxInstructions = 600,
                   MaxOverlapTests = 24;
/// A block of 1,024 threads allows 64 registers a thread. Our estimate is
/// rough, so stop at 48.
constexpr unsigned MaxRegisters = 48;

/// An address that does not change in the loop, and all accesses of it.
struct Location {
  SmallVector<const Access *> Uses;
  /// Loads whose addresses cannot be bounded, and are compared one by one.
  SmallVector<const Access *> Gathers;
  bool IsWritten = false, IsRead = false;

  const Access &first() const { return *Uses.front(); }
  Align alignment() const {
    Align Least = getLoadStoreAlignment(first().Inst);
    for (const Access *Use : Uses)
      Least = std::min(Least, getLoadStoreAlignment(Use->Inst));
    return Least;
  }
};

class Promoter {
public:
  Promoter(Loop &L, FunctionAnalysisManager &Analyses)
      : L(L), F(*L.getHeader()->getParent()),
        SE(Analyses.getResult<ScalarEvolutionAnalysis>(F)),
        Dominators(Analyses.getResult<DominatorTreeAnalysis>(F)),
        Loops(Analyses.getResult<LoopAnalysis>(F)),
        Aliases(Analyses.getResult<AAManager>(F)) {}
  bool run();

private:
  bool isAlwaysReached(const BasicBlock *Block) const;
  bool requireReached(const BasicBlock *Block);
  bool canLoadEarly(const Location &At);
  const char *separate(Location &At);
  std::vector<Location> findLocations() const;
  bool plan();
  void readAhead();
  void undoReadAhead();
  Loop *version(Value *Pays, Value *Passes, ValueToValueMapTy &Map);
  void promote(const Location &At, Value *Address, Loop &Fast,
               ValueToValueMapTy &Map, SmallVectorImpl<AllocaInst *> &Slots);
  void transform();

  Loop &L;
  Function &F;
  ScalarEvolution &SE;
  DominatorTree &Dominators;
  LoopInfo &Loops;
  AAResults &Aliases;
  std::vector<Access> All;
  std::vector<Location> Locations;
  std::optional<Guard> Test, IsLong;
  /// Why the loop is left alone, for a remark. Null if there is nothing to
  /// gain.
  const char *Obstacle = nullptr;
  /// Loads of pointers and sizes, each with a copy before the loop that has
  /// taken over its uses.
  SmallVector<std::pair<Instruction *, Instruction *>> Ahead;
};

/// Whether the loop's first iteration is sure to run Block.
bool Promoter::isAlwaysReached(const BasicBlock *Block) const {
  SmallVector<BasicBlock *> Ends = {L.getLoopLatch()};
  L.getExitingBlocks(Ends);
  return all_of(
      Ends, [&](BasicBlock *End) { return Dominators.dominates(Block, End); });
}

/// Adds to the test the conditions under which the first iteration runs Block.
/// That works if the loop changes none of them, as is usual for an inner loop.
bool Promoter::requireReached(const BasicBlock *Block) {
  SmallVector<std::pair<Value *, bool>> Conditions;
  for (; !isAlwaysReached(Block);
       Block = Dominators[Block]->getIDom()->getBlock()) {
    auto *Branch = dyn_cast<BranchInst>(
        Dominators[Block]->getIDom()->getBlock()->getTerminator());
    if (!Branch || !is_contained(successors(Branch), Block) ||
        (Branch->isConditional() && !L.isLoopInvariant(Branch->getCondition())))
      return false;
    if (Branch->isConditional())
      Conditions.emplace_back(Branch->getCondition(),
                              Branch->getSuccessor(0) == Block);
  }
  for (auto [Condition, Wanted] : Conditions)
    Test->require(CmpInst::ICMP_EQ, SE.getSCEV(Condition),
                  SE.getConstant(Condition->getType(), Wanted));
  return true;
}

bool Promoter::canLoadEarly(const Location &At) {
  if (any_of(At.Uses, [&](const Access *Use) {
        return isAlwaysReached(Use->Inst->getParent());
      }))
    return true;
  Value *Pointer = At.first().pointer();
  if (!isa<Constant>(Pointer))
    for (User *Other : Pointer->users())
      if (auto *I = cast<Instruction>(Other);
          getLoadStorePointerOperand(I) == Pointer && !I->isVolatile() &&
          getLoadStoreType(I) == At.first().type() &&
          Dominators.dominates(I, L.getHeader()))
        return true;
  return At.IsWritten && any_of(At.Uses, [&](const Access *Use) {
           return requireReached(Use->Inst->getParent());
         });
}

/// Makes sure that nothing else in the loop touches the location, or says why
/// not.
const char *Promoter::separate(Location &At) {
  const Access &Own = At.first();
  for (const Access &Other : All) {
    if (is_contained(At.Uses, &Other) || !(At.IsWritten || Other.writes()))
      continue;
    if (Other.Group == Own.Group) {
      if (Own.overlaps(Other))
        return "a place is accessed as two types";
    } else if (areApart(Own, Other, Aliases)) {
      continue;
    } else if (!Test->canBound(Other)) {
      // Aligned values of one size are either the same or apart.
      if (Other.writes() || Other.type() != Own.type() ||
          Other.Address->getType() != Own.Address->getType() ||
          !isPowerOf2_64(Own.Size) ||
          std::min(At.alignment(), getLoadStoreAlignment(Other.Inst)) <
              uint64_t(Own.Size))
        return "the range of an address is not known before the loop";
      At.Gathers.push_back(&Other);
    } else if (!Test->requireApart(Own, Other, All)) {
      return "the range of an address is not known before the loop";
    }
  }
  if ((At.IsRead || !At.Gathers.empty()) && !canLoadEarly(At))
    return "it may not be safe to load the value before the loop";
  return nullptr;
}

/// The locations whose address does not change, with the written ones first.
std::vector<Location> Promoter::findLocations() const {
  std::vector<Location> Found;
  for (const Access &Each : All) {
    if (!SE.isLoopInvariant(Each.Address, &L))
      continue;
    auto Same = find_if(Found, [&](const Location &At) {
      return At.first().Group == Each.Group &&
             At.first().Offset == Each.Offset &&
             At.first().type() == Each.type();
    });
    Location &At = Same == Found.end() ? Found.emplace_back() : *Same;
    At.Uses.push_back(&Each);
    (Each.writes() ? At.IsWritten : At.IsRead) = true;
  }
  std::vector<Location> Ordered;
  for (bool Written : {true, false})
    copy_if(Found, std::back_inserter(Ordered),
            [&](const Location &At) { return At.IsWritten == Written; });
  return Ordered;
}

/// Chooses the locations to promote, and builds the test that they need.
/// Returns whether to go ahead.
bool Promoter::plan() {
  All = collectAccesses(L, SE);
  formGroups(All, SE);
  Locations.clear();
  Test.emplace(L, SE);
  SCEVExpander Expander(SE, "guard");
  Obstacle = nullptr;
  unsigned Registers = estimateRegisters(L, Dominators), Confirmed = 0;
  for (Location &At : findLocations()) {
    unsigned ReadAhead = count_if(Ahead, [&](auto Pair) {
      return any_of(At.Uses,
                    [&](auto *Use) { return Use->Inst == Pair.first; });
    });
    // A load alone is not worth a second loop.
    if (!At.IsWritten && !ReadAhead && Locations.empty())
      continue;
    Guard Before = *Test;
    const char *Why = separate(At);
    if (!Why &&
        (!Test->isUsable(Expander) ||
         !Expander.isSafeToExpandAt(At.first().Address,
                                    L.getLoopPreheader()->getTerminator())))
      Why = "its accesses do overlap, or that cannot be tested before the loop";
    if (!Why && (Test->overlapTests() > MaxOverlapTests ||
                 Registers + divideCeil(At.first().Size, 4) > MaxRegisters))
      Why = "it would take too many tests or registers";
    if (Why) {
      Obstacle = Obstacle ? Obstacle : Why;
      Test.emplace(Before);
      continue;
    }
    Registers += divideCeil(At.first().Size, 4);
    Confirmed += At.IsWritten ? 0 : ReadAhead;
    Locations.push_back(At);
  }
  if (Locations.empty() || Confirmed < Ahead.size())
    return false;
  IsLong.emplace(L, SE);
  if (const SCEV *Count =
          Test->isTrivial() || !L.isInnermost() ? nullptr : IsLong->backEdges())
    IsLong->require(CmpInst::ICMP_UGE, Count,
                    SE.getConstant(Count->getType(), MinIterations - 1));
  Obstacle = IsLong->isUsable(Expander) ? nullptr
                                        : "it is too short to pay for a test";
  return !Obstacle;
}

/// Copies the loads of pointers and sizes to before the loop, since the range
/// of `m->data[k]` is known only if `m->data` does not change. This is
/// speculative: it is undone unless the plan's test shows that they do not
/// change.
void Promoter::readAhead() {
  for (const Access &Each : All) {
    if (Each.writes() || !Each.type()->isIntOrPtrTy() ||
        !L.isLoopInvariant(Each.pointer()) ||
        !isAlwaysReached(Each.Inst->getParent()) ||
        any_of(All, [&](const Access &Other) {
          return Other.writes() && Other.Group == Each.Group &&
                 Each.overlaps(Other);
        }))
      continue;
    Ahead.emplace_back(Each.Inst, Each.Inst->clone());
  }
  for (auto [Load, Copy] : Ahead) {
    Copy->dropUBImplyingAttrsAndUnknownMetadata();
    Copy->insertBefore(L.getLoopPreheader()->getTerminator()->getIterator());
    SE.forgetValue(Load);
    Load->replaceUsesWithIf(Copy, [&](Use &U) {
      return L.contains(cast<Instruction>(U.getUser()));
    });
  }
  SE.forgetLoop(&L);
  SE.forgetBlockAndLoopDispositions();
}

void Promoter::undoReadAhead() {
  for (auto [Load, Copy] : Ahead) {
    SE.forgetValue(Copy);
    Copy->replaceUsesWithIf(Load, [&](Use &U) {
      return L.contains(cast<Instruction>(U.getUser()));
    });
    if (Copy->use_empty())
      Copy->eraseFromParent();
  }
  SE.forgetLoop(&L);
  SE.forgetBlockAndLoopDispositions();
}

/// Returns a copy of the loop, which runs in its place if the test passes.
Loop *Promoter::version(Value *Pays, Value *Passes, ValueToValueMapTy &Map) {
  BasicBlock *Before = L.getLoopPreheader();
  Loop *Fast = copyLoop(L, *Passes, ".fast", Map, Loops, Dominators);
  BasicBlock *Slow = L.getLoopPreheader();
  Slow->setName("overlap");
  // The test gets a block of its own, so that a short loop can skip it.
  BasicBlock *Testing = SplitBlock(Before, Before->getTerminator(), &Dominators,
                                   &Loops, nullptr, "overlap.test");
  ReplaceInstWithInst(Before->getTerminator(),
                      BranchInst::Create(Testing, Slow, Pays));
  Dominators.recalculate(F);
  for (Loop *Each : L.getLoopsInPreorder())
    addStringMetadataToLoop(Each, FallbackMark, 1);
  return Fast;
}

void Promoter::promote(const Location &At, Value *Address, Loop &Fast,
                       ValueToValueMapTy &Map,
                       SmallVectorImpl<AllocaInst *> &Slots) {
  auto InFast = [&](const Access *Use) {
    return Map.empty() ? Use->Inst : cast<Instruction>(Map[Use->Inst]);
  };
  Type *T = At.first().type();
  IRBuilder<> B(Fast.getLoopPreheader()->getTerminator());
  AllocaInst *Slot = Slots.emplace_back(createEntryAlloca(F, T, "promoted"));
  AllocaInst *Dirty =
      Slots.emplace_back(createEntryAlloca(F, B.getInt1Ty(), "dirty"));
  B.SetCurrentDebugLocation(At.first().Inst->getDebugLoc());
  B.CreateStore(At.IsRead || !At.Gathers.empty()
                    ? B.CreateAlignedLoad(T, Address, At.alignment())
                    : cast<Value>(PoisonValue::get(T)),
                Slot);
  B.CreateStore(B.getFalse(), Dirty);
  for (const Access *Use : At.Uses) {
    Instruction *I = InFast(Use);
    I->setOperand(Use->writes(), Slot);
    if (Use->writes())
      IRBuilder<>(I).CreateStore(B.getTrue(), Dirty);
  }
  for (const Access *Gather : At.Gathers) {
    Instruction *Load = InFast(Gather);
    SmallVector<Use *> Uses(make_pointer_range(Load->uses()));
    B.SetInsertPoint(Load->getNextNode());
    Value *IsSame = B.CreateICmpEQ(Load->getOperand(0), Address);
    Value *Current = B.CreateSelect(IsSame, B.CreateLoad(T, Slot), Load);
    for (Use *U : Uses)
      U->set(Current);
  }
  if (!At.IsWritten)
    return;
  SmallVector<BasicBlock *> Exits;
  Fast.getUniqueExitBlocks(Exits);
  for (BasicBlock *Exit : Exits) {
    B.SetInsertPoint(Exit->getFirstInsertionPt());
    BasicBlock::iterator Next = B.GetInsertPoint();
    B.SetInsertPoint(SplitBlockAndInsertIfThen(
        B.CreateLoad(B.getInt1Ty(), Dirty), Next, false));
    B.CreateAlignedStore(B.CreateLoad(T, Slot), Address, At.alignment());
  }
}

void Promoter::transform() {
  announce(PassName<promoteAccumulators>, L,
           formatv("{0} kept in registers{1}",
                   Locations.size() == 1
                       ? "1 value is"
                       : std::to_string(Locations.size()) + " values are",
                   Test->overlapTests() ? ", behind a test for overlap" : ""));
  SmallVector<Value *> Addresses;
  Value *Pays, *Passes;
  {
    SCEVExpander Expander(SE, "guard");
    Pays = IsLong->emit(Expander);
    Passes = Test->emit(Expander);
    for (const Location &At : Locations)
      Addresses.push_back(Expander.expandCodeFor(
          At.first().Address, nullptr, L.getLoopPreheader()->getTerminator()));
  }
  ValueToValueMapTy Map;
  Loop *Fast = Test->isTrivial() ? &L : version(Pays, Passes, Map);
  if (Fast != &L)
    undoReadAhead();
  for (Loop *Each : Fast->getLoopsInPreorder())
    addStringMetadataToLoop(Each, PromotedMark, 1);
  SmallVector<AllocaInst *> Slots;
  for (auto [At, Address] : zip(Locations, Addresses))
    promote(At, Address, *Fast, Map, Slots);
  Dominators.recalculate(F);
  PromoteMemToReg(Slots, Dominators);
  for (BasicBlock *Block : Fast->blocks())
    DeleteDeadPHIs(Block);
}

bool Promoter::run() {
  All = collectAccesses(L, SE);
  auto IsFixed = [&](const Access &Each) {
    return SE.isLoopInvariant(Each.Address, &L);
  };
  if (none_of(All, std::mem_fn(&Access::writes)) || none_of(All, IsFixed))
    return false;
  size_t Size = 0;
  for (BasicBlock *Block : L.blocks())
    Size += Block->size();
  Obstacle = findObstacle(L);
  if (!Obstacle && Size > MaxInstructions)
    Obstacle = "it is too large to copy";
  if (!Obstacle) {
    formGroups(All, SE);
    readAhead();
    if (!Ahead.empty() && !plan()) {
      undoReadAhead();
      Ahead.clear();
    }
    if (!Ahead.empty() || plan()) {
      transform();
      return true;
    }
  }
  return Obstacle &&
         decline(PassName<promoteAccumulators>, L,
                 Twine("no value is kept in a register: ") + Obstacle);
}

} // namespace

bool promoteAccumulators(Function &F, FunctionAnalysisManager &Analyses) {
  return transformLoops(F, Analyses,
                        [&](Loop &L) { return Promoter(L, Analyses).run(); });
}

} // namespace cuda2ir
