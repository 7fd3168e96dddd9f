// Starts the loads of several iterations before their stores, so that a thread
// waits for memory once for all of them.
//
//   for (i...)                   if (y[...] and x[...] do not overlap)
//     y[i] -= s * x[i];    ->      for (; 4 are left; i += 4) {
//                                    load y[i..i+3] and x[i..i+3];
//                                    compute and store four times;
//                                  }
//                                the loop as it was, for what is left
//
// A load of what the batch itself stores takes that value. Where a loop has no
// stores left and walks along aligned rows, a batch loads vectors.

#include "Passes/Loops/Guard.h"
#include "Passes/Loops/Loops.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

using namespace llvm;

namespace cuda2ir::loops {
namespace {

/// Measured: more gains little, and a loop with stores is often short.
struct Budget {
  unsigned Iterations, Registers;
};
constexpr Budget WithStores = {8, 16}, WithoutStores = {16, 32};
/// With 64, a block of any size can still be launched.
constexpr unsigned MaxRegisters = 56;
constexpr unsigned MaxInstructions = 640, MaxOverlapTests = 12;
constexpr int64_t VectorBytes = 16;

class Batcher {
public:
  Batcher(Loop &L, FunctionAnalysisManager &Analyses)
      : L(L), Body(*L.getHeader()),
        SE(Analyses.getResult<ScalarEvolutionAnalysis>(*Body.getParent())),
        Aliases(Analyses.getResult<AAManager>(*Body.getParent())),
        Dominators(
            Analyses.getResult<DominatorTreeAnalysis>(*Body.getParent())),
        Test(Guard(L, SE)), Expander(SE, "batch") {}
  bool run();

private:
  /// Where a load gets its value.
  struct Source {
    enum { Early, Forwarded, InPlace } Kind = Early;
    const Access *Store = nullptr;
    unsigned Iteration = 0;
  };

  /// From a load to a store, in so many steps of the loop and so many bytes.
  struct Distance {
    int Iterations;
    int64_t Bytes;
  };
  using Neighbours = SmallVector<std::pair<const Access *, Distance>, 2>;

  void findSteps();
  std::optional<Distance> measure(const Access &Load, const Access &Store,
                                  Guard &In) const;
  bool separate(const Access &Load);
  Source sourceOf(const Access &Load, unsigned Iteration) const;
  bool isVector(const Access &Load) const;
  const char *plan();
  void emitBatch(IRBuilder<> &B, MutableArrayRef<Value *> Pointers,
                 ArrayRef<Value *> Strides, bool Vectors,
                 ValueToValueMapTy &Map);
  void transform();

  Loop &L;
  BasicBlock &Body;
  ScalarEvolution &SE;
  AAResults &Aliases;
  DominatorTree &Dominators;
  std::optional<Guard> Test;
  SCEVExpander Expander;
  std::vector<Access> All;
  /// By group: bytes from one iteration to the next, or null if they vary.
  SmallVector<const SCEV *> Steps;
  /// The loads that only these stores can touch.
  DenseMap<const Access *, Neighbours> Movable;
  const SCEV *BackEdges = nullptr;
  unsigned Batch = 0;
  bool HasStores = false;
};

void Batcher::findSteps() {
  for (Access &Each : All)
    if (!SE.isLoopInvariant(Each.Address, &L) &&
        !isa<SCEVAddRecExpr>(Each.Address))
      if (const SCEV *Series = SE.convertSCEVToAddRecWithPredicates(
              Each.Address, &L, Test->Predicates))
        Each.Address = Series;
  formGroups(All, SE);
  for (const Access &Each : All) {
    const auto *Series = dyn_cast<SCEVAddRecExpr>(Each.Address);
    const SCEV *Start = Each.Address,
               *Step = SE.getZero(SE.getEffectiveSCEVType(Start->getType()));
    if (Series && Series->getLoop() == &L && Series->isAffine())
      Start = Series->getStart(), Step = Series->getOperand(1);
    auto IsKnown = [&](const SCEV *S) {
      return SE.isLoopInvariant(S, &L) &&
             Expander.isSafeToExpandAt(S,
                                       L.getLoopPreheader()->getTerminator());
    };
    Steps.push_back(IsKnown(Start) && IsKnown(Step) ? Step : nullptr);
  }
}

/// ScalarEvolution does not always take a truncation down to the leaves.
const SCEV *lowHalf(const SCEV *S, ScalarEvolution &SE) {
  Type *Half = Type::getInt32Ty(SE.getContext());
  if (isa<SCEVZeroExtendExpr, SCEVSignExtendExpr>(S) &&
      SE.getTypeSizeInBits(S->operands()[0]->getType()) >= 32)
    return lowHalf(S->operands()[0], SE);
  if (!isa<SCEVAddExpr, SCEVMulExpr>(S))
    return SE.getTruncateOrNoop(S, Half);
  SmallVector<const SCEV *> Parts;
  for (const SCEV *Operand : S->operands())
    Parts.push_back(lowHalf(Operand, SE));
  return isa<SCEVAddExpr>(S) ? SE.getAddExpr(Parts) : SE.getMulExpr(Parts);
}

std::optional<int64_t> constantOf(const SCEV *Step) {
  const auto *Known = dyn_cast_or_null<SCEVConstant>(Step);
  return Known && Known->getAPInt().isSignedIntN(40)
             ? std::optional(Known->getAPInt().getSExtValue())
             : std::nullopt;
}

/// The indices of `a[i * n]` and `a[(i - 1) * n]` are a row apart only if they
/// do not wrap. So the distance is read from its low half, and then required.
std::optional<Batcher::Distance>
Batcher::measure(const Access &Load, const Access &Store, Guard &In) const {
  if (Load.Group == Store.Group)
    return Distance{0, Store.Offset - Load.Offset};
  const SCEV *Step = Steps[Load.Group];
  if (Step != Steps[Store.Group] ||
      SE.getPointerBase(Load.Address) != SE.getPointerBase(Store.Address))
    return std::nullopt;
  const SCEV *Whole = SE.getMinusSCEV(Store.Address, Load.Address);
  if (!SE.isLoopInvariant(Whole, &L))
    return std::nullopt;
  auto Number = [&](int64_t Value) {
    return SE.getConstant(Step->getType(), Value, true);
  };
  auto Low = [&](const SCEV *S) { return lowHalf(S, SE); };
  for (int Iterations : {0, 1, -1, 2, -2}) {
    const SCEV *Rows = SE.getMulExpr(Number(Iterations), Step);
    if (std::optional<int64_t> Bytes =
            constantOf(SE.getMinusSCEV(Low(Whole), Low(Rows)))) {
      In.require(CmpInst::ICMP_EQ, Whole, SE.getAddExpr(Rows, Number(*Bytes)));
      return Distance{Iterations, *Bytes};
    }
  }
  return std::nullopt;
}

/// Requires that each store is apart from the load, or at a known distance.
bool Batcher::separate(const Access &Load) {
  const SCEV *Step = Steps[Load.Group];
  if (!Step)
    return false;
  Guard Trial = *Test;
  Neighbours Near;
  for (const Access &Store : All) {
    if (!Store.writes() ||
        (Store.Group != Load.Group && areApart(Load, Store, Aliases)))
      continue;
    std::optional<Distance> Gap = measure(Load, Store, Trial);
    if (!Gap && !Trial.requireApart(Load, Store, All))
      return false;
    if (!Gap)
      continue;
    Near.emplace_back(&Store, *Gap);
    if (constantOf(Step))
      continue;
    // Then they meet in no other iterations.
    const SCEV *Size = SE.getSMaxExpr(Step, SE.getNegativeSCEV(Step));
    Trial.require(
        CmpInst::ICMP_UGE, Size,
        SE.getConstant(Size->getType(),
                       std::abs(Gap->Bytes) + std::max(Load.Size, Store.Size)));
    Trial.require(CmpInst::ICMP_ULE, Size,
                  SE.getConstant(Size->getType(), INT32_MAX));
  }
  if (!Trial.isUsable(Expander) || Trial.overlapTests() > MaxOverlapTests)
    return false;
  Test.emplace(Trial);
  Movable[&Load] = std::move(Near);
  return true;
}

Batcher::Source Batcher::sourceOf(const Access &Load,
                                  unsigned Iteration) const {
  auto Near = Movable.find(&Load);
  if (Near == Movable.end())
    return {Source::InPlace};
  std::optional<int64_t> Step = constantOf(Steps[Load.Group]);
  for (int Back = 0; Back <= int(Iteration); ++Back)
    for (auto [Store, Gap] : reverse(Near->second)) {
      int64_t Bytes = Gap.Bytes + (Gap.Iterations - Back) * Step.value_or(0);
      if ((!Back && Store > &Load) || (!Step && Back != Gap.Iterations) ||
          Bytes <= -Store->Size || Bytes >= Load.Size)
        continue;
      if (!Bytes && Load.type() == Store->type())
        return {Source::Forwarded, Store, Iteration - Back};
      return {Source::InPlace};
    }
  return {};
}

bool Batcher::isVector(const Access &Load) const {
  Type *T = Load.type();
  return !HasStores && Movable.contains(&Load) &&
         Load.Group == &Load - All.data() &&
         constantOf(Steps[Load.Group]) == Load.Size &&
         (T->isIntegerTy() || T->isFloatingPointTy()) &&
         T->getScalarSizeInBits() == Load.Size * 8 &&
         (Load.Size == 4 || Load.Size == 8);
}

/// Null for success, and an empty reason if there is nothing to gain.
const char *Batcher::plan() {
  All = collectAccesses(L, SE);
  HasStores = any_of(All, std::mem_fn(&Access::writes));
  // ptxas does as well where it knows that nothing overlaps.
  auto Waits = [&](const Access &Load) {
    return !Load.writes() && mayBeGlobal(Load) &&
           !SE.isLoopInvariant(Load.Address, &L) &&
           (findOptionMDForLoop(&L, PromotedMark) ||
            any_of(All, [&](const Access &Store) {
              return Store.writes() && !areApart(Load, Store, Aliases);
            }));
  };
  if (none_of(All, Waits))
    return "";
  if (const char *Obstacle = findObstacle(L))
    return Obstacle;
  if (L.getNumBlocks() != 1 || !L.getExitBlock())
    return "it has branches";
  if (hasUnrollTransformation(&L) != TM_Unspecified)
    return "a pragma says how to unroll it";
  BackEdges = SE.getPredicatedBackedgeTakenCount(&L, Test->Predicates);
  // Such a loop, one that strides over the grid, say, tends to be short.
  auto Divides = [](const SCEV *S) {
    return isa<SCEVUDivExpr>(S) && !isa<SCEVConstant>(S->operands()[1]);
  };
  if (isa<SCEVCouldNotCompute>(BackEdges) ||
      SCEVExprContains(BackEdges, Divides) ||
      !Expander.isSafeToExpandAt(BackEdges,
                                 L.getLoopPreheader()->getTerminator()))
    return "counting its iterations would take a division, or cannot be done";

  findSteps();
  unsigned Held = 0; // By each iteration.
  for (const Access &Load : All)
    if (!Load.writes() && mayBeGlobal(Load) && separate(Load) &&
        !Steps[Load.Group]->isZero() && sourceOf(Load, 2).Kind == Source::Early)
      Held += divideCeil(Load.Size, 4);
  if (!Held)
    return "its loads may depend on its stores, in a way that cannot be tested";
  // An address that is no constant offset from another waits for its store.
  for (const Access &Store : All)
    if (Store.writes() && !constantOf(Steps[Store.Group]))
      Held += 2;

  unsigned Spare =
      MaxRegisters - std::min(MaxRegisters, estimateRegisters(L, Dominators));
  Budget Allowed = HasStores ? WithStores : WithoutStores;
  Batch = std::bit_floor(
      std::min({Allowed.Iterations, std::min(Spare, Allowed.Registers) / Held,
                MaxInstructions / unsigned(Body.size())}));
  if (Batch < 2 || (Batch < 4 && !HasStores))
    return "it would take too many registers or too much code";
  if (unsigned Most = SE.getSmallConstantMaxTripCount(&L);
      Most && Most < 2 * Batch)
    return "it is too short to pay for a test";
  return nullptr;
}

/// Map comes with the values of the phis, and leaves with the last iteration's.
/// Pointers leave for the next batch.
void Batcher::emitBatch(IRBuilder<> &B, MutableArrayRef<Value *> Pointers,
                        ArrayRef<Value *> Strides, bool Vectors,
                        ValueToValueMapTy &Map) {
  // Each from the one before, as multiples of a stride would all take
  // registers.
  std::vector<SmallVector<Value *>> Walks(All.size());
  for (auto [Walk, Pointer, Stride] : zip(Walks, Pointers, Strides))
    for (unsigned Iteration = 0; Pointer && Iteration < Batch; ++Iteration)
      Pointer = B.CreatePtrAdd(Walk.emplace_back(Pointer), Stride);
  auto AddressOf = [&](const Access &Each, unsigned Iteration) {
    return B.CreatePtrAdd(
        Walks[Each.Group][Iteration],
        ConstantInt::getSigned(Strides[Each.Group]->getType(), Each.Offset));
  };
  DenseMap<std::pair<const Access *, unsigned>, Value *> Values;
  for (unsigned Iteration = 0; Iteration < Batch; ++Iteration)
    for (const Access &Load : All) {
      if (Load.writes() || sourceOf(Load, Iteration).Kind != Source::Early ||
          Values.contains({&Load, Iteration}))
        continue;
      B.SetCurrentDebugLocation(Load.Inst->getDebugLoc());
      unsigned Lanes = Vectors && isVector(Load) ? VectorBytes / Load.Size : 1;
      LoadInst *Early =
          Lanes > 1
              ? B.CreateAlignedLoad(FixedVectorType::get(Load.type(), Lanes),
                                    AddressOf(Load, Iteration),
                                    Align(VectorBytes))
              : B.CreateAlignedLoad(Load.type(), AddressOf(Load, Iteration),
                                    getLoadStoreAlignment(Load.Inst));
      Early->copyMetadata(*Load.Inst, LLVMContext::MD_invariant_load);
      for (unsigned Lane = 0; Lane < Lanes; ++Lane)
        Values[{&Load, Iteration + Lane}] =
            Lanes > 1 ? B.CreateExtractElement(Early, Lane) : Early;
    }

  auto Mapped = [&](Value *V) -> Value * {
    return Map.count(V) ? static_cast<Value *>(Map[V]) : V;
  };
  for (unsigned Iteration = 0; Iteration < Batch; ++Iteration) {
    if (Iteration) {
      SmallVector<Value *> Next;
      for (PHINode &Phi : Body.phis())
        Next.push_back(Mapped(Phi.getIncomingValueForBlock(&Body)));
      for (auto [Phi, Value] : zip(Body.phis(), Next))
        Map[&Phi] = Value;
    }
    const Access *Next = All.data();
    for (Instruction &I : make_range(Body.getFirstNonPHIIt(),
                                     Body.getTerminator()->getIterator())) {
      const Access *Each = isa<LoadInst, StoreInst>(I) ? Next++ : nullptr;
      if (Source From = Each && !Each->writes() ? sourceOf(*Each, Iteration)
                                                : Source{Source::InPlace};
          From.Kind != Source::InPlace) {
        Map[&I] = From.Store ? Values[{From.Store, From.Iteration}]
                             : Values[{Each, Iteration}];
        continue;
      }
      if (isa<NoAliasScopeDeclInst>(I))
        continue;
      B.SetCurrentDebugLocation(I.getDebugLoc());
      Instruction *Copy = I.clone();
      RemapInstruction(Copy, Map,
                       RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
      // Its alias scopes may hold only within one iteration.
      Copy->setAAMetadata(AAMDNodes());
      if (Each && Steps[Each->Group])
        Copy->setOperand(Each->writes(), AddressOf(*Each, Iteration));
      if (Each && Each->writes())
        Values[{Each, Iteration}] = Copy->getOperand(0);
      Map[&I] = B.Insert(Copy);
    }
  }
}

void Batcher::transform() {
  bool Vectors =
      any_of(All, [&](const Access &Each) { return isVector(Each); });
  announce(BatchName, L,
           formatv("the loads of {0} iterations start together{1}{2}", Batch,
                   Vectors ? ", as vectors where they are aligned" : "",
                   Test->overlapTests() ? ", behind a test for overlap" : ""));
  BasicBlock *Before = L.getLoopPreheader(), *Exit = L.getExitBlock();
  IRBuilder<> B(Before->getTerminator());
  auto Expand = [&](const SCEV *S) {
    return Expander.expandCodeFor(S, nullptr, Before->getTerminator());
  };
  Value *Passes = Test->emit(Expander), *IsAligned = B.getTrue();
  SmallVector<Value *> Starts(All.size()), Strides(All.size());
  for (auto [Index, Each] : enumerate(All)) {
    if (Each.Group != Index || !Steps[Index])
      continue;
    Starts[Index] =
        Expand(Steps[Index]->isZero()
                   ? Each.Address
                   : cast<SCEVAddRecExpr>(Each.Address)->getStart());
    Strides[Index] = Expand(Steps[Index]);
    if (isVector(Each))
      IsAligned =
          B.CreateAnd(B.CreateIsNull(B.CreateAnd(
                          B.CreatePtrToInt(Starts[Index], B.getInt32Ty()),
                          VectorBytes - 1)),
                      IsAligned);
  }
  // A count that wraps to 0 leaves everything to the old loop.
  Value *Count = Expand(BackEdges);
  Count = B.CreateZExt(
      Count,
      B.getIntNTy(std::max(32u, Count->getType()->getIntegerBitWidth())));
  auto Number = [&](unsigned Value) {
    return ConstantInt::get(Count->getType(), Value);
  };
  Count = B.CreateAdd(Count, Number(1));
  Value *Batches = B.CreateUDiv(Count, Number(Batch)),
        *IsWhole = B.CreateIsNull(B.CreateURem(Count, Number(Batch)));
  Value *IsLong = B.CreateIsNotNull(Batches);

  auto NewBlock = [&](const char *Name) {
    return BasicBlock::Create(B.getContext(), Name, Body.getParent(), &Body);
  };
  // In a block of its own, into which the test sinks: a short loop skips it.
  BasicBlock *Testing = NewBlock("batch.test"),
             *Choice = NewBlock("batch.choice"), *Rest = NewBlock("batch.rest");
  ReplaceInstWithInst(Before->getTerminator(),
                      BranchInst::Create(Testing, Rest, IsLong));
  BranchInst::Create(Choice, Rest, Passes, Testing);
  B.SetInsertPoint(Rest);
  SmallVector<PHINode *> Resumed;
  for (PHINode &Phi : Body.phis()) {
    Resumed.push_back(B.CreatePHI(Phi.getType(), 3));
    for (BasicBlock *From : {Before, Testing})
      Resumed.back()->addIncoming(Phi.getIncomingValueForBlock(Before), From);
    Phi.setIncomingValueForBlock(Before, Resumed.back());
  }
  B.CreateBr(&Body);
  Body.replacePhiUsesWith(Before, Rest);

  auto EmitLoop = [&](bool WithVectors) {
    BasicBlock *Main = NewBlock("batch"), *After = NewBlock("batch.end");
    B.SetInsertPoint(Main);
    auto NewPhi = [&](Value *Start) {
      PHINode *Phi = B.CreatePHI(Start->getType(), 2);
      Phi->addIncoming(Start, Choice);
      return Phi;
    };
    ValueToValueMapTy Map;
    SmallVector<PHINode *> Carried;
    for (auto [Phi, Start] : zip(Body.phis(), Resumed))
      Map[&Phi] = Carried.emplace_back(NewPhi(Start->getIncomingValue(0)));
    SmallVector<Value *> Pointers;
    for (Value *Start : Starts)
      Pointers.push_back(Start ? NewPhi(Start) : nullptr);
    PHINode *Left = NewPhi(Batches);
    SmallVector<Value *> Advanced = Pointers;
    emitBatch(B, Advanced, Strides, WithVectors, Map);

    auto Last = [&](PHINode &Phi) -> Value * {
      Value *V = Phi.getIncomingValueForBlock(&Body);
      return Map.count(V) ? static_cast<Value *>(Map[V]) : V;
    };
    for (auto [Phi, Own, Resume] : zip(Body.phis(), Carried, Resumed)) {
      Own->addIncoming(Last(Phi), Main);
      Resume->addIncoming(Last(Phi), After);
    }
    for (PHINode &Phi : Exit->phis())
      Phi.addIncoming(Last(Phi), After);
    for (auto [Pointer, Next] : zip(Pointers, Advanced))
      if (Pointer)
        cast<PHINode>(Pointer)->addIncoming(Next, Main);
    Left->addIncoming(B.CreateSub(Left, Number(1)), Main);
    MDNode *NoUnroll =
        MDNode::get(B.getContext(),
                    MDString::get(B.getContext(), "llvm.loop.unroll.disable"));
    B.CreateCondBr(B.CreateIsNull(Left->getIncomingValue(1)), After, Main)
        ->setMetadata(LLVMContext::MD_loop,
                      makePostTransformationMetadata(B.getContext(), nullptr,
                                                     {}, NoUnroll));
    BranchInst::Create(Exit, Rest, IsWhole, After);
    return Main;
  };
  BasicBlock *Plain = EmitLoop(false);
  if (Vectors)
    BranchInst::Create(EmitLoop(true), Plain, IsAligned, Choice);
  else
    BranchInst::Create(Plain, Choice);
}

bool Batcher::run() {
  if (const char *Why = plan())
    return *Why &&
           decline(BatchName, L, Twine("loads are not batched: ") + Why);
  transform();
  return true;
}

} // namespace

bool batchLoads(Loop &L, FunctionAnalysisManager &Analyses) {
  return L.isInnermost() && Batcher(L, Analyses).run();
}

} // namespace cuda2ir::loops
