#include "Passes/Loops/Guard.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace cuda2ir {

/// No length grows beyond this, so none overflows.
static constexpr int64_t MaxLength = int64_t(1) << 62;

const SCEV *Guard::number(int64_t Value) const {
  return SE.getConstant(Type::getInt64Ty(SE.getContext()), Value, true);
}

void Guard::require(CmpInst::Predicate Test, const SCEV *Left,
                    const SCEV *Right) {
  if (std::optional<bool> Known = SE.evaluatePredicate(Test, Left, Right))
    AlwaysFails |= !*Known;
  else if (!is_contained(Conditions, Condition{Test, Left, Right}))
    Conditions.push_back({Test, Left, Right});
}

const SCEV *Guard::backEdges() {
  SmallVector<const SCEVPredicate *, 4> Assumed;
  const SCEV *Count =
      SE.getPredicatedSymbolicMaxBackedgeTakenCount(&L, Assumed);
  if (isa<SCEVCouldNotCompute>(Count) ||
      SE.getTypeSizeInBits(Count->getType()) > 64)
    return nullptr;
  append_range(Predicates, Assumed);
  return SE.getNoopOrZeroExtend(Count, number(0)->getType());
}

const SCEV *Guard::backEdgesOf(const Loop *Inner) {
  if (Inner == &L)
    return backEdges();
  // In a triangular nest the count varies too.
  const SCEV *Count = SE.getSymbolicMaxBackedgeTakenCount(Inner);
  std::optional<Span> Counts = isa<SCEVCouldNotCompute>(Count)
                                   ? std::nullopt
                                   : boundExtension(Count, false);
  return Counts ? SE.getAddExpr(Counts->Low, Counts->Length) : nullptr;
}

Guard::Span Guard::add(Span A, Span B) {
  const SCEV *Length = SE.getAddExpr(A.Length, B.Length);
  if (!A.Length->isZero() && !B.Length->isZero())
    require(CmpInst::ICMP_ULE, Length, number(MaxLength));
  return {SE.getAddExpr(A.Low, B.Low), Length};
}

Guard::Span Guard::scale(Span Of, const SCEV *Factor) {
  bool IsUp = SE.isKnownNonNegative(Factor);
  const SCEV *Size =
      IsUp ? Factor : SE.getSMaxExpr(Factor, SE.getNegativeSCEV(Factor));
  APInt Largest = SE.getUnsignedRangeMax(Size);
  if (Largest.ugt(1 << 30)) {
    Largest = 1 << 30;
    require(CmpInst::ICMP_ULE, Size, number(1 << 30));
  }
  require(CmpInst::ICMP_ULE, Of.Length,
          number(MaxLength >>
                 Log2_64_Ceil(std::max<uint64_t>(Largest.getZExtValue(), 1))));
  const SCEV *Low = SE.getMulExpr(Of.Low, Factor);
  if (!IsUp)
    Low = SE.getAddExpr(
        Low, SE.getMulExpr(Of.Length, SE.getSMinExpr(Factor, number(0))));
  return {Low, SE.getMulExpr(Of.Length, Size)};
}

/// Requires that the narrow values do not wrap between the two ends.
std::optional<Guard::Span> Guard::boundExtension(const SCEV *Narrow,
                                                 bool IsSigned) {
  std::optional<Span> Inner = bound(Narrow);
  if (!Inner)
    return std::nullopt;
  Type *T = Narrow->getType(), *Wide = number(0)->getType();
  const SCEV *Cut = SE.getTruncateOrNoop(Inner->Low, T);
  const SCEV *Low = IsSigned ? SE.getNoopOrSignExtend(Cut, Wide)
                             : SE.getNoopOrZeroExtend(Cut, Wide);
  const SCEV *Most = number(maxUIntN(T->getIntegerBitWidth() - IsSigned));
  require(CmpInst::ICMP_ULE, Inner->Length, SE.getMinusSCEV(Most, Low));
  return Span{Low, Inner->Length};
}

std::optional<Guard::Span> Guard::bound(const SCEV *S) {
  if (!S->getType()->isIntegerTy() || S->getType()->getIntegerBitWidth() > 64)
    return std::nullopt;
  auto Widened = [&](const SCEV *Fixed) {
    return SE.getNoopOrSignExtend(Fixed, number(0)->getType());
  };
  if (SE.isLoopInvariant(S, &L))
    return Span{Widened(S), number(0)};
  if (isa<SCEVZeroExtendExpr, SCEVSignExtendExpr>(S))
    return boundExtension(S->operands()[0], isa<SCEVSignExtendExpr>(S));
  if (isa<SCEVTruncateExpr>(S))
    return bound(S->operands()[0]);
  if (const auto *Series = dyn_cast<SCEVAddRecExpr>(S)) {
    if (!Series->isAffine() || !L.contains(Series->getLoop()) ||
        !SE.isLoopInvariant(Series->getOperand(1), &L))
      return std::nullopt;
    const SCEV *Count = backEdgesOf(Series->getLoop());
    std::optional<Span> Start = bound(Series->getStart());
    if (!Count || !Start)
      return std::nullopt;
    return add(*Start,
               scale({number(0), Count}, Widened(Series->getOperand(1))));
  }
  if (!isa<SCEVAddExpr, SCEVMulExpr>(S))
    return std::nullopt;
  std::optional<Span> All;
  for (const SCEV *Operand : S->operands()) {
    std::optional<Span> Next = bound(Operand);
    if (!Next || (All && isa<SCEVMulExpr>(S) && !All->Length->isZero() &&
                  !Next->Length->isZero()))
      return std::nullopt;
    All = !All                    ? *Next
          : isa<SCEVAddExpr>(S)   ? add(*All, *Next)
          : All->Length->isZero() ? scale(*Next, All->Low)
                                  : scale(*All, Next->Low);
  }
  return All;
}

std::optional<Guard::Span> Guard::boundAddress(const SCEV *Address) {
  // Comparing the address of a local variable or a by-value parameter would
  // force it into local memory.
  const auto *Base = dyn_cast<SCEVUnknown>(SE.getPointerBase(Address));
  const auto *Parameter = Base ? dyn_cast<Argument>(Base->getValue()) : nullptr;
  if (!Base || isa<AllocaInst>(Base->getValue()) ||
      (Parameter && Parameter->hasByValAttr()) ||
      SE.getTypeSizeInBits(Address->getType()) != 64)
    return std::nullopt;
  const SCEV *Number = SE.getPtrToIntExpr(Address, number(0)->getType());
  return isa<SCEVCouldNotCompute>(Number) ? std::nullopt : bound(Number);
}

/// All the bytes that a group of accesses may touch.
std::optional<Guard::Span> Guard::boundGroup(unsigned Group,
                                             ArrayRef<Access> All) {
  std::optional<Span> First = boundAddress(All[Group].Address);
  if (!First)
    return std::nullopt;
  int64_t Low = 0, High = 0;
  for (const Access &Each : All)
    if (Each.Group == Group) {
      Low = std::min(Low, Each.Offset);
      High = std::max(High, Each.Offset + Each.Size);
    }
  return Span{SE.getAddExpr(First->Low, number(Low)),
              SE.getAddExpr(First->Length, number(High - Low))};
}

bool Guard::requireApart(const Access &A, const Access &B,
                         ArrayRef<Access> All) {
  if (Compared.contains(std::minmax(A.Group, B.Group)))
    return true;
  if (A.Address->getType() != B.Address->getType())
    return false;
  std::optional<Span> One = boundGroup(A.Group, All),
                      Other = boundGroup(B.Group, All);
  if (!One || !Other)
    return false;
  require(CmpInst::ICMP_UGE, SE.getMinusSCEV(Other->Low, One->Low),
          One->Length);
  require(CmpInst::ICMP_UGE, SE.getMinusSCEV(One->Low, Other->Low),
          Other->Length);
  Compared.insert(std::minmax(A.Group, B.Group));
  return true;
}

bool Guard::isUsable(const SCEVExpander &Expander) const {
  const Instruction *At = L.getLoopPreheader()->getTerminator();
  return !AlwaysFails && all_of(Conditions, [&](const Condition &Each) {
    return Expander.isSafeToExpandAt(Each.Left, At) &&
           Expander.isSafeToExpandAt(Each.Right, At);
  });
}

Value *Guard::emit(SCEVExpander &Expander) const {
  Instruction *At = L.getLoopPreheader()->getTerminator();
  IRBuilder<> B(At);
  SmallVector<Value *> Tests;
  for (const Condition &Each : Conditions) {
    Value *Left = Expander.expandCodeFor(Each.Left, nullptr, At);
    Tests.push_back(B.CreateICmp(
        Each.Test, Left, Expander.expandCodeFor(Each.Right, nullptr, At)));
  }
  if (!Predicates.empty()) {
    SCEVUnionPredicate Assumed(Predicates, SE);
    Tests.push_back(B.CreateNot(Expander.expandCodeForPredicate(&Assumed, At)));
  }
  // The address of an access that never happens may be poison, which must not
  // spoil the tests of the others.
  for (Value *&Test : Tests)
    Test = B.CreateFreeze(Test);
  return Tests.empty() ? B.getTrue() : B.CreateAnd(Tests);
}

} // namespace cuda2ir
