// Tells LLVM's unroller what to do with each loop, through the loop's metadata.
// LLVM's own limits suit a CPU. On a GPU an array that stays in memory costs
// far more than code does, and only unrolling puts several loads in flight.

#include "Passes/Loops/Unrolling.h"

#include "Passes/Arithmetic/MathCalls.h"
#include "Passes/FastPaths/FastPath.h"
#include "Passes/Loops/Versioning.h"

#include "llvm/Analysis/LoopAnalysisManager.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace cuda2ir {
namespace {

// Sizes after unrolling, in the units of costOf.
constexpr uint64_t MaxPlainSize = 512, MaxArraySize = 8192;
/// Beyond this, `#pragma unroll` makes code that ptxas takes minutes over and
/// that outgrows the instruction cache.
constexpr uint64_t MaxPragmaSize = 4096;
/// Copies that branches keep apart do not overlap, so a few gain as much as
/// all.
constexpr uint64_t MaxBranchingPragmaSize = 384;
/// The sizes of one iteration that decide how far a loop is unrolled partly.
constexpr uint64_t TinyBody = 24, SmallBody = 40, MediumBody = 80,
                   MaxBody = 200;
constexpr unsigned MostCopies = 32;
/// A function with more loops than this already outgrows the instruction cache,
/// and LLVM's passes take time for each pair of loops in it.
constexpr size_t ManyLoops = 256;

constexpr StringLiteral Prefix = "llvm.loop.unroll.";
/// A hint of our own, on a loop whose unrolling is disabled only for now.
constexpr StringLiteral Postponed = "postponed";

bool has(const Loop &L, function_ref<bool(const Instruction &)> Test) {
  return any_of(L.blocks(),
                [&](const BasicBlock *Block) { return any_of(*Block, Test); });
}

/// Inline PTX that assembles only when an operand has become a constant.
bool needsImmediate(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call || !Call->isInlineAsm())
    return false;
  unsigned Operand = 0;
  for (const InlineAsm::ConstraintInfo &Each :
       cast<InlineAsm>(Call->getCalledOperand())->ParseConstraints())
    if (Each.hasArg() && !isa<Constant>(Call->getArgOperand(Operand++)) &&
        (is_contained(Each.Codes, "n") || is_contained(Each.Codes, "i")))
      return true;
  return false;
}

/// The smallest constant trip count of any exit, as LLVM's unroller takes it,
/// or 0 if there is none. Other exits may leave sooner.
unsigned tripCountOf(const Loop &L, ScalarEvolution &SE) {
  SmallVector<BasicBlock *> Exiting;
  L.getExitingBlocks(Exiting);
  unsigned Least = 0;
  for (BasicBlock *Block : Exiting)
    if (unsigned Count = SE.getSmallConstantTripCount(&L, Block);
        Count && (!Least || Count < Least))
      Least = Count;
  return Least;
}

bool hasPragma(const Loop &L) {
  return getBooleanLoopAttribute(&L, "llvm.loop.unroll.enable");
}

MDNode *hint(const Loop &L, StringRef Name, Metadata *Value = nullptr) {
  LLVMContext &Context = L.getHeader()->getContext();
  SmallVector<Metadata *, 2> Operands{
      MDString::get(Context, (Prefix + Name).str())};
  if (Value)
    Operands.push_back(Value);
  return MDNode::get(Context, Operands);
}

MDNode *countHint(const Loop &L, unsigned Count) {
  Type *Int = Type::getInt32Ty(L.getHeader()->getContext());
  return Count == 1
             ? hint(L, "disable")
             : hint(L, "count",
                    ConstantAsMetadata::get(ConstantInt::get(Int, Count)));
}

void setHints(Loop &L, ArrayRef<MDNode *> Hints) {
  L.setLoopID(makePostTransformationMetadata(L.getHeader()->getContext(),
                                             L.getLoopID(), {Prefix}, Hints));
}

/// Whether the loop skips a store on a condition that unrolling does not
/// settle.
bool storesConditionally(const Loop &L, LoopStandardAnalysisResults &Analyses) {
  ScalarEvolution &SE = Analyses.SE;
  auto IsSettled = [&](Value *V) {
    return SE.isSCEVable(V->getType()) &&
           !SCEVExprContains(SE.getSCEV(V), IsaPred<SCEVUnknown>);
  };
  return any_of(L.blocks(), [&](BasicBlock *Block) {
    const auto *Branch = dyn_cast<BranchInst>(Block->getTerminator());
    if (!Branch || !Branch->isConditional() ||
        Analyses.LI.getLoopFor(Block)->isLoopExiting(Block))
      return false;
    if (auto *Test = dyn_cast<ICmpInst>(Branch->getCondition());
        Test && all_of(Test->operands(), IsSettled))
      return false;
    return has(L, [&](const Instruction &I) {
      return isa<StoreInst>(I) && costOf(I) &&
             Analyses.DT.properlyDominates(Block, I.getParent()) &&
             !Analyses.DT.dominates(I.getParent(), L.getLoopLatch());
    });
  });
}

/// The size of one iteration once its inner loops have obeyed their pragmas.
uint64_t unrolledSizeOf(const Loop &L, ScalarEvolution &SE) {
  uint64_t Size = sizeOf(L);
  for (const Loop *Inner : L)
    if (unsigned Trips = tripCountOf(*Inner, SE); Trips && hasPragma(*Inner))
      Size += std::min(Trips * unrolledSizeOf(*Inner, SE), MaxPragmaSize) -
              std::min(sizeOf(*Inner), MaxPragmaSize);
  return Size;
}

void limitPragma(Loop &L, LoopStandardAnalysisResults &Analyses,
                 unsigned Trips) {
  ScalarEvolution &SE = Analyses.SE;
  uint64_t Size = unrolledSizeOf(L, SE), Most = storesConditionally(L, Analyses)
                                                    ? MaxBranchingPragmaSize
                                                    : MaxPragmaSize;
  if (Trips * Size <= Most || has(L, needsImmediate) || mayIndexVariable(L, SE))
    return;
  unsigned Count = std::max<uint64_t>(Most / Size, 1);
  while (Trips % Count)
    --Count;
  setHints(L, countHint(L, Count));
}

/// Asks for a loop with a constant bound to be unrolled completely. With
/// OnlyForArrays, it does so only to get an array into registers.
void requestFullUnrolling(Loop &L, LoopStandardAnalysisResults &Analyses,
                          bool OnlyForArrays) {
  ScalarEvolution &SE = Analyses.SE;
  if (findOptionMDForLoop(&L, (Prefix + Postponed).str()))
    setHints(L, {});
  unsigned Trips = tripCountOf(L, SE);
  if (Trips > 1 && hasPragma(L))
    return limitPragma(L, Analyses, Trips);
  unsigned Most = Trips ? Trips : boundOf(L, SE);
  if (Most < 2 || hasUnrollTransformation(&L) != TM_Unspecified)
    return;
  uint64_t Size = Most * sizeOf(L);
  // A loop that keeps storing to one address gains more from having that value
  // promoted to a register than from being unrolled.
  auto Accumulates = [&](const Instruction &I) {
    const auto *Store = dyn_cast<StoreInst>(&I);
    return Store && costOf(I) && L.isLoopInvariant(Store->getPointerOperand());
  };
  // A fast path is only a guess, and not worth many registers.
  bool MayBeLarge = Trips && !FastPath::isCopy(*L.getHeader()->getParent());
  if (Trips && !OnlyForArrays && Size <= MaxPlainSize && !has(L, Accumulates))
    setHints(L, hint(L, "full"));
  else if (Size <= (MayBeLarge ? MaxArraySize : MaxPlainSize) &&
           keepsArrayInMemory(L, SE, Analyses.LI))
    setHints(L, Trips ? hint(L, "full") : countHint(L, Most));
  // LLVM would take a call of `sin` for one instruction.
  else if (has(L, deferredCallee))
    setHints(L, {hint(L, "disable"), hint(L, Postponed)});
}

} // namespace

unsigned costOf(const Instruction &I) {
  if (isa<PHINode, GetElementPtrInst, BitCastInst, AddrSpaceCastInst, ZExtInst,
          SExtInst, TruncInst, ExtractValueInst, InsertValueInst, FreezeInst>(
          I))
    return 0;
  if (const auto *Branch = dyn_cast<BranchInst>(&I))
    return Branch->isConditional();
  if (const Value *Pointer = getLoadStorePointerOperand(&I))
    return !isa<AllocaInst>(getUnderlyingObject(Pointer));
  if (const auto *Intrinsic = dyn_cast<IntrinsicInst>(&I))
    return !Intrinsic->isAssumeLikeIntrinsic();
  if (const Function *Math = deferredCallee(I))
    return Math->getInstructionCount();
  if (const auto *Call = dyn_cast<CallBase>(&I))
    return Call->isInlineAsm() ? 1 : 32;
  bool Divides = I.isIntDivRem() || I.getOpcode() == Instruction::FDiv;
  return Divides && !isa<Constant>(I.getOperand(1)) ? 12 : 1;
}

uint64_t sizeOf(const Loop &L) {
  uint64_t Size = 0;
  for (const BasicBlock *Block : L.blocks())
    for (const Instruction &I : *Block)
      Size += costOf(I);
  return Size;
}

bool isConvergent(const Loop &L) {
  return has(L, [](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    return Call && Call->isConvergent();
  });
}

void chooseArrayUnrolling(Loop &L, LoopStandardAnalysisResults &Analyses) {
  requestFullUnrolling(L, Analyses, /*OnlyForArrays=*/true);
}

void chooseFullUnrolling(Loop &L, LoopStandardAnalysisResults &Analyses) {
  requestFullUnrolling(L, Analyses, /*OnlyForArrays=*/false);
}

static bool mayUnrollPartly(const Loop &L) {
  return L.isInnermost() && L.getExitingBlock() &&
         hasUnrollTransformation(&L) == TM_Unspecified && !isConvergent(L);
}

bool hasLoads(const Loop &L) {
  auto Loads = [&](const Instruction &I) {
    const auto *Load = dyn_cast<LoadInst>(&I);
    return Load && Load->isSimple() && costOf(I) &&
           !L.isLoopInvariant(Load->getPointerOperand());
  };
  return has(L, Loads);
}

bool waitsForLoads(const Loop &L) {
  return mayUnrollPartly(L) && sizeOf(L) <= SmallBody && hasLoads(L);
}

/// How many copies of its body a loop gets, if it is unrolled partly.
static unsigned copiesFor(const Loop &L, ScalarEvolution &SE) {
  uint64_t Size = sizeOf(L);
  if (Size > MaxBody)
    return 1;
  // The inner loop of a nest is often too short to fill eight copies.
  bool IsLong = L.isOutermost() || tripCountOf(L, SE);
  unsigned Count = Size <= TinyBody && IsLong ? 8 : Size <= MediumBody ? 4 : 2;
  // With a known trip count no iterations are left over, so more copies cost
  // only their own code.
  if (unsigned Trips = tripCountOf(L, SE))
    while (Count < MostCopies && Trips % (2 * Count) == 0 &&
           Size * Count * 2 <= MaxBody)
      Count *= 2;
  return Count;
}

/// Chooses full unrolling where that pays, and otherwise partial unrolling.
void chooseUnrolling(Loop &L, LoopStandardAnalysisResults &Analyses) {
  chooseFullUnrolling(L, Analyses);
  ScalarEvolution &SE = Analyses.SE;
  if (!mayUnrollPartly(L))
    return;
  // These are left to ptxas.
  if (Analyses.LI.getTopLevelLoops().size() > ManyLoops ||
      findOptionMDForLoop(&L, FallbackMark))
    return setHints(L, hint(L, "runtime.disable"));
  if (!hasLoads(L))
    return;
  unsigned Count = copiesFor(L, SE);
  const SCEV *BackEdges = SE.getBackedgeTakenCount(&L);
  if (Count == 1 || isa<SCEVCouldNotCompute>(BackEdges))
    return;
  auto StridesOverThreads = [](const SCEV *S) {
    if (!isa<SCEVUDivExpr>(S))
      return false;
    const auto *Step = dyn_cast<SCEVConstant>(S->operands()[1]);
    return !Step || Step->getAPInt().uge(WarpSize);
  };
  // A loop that strides over the threads is often short. ptxas needs no count
  // to unroll it, and puts no loop around the iterations that are left over.
  if (SCEVExprContains(BackEdges, StridesOverThreads)) {
    if (!tripCountOf(L, SE))
      setHints(L, hint(L, "runtime.disable"));
    return;
  }
  if (unsigned Bound = boundOf(L, SE); Bound && Bound <= 16)
    return;

  // Without a follow-up, LLVM would forbid ptxas to unroll it further.
  setHints(L, {countHint(L, Count),
               hint(L, "followup_unrolled", hint(L, "runtime.disable"))});
}

} // namespace cuda2ir
