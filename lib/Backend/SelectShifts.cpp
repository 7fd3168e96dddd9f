// PTX's shifts take a 32-bit count and clamp it to the width, so both of these
// are one instruction:
//
//   select (icmp ult %n, 32), (shl %x, %n), 0
//   ashr %x, (umin %n, 31)
//
// NVPTX knows the first only in this very form and within one block.
// InstCombine rewrites the test, and moves what follows the select into its
// arms.

#include "Backend/Selection.h"

#include "Passes/Lowering/Calls.h"

#include "llvm/Analysis/CmpInstAnalysis.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace cuda2ir {
namespace {

/// A value, as some bits of another.
struct MaskedValue {
  Value *Source;
  uint64_t Mask;
};

unsigned widthOf(const Value *V) { return V->getType()->getScalarSizeInBits(); }

MaskedValue lookThroughMasks(Value *V) {
  uint64_t Mask = ~uint64_t{0};
  for (Value *Inner;; V = Inner) {
    Mask &= maxUIntN(widthOf(V));
    if (uint64_t Kept; match(V, m_And(m_Value(Inner), m_ConstantInt(Kept))))
      Mask &= Kept;
    else if (!match(V, m_CombineOr(m_ZExt(m_Value(Inner)),
                                   m_Trunc(m_Value(Inner)))) ||
             widthOf(Inner) > 64)
      return {V, Mask};
  }
}

/// Given that V is in Range, replaces both with what V was computed from by
/// adding or subtracting a constant, and the range that this is in.
void lookThroughOffset(Value *&V, ConstantRange &Range) {
  Value *Inner;
  const APInt *Offset;
  if (match(V, m_Add(m_Value(Inner), m_APInt(Offset))))
    Range = Range.subtract(*Offset);
  else if (match(V, m_Sub(m_APInt(Offset), m_Value(Inner))))
    Range = ConstantRange(*Offset).sub(Range);
  else
    return;
  V = Inner;
}

/// Whether Condition equals Holds exactly when Shift's count is below its
/// width.
bool testsCount(Value *Condition, bool Holds, const Instruction &Shift) {
  auto *Compare = dyn_cast<ICmpInst>(Condition);
  const APInt *Limit;
  if (!Compare || !match(Compare->getOperand(1), m_APInt(Limit)) ||
      Limit->getBitWidth() > 64)
    return false;
  CmpInst::Predicate Predicate =
      Holds ? Compare->getPredicate() : Compare->getInversePredicate();
  Value *Tested = Compare->getOperand(0), *Count = Shift.getOperand(1);
  const DataLayout &Layout = Shift.getDataLayout();
  uint64_t Width = widthOf(&Shift);

  if (std::optional<DecomposedBitTest> Test = decomposeBitTestICmp(
          Tested, Compare->getOperand(1), Predicate, /*LookThroughTrunc=*/false,
          /*AllowNonZeroC=*/false, /*DecomposeAnd=*/true);
      Test && Test->Pred == CmpInst::ICMP_EQ) {
    // Setting bits of the count below the width does not change the test.
    Value *Upper = Count, *Inner;
    if (uint64_t Set;
        match(Count, m_ZExtOrSelf(m_Or(m_Value(Inner), m_ConstantInt(Set)))) &&
        Set < Width)
      Upper = Inner;
    MaskedValue Zero = lookThroughMasks(Test->X), N = lookThroughMasks(Upper);
    uint64_t Different =
        (Zero.Mask & Test->Mask.getZExtValue()) ^ (N.Mask & ~(Width - 1));
    if (Zero.Source == N.Source &&
        !(Different & ~computeKnownBits(N.Source, Layout).Zero.getZExtValue()))
      return true;
  }

  match(Count, m_ZExt(m_Value(Count)));
  if (widthOf(Count) < 8)
    return false;
  ConstantRange Passing = ConstantRange::makeExactICmpRegion(Predicate, *Limit);
  ConstantRange Valid(APInt(widthOf(Count), 0), APInt(widthOf(Count), Width));
  lookThroughOffset(Tested, Passing);
  lookThroughOffset(Count, Valid);
  if (Tested != Count)
    return false;
  ConstantRange Possible = computeConstantRangeIncludingKnownBits(
      Count, /*ForSigned=*/false, Layout);
  return Passing.intersectWith(Possible).difference(Valid).isEmptySet() &&
         Valid.intersectWith(Possible).difference(Passing).isEmptySet();
}

bool fitsCountRegister(Value *Count, const DataLayout &Layout) {
  return computeKnownBits(Count, Layout).countMaxActiveBits() <= 32;
}

Value *createShift(Instruction &Shift, Instruction::BinaryOps Kind,
                   Value *Count) {
  IRBuilder<> B(&Shift);
  match(Count, m_ZExt(m_Value(Count)));
  const char *Name = Kind == Instruction::Shl    ? "shl.b"
                     : Kind == Instruction::LShr ? "shr.u"
                                                 : "shr.s";
  return createPtx(
      B, Name + Twine(widthOf(&Shift)) + " $0, $1, $2;", Shift.getType(),
      {Shift.getOperand(0), B.CreateZExtOrTrunc(Count, B.getInt32Ty())},
      PtxEffects::None);
}

/// Follows a use of Shift through a few operations to a select that guards it.
/// Returns the select's arm, if the other arm is what those operations make of
/// a shift that gives zero.
Use *findGuardedArm(Use &First, Instruction &Shift) {
  constexpr unsigned MaxOperations = 4;
  Value *OfZero = Constant::getNullValue(Shift.getType());
  Use *U = &First;
  for (unsigned I = 0; I <= MaxOperations && OfZero; ++I) {
    auto *User = cast<Instruction>(U->getUser());
    unsigned Position = U->getOperandNo();
    if (isa<SelectInst>(User) && Position > 0)
      return User->getOperand(3 - Position) == OfZero &&
                     testsCount(User->getOperand(0), Position == 1, Shift)
                 ? U
                 : nullptr;
    if (!isa<BinaryOperator, CastInst, ICmpInst>(User) || !User->hasOneUse())
      return nullptr;
    SmallVector<Value *> Operands(User->operands());
    Operands[Position] = OfZero;
    OfZero =
        simplifyInstructionWithOperands(User, Operands, Shift.getDataLayout());
    U = &*User->use_begin();
  }
  return nullptr;
}

void selectGuardedShift(BinaryOperator &Shift,
                        SmallVectorImpl<WeakTrackingVH> &Replaced) {
  Value *Clamped = nullptr;
  for (Use *U : SmallVector<Use *>(make_pointer_range(Shift.uses()))) {
    Use *Arm = findGuardedArm(*U, Shift);
    if (!Arm || !fitsCountRegister(Shift.getOperand(1), Shift.getDataLayout()))
      continue;
    if (!Clamped)
      Clamped = createShift(Shift, Shift.getOpcode(), Shift.getOperand(1));
    U->set(Clamped);
    // The operations in between see the counts that the select discarded.
    for (; U != Arm; U = &*U->getUser()->use_begin())
      cast<Instruction>(U->getUser())->dropPoisonGeneratingFlags();
    Arm->getUser()->replaceAllUsesWith(Arm->get());
    Replaced.push_back(Arm->getUser());
  }
}

/// InstCombine makes `lshr` of an `ashr` whose operand is not negative.
bool selectLimitedShift(BinaryOperator &Shift) {
  const DataLayout &Layout = Shift.getDataLayout();
  Value *Count;
  if (Shift.getOpcode() == Instruction::Shl ||
      !match(Shift.getOperand(1),
             m_ZExtOrSelf(
                 m_UMin(m_Value(Count), m_SpecificInt(widthOf(&Shift) - 1)))) ||
      !fitsCountRegister(Count, Layout) ||
      (Shift.getOpcode() == Instruction::LShr &&
       !isKnownNonNegative(Shift.getOperand(0), Layout)))
    return false;
  Shift.replaceAllUsesWith(createShift(Shift, Instruction::AShr, Count));
  return true;
}

} // namespace

void selectClampedShifts(Function &F) {
  SmallVector<WeakTrackingVH> Replaced;
  for (Instruction &I : instructions(F)) {
    if (!I.isShift() || isa<Constant>(I.getOperand(1)) ||
        !(I.getType()->isIntegerTy(32) || I.getType()->isIntegerTy(64)))
      continue;
    auto &Shift = cast<BinaryOperator>(I);
    if (selectLimitedShift(Shift))
      Replaced.push_back(&Shift);
    else if (Shift.isLogicalShift())
      selectGuardedShift(Shift, Replaced);
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(Replaced);
}

} // namespace cuda2ir
