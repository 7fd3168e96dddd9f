#include "Passes/Loops/BatchPlan.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace cuda2ir {
namespace {

/// The most that one batch may take. Larger batches gain little, and a loop
/// with stores is often too short for them.
struct Budget {
  unsigned Iterations, Registers;
};
constexpr Budget WithStores = {8, 16}, WithoutStores = {16, 32};
/// A block of 1,024 threads allows 64 registers a thread. Our estimate is
/// rough, so stop at 56.
constexpr unsigned MaxRegisters = 56;
constexpr unsigned MaxInstructions = 640, MaxOverlapTests = 12;

} // namespace

void BatchPlan::findSteps() {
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
static const SCEV *lowHalf(const SCEV *S, ScalarEvolution &SE) {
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

static std::optional<int64_t> constantOf(const SCEV *Step) {
  const auto *Known = dyn_cast_or_null<SCEVConstant>(Step);
  return Known && Known->getAPInt().isSignedIntN(40)
             ? std::optional(Known->getAPInt().getSExtValue())
             : std::nullopt;
}

/// The indices of `a[i * n]` and `a[(i - 1) * n]` are a row apart only if they
/// do not wrap. So the distance is read from its low half, and then required.
std::optional<BatchPlan::Distance>
BatchPlan::measure(const Access &Load, const Access &Store, Guard &In) const {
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
bool BatchPlan::separate(const Access &Load) {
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
    // The stride must cover the offset and the access's size, so that the two
    // overlap only at this distance.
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

BatchPlan::Source BatchPlan::sourceOf(const Access &Load,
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

bool BatchPlan::isVector(const Access &Load) const {
  Type *T = Load.type();
  return !HasStores && Movable.contains(&Load) &&
         Load.Group == &Load - All.data() &&
         constantOf(Steps[Load.Group]) == Load.Size &&
         (T->isIntegerTy() || T->isFloatingPointTy()) &&
         T->getScalarSizeInBits() == Load.Size * 8 &&
         (Load.Size == 4 || Load.Size == 8);
}

bool BatchPlan::make() {
  auto Refuse = [&](const char *Why) {
    return decline(PassName<batchLoads>, L,
                   Twine("loads are not batched: ") + Why);
  };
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
    return false;
  if (const char *Obstacle = findObstacle(L))
    return Refuse(Obstacle);
  if (L.getNumBlocks() != 1 || !L.getExitBlock())
    return Refuse("it has branches");
  if (hasUnrollTransformation(&L) != TM_Unspecified)
    return Refuse("a pragma says how to unroll it");
  BackEdges = SE.getPredicatedBackedgeTakenCount(&L, Test->Predicates);
  // A loop whose count takes a division, such as one that strides over the
  // grid, tends to be short.
  auto Divides = [](const SCEV *S) {
    return isa<SCEVUDivExpr>(S) && !isa<SCEVConstant>(S->operands()[1]);
  };
  if (isa<SCEVCouldNotCompute>(BackEdges) ||
      SCEVExprContains(BackEdges, Divides) ||
      !Expander.isSafeToExpandAt(BackEdges,
                                 L.getLoopPreheader()->getTerminator()))
    return Refuse(
        "counting its iterations would take a division, or cannot be done");

  findSteps();
  unsigned Held = 0; // Registers that each iteration of a batch holds.
  for (const Access &Load : All)
    if (!Load.writes() && mayBeGlobal(Load) && separate(Load) &&
        !Steps[Load.Group]->isZero() && sourceOf(Load, 2).Kind == Source::Early)
      Held += divideCeil(Load.Size, 4);
  if (!Held)
    return Refuse(
        "its loads may depend on its stores, in a way that cannot be tested");
  // If a store's step is no constant, its address takes two registers until the
  // store is made.
  for (const Access &Store : All)
    if (Store.writes() && !constantOf(Steps[Store.Group]))
      Held += 2;

  unsigned Spare =
      MaxRegisters - std::min(MaxRegisters, estimateRegisters(L, Dominators));
  Budget Allowed = HasStores ? WithStores : WithoutStores;
  Batch = std::bit_floor(
      std::min({Allowed.Iterations, std::min(Spare, Allowed.Registers) / Held,
                MaxInstructions / unsigned(L.getHeader()->size())}));
  if (Batch < 2 || (Batch < 4 && !HasStores))
    return Refuse("it would take too many registers or too much code");
  if (unsigned Most = SE.getSmallConstantMaxTripCount(&L);
      Most && Most < 2 * Batch)
    return Refuse("it is too short to pay for a test");
  return true;
}

} // namespace cuda2ir
