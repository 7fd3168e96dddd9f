// One function for each instruction that NVPTX selects wrongly. The numbers are
// those of llvm-project's pull requests that describe the faults.

#include "Backend/Faults/Faults.h"

#include "Backend/Selection.h"
#include "Passes/Lowering/Calls.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace cuda2ir {
namespace {

void replace(Instruction &I, Value *With) {
  I.replaceAllUsesWith(With);
  I.eraseFromParent();
}

bool flushes(const Function &F) {
  return F.getDenormalMode(APFloat::IEEEsingle()).outputsAreZero();
}

/// Whether the low 32 bits of Count may be those of a value that has more.
bool isPartOfWideValue(Value *Count, const DataLayout &Layout) {
  if (Count->getType()->getScalarSizeInBits() > 32 &&
      computeKnownBits(Count, Layout).countMaxActiveBits() > 32)
    return true;
  auto *I = dyn_cast<Instruction>(Count);
  if (!I)
    return false;
  const APInt *Mask = nullptr;
  bool KeepsLowBits =
      isa<CastInst, FreezeInst, ExtractElementInst>(I) ||
      (match(I, m_And(m_Value(), m_APInt(Mask))) && Mask->countr_one() >= 32);
  return KeepsLowBits && I->getOperand(0)->getType()->isIntOrIntVectorTy() &&
         isPartOfWideValue(I->getOperand(0), Layout);
}

/// 201165: NVPTX drops the test from `n < 64 ? x >> n : 0`, although the shift
/// sees only the low 32 bits of `n`. A move hides that the count is `n`.
void hideWideCount(Instruction &Shift) {
  Value *Count = Shift.getOperand(1);
  if (isa<Constant>(Count) || !isPartOfWideValue(Count, Shift.getDataLayout()))
    return;
  IRBuilder<> B(&Shift);
  Shift.setOperand(1, mapElements(B, Count, Count->getType(), [&](Value *N) {
                     Value *Copy =
                         createPtx(B, "mov.b32 $0, $1;", B.getInt32Ty(),
                                   B.CreateZExtOrTrunc(N, B.getInt32Ty()),
                                   PtxEffects::None);
                     return B.CreateZExtOrTrunc(Copy, N->getType());
                   }));
}

/// 200924: `sext (shl nsw x, 31)` becomes a signed product with 1 << 31, which
/// is negative.
void allowShiftIntoSignBit(Instruction &Shift) {
  unsigned Width = Shift.getType()->getScalarSizeInBits();
  if (!match(Shift.getOperand(1),
             m_SpecificInt_ICMP(CmpInst::ICMP_ULT, APInt(Width, Width - 1))))
    Shift.setHasNoSignedWrap(false);
}

/// 200718: a conversion to `i1` becomes a test for zero, which is the opposite.
void convertToBit(Instruction &Cast) {
  if (!Cast.getType()->isIntOrIntVectorTy(1))
    return;
  IRBuilder<> B(&Cast);
  Value *X = Cast.getOperand(0);
  if (X->getType()->getScalarType()->isBFloatTy())
    X = B.CreateFPExt(X, X->getType()->getWithNewType(B.getFloatTy()));
  replace(Cast, isa<FPToSIInst>(Cast)
                    ? B.CreateFCmpOLE(X, ConstantFP::get(X->getType(), -1.0))
                    : B.CreateFCmpOGE(X, ConstantFP::get(X->getType(), 1.0)));
}

/// 188118: a signed `i1` that is set becomes a `bfloat` of 1, and not of -1.
void convertFromSignedBit(Instruction &Cast) {
  Type *To = Cast.getType();
  Value *Bit = Cast.getOperand(0);
  match(Bit, m_SExt(m_Value(Bit)));
  if (To->getScalarType()->isBFloatTy() &&
      Bit->getType()->isIntOrIntVectorTy(1))
    replace(Cast, IRBuilder<>(&Cast).CreateSelect(
                      Bit, ConstantFP::get(To, -1.0), ConstantFP::getZero(To)));
}

/// ptxas takes the result of `abs.s32` to be positive and converts it as
/// signed, which is wrong for the lowest integer. So the sign is dropped
/// afterwards.
void convertMagnitude(Instruction &Cast) {
  Value *X = nullptr;
  if (!match(Cast.getOperand(0),
             m_ZExtOrSelf(m_Intrinsic<Intrinsic::abs>(m_Value(X), m_Zero()))))
    return;
  IRBuilder<> B(&Cast);
  replace(Cast, B.CreateUnaryIntrinsic(Intrinsic::fabs,
                                       B.CreateSIToFP(X, Cast.getType())));
}

/// 219089: `copysign` of 16 bits is made of `abs` and `neg`, which replace a
/// NaN's payload. InstCombine makes it of integer operations.
void copySignBit(Instruction &Call) {
  Type *Real = Call.getType();
  if (Real->getScalarSizeInBits() != 16)
    return;
  IRBuilder<> B(&Call);
  Type *Bits = Real->getWithNewType(B.getInt16Ty());
  Value *Size = B.CreateAnd(B.CreateBitCast(Call.getOperand(0), Bits), 0x7fff);
  Value *Sign = B.CreateAnd(B.CreateBitCast(Call.getOperand(1), Bits), 0x8000);
  replace(Call, B.CreateBitCast(B.CreateOr(Size, Sign), Real));
}

/// InstCombine makes `-(x & 0x7fff...)` of such a `copysign` of a negative
/// constant, and that too would be `abs` and `neg`.
bool setSignBit(Instruction &Negation) {
  Value *Bits = nullptr;
  Type *Real = Negation.getType();
  if (Real->isVectorTy() || Real->getScalarSizeInBits() > 64 ||
      !match(Negation.getOperand(0),
             m_ElementWiseBitCast(m_And(m_Value(Bits), m_MaxSignedValue()))))
    return false;
  // The selector would make the two of a plain `or` again.
  unsigned Width = Real->getScalarSizeInBits();
  IRBuilder<> B(&Negation);
  Value *Set = createPtx(B,
                         "or.b" + Twine(Width) + " $0, $1, 0x" +
                             Twine::utohexstr(uint64_t(1) << (Width - 1)) + ";",
                         Bits->getType(), Bits, PtxEffects::None);
  replace(Negation, B.CreateBitCast(Set, Real));
  return true;
}

/// The reverse of that: `fneg` or `fabs` of an integer's bits becomes an
/// integer operation, which does not flush a denormal when it should.
void keepFlushing(Instruction &I) {
  Value *X = I.getOperand(0), *Bits;
  if (!I.getType()->getScalarType()->isFloatTy() ||
      !flushes(*I.getFunction()) || !match(X, m_BitCast(m_Value(Bits))) ||
      // What is left of a `copysign` that was made of integer operations.
      match(Bits, m_And(m_Value(), m_MaxSignedValue())))
    return;
  I.setOperand(0, IRBuilder<>(&I).CreateArithmeticFence(X, X->getType()));
}

/// In a function that flushes denormals, a comparison of `bfloat` gets a `.ftz`
/// that PTX has only for other types.
void compareAsFloat(Instruction &Compare) {
  Type *T = Compare.getOperand(0)->getType();
  if (!T->getScalarType()->isBFloatTy() || !flushes(*Compare.getFunction()))
    return;
  IRBuilder<> B(&Compare);
  for (Use &Operand : Compare.operands()) {
    Value *Bits = B.CreateBitCast(Operand, T->getWithNewType(B.getInt16Ty()));
    Bits = B.CreateZExt(Bits, T->getWithNewType(B.getInt32Ty()));
    Operand = B.CreateBitCast(B.CreateShl(Bits, 16),
                              T->getWithNewType(B.getFloatTy()));
  }
}

/// NVPTX keeps some pairs in one register, and cannot select these for a pair.
void splitElements(IntrinsicInst &Call) {
  if (!Call.getType()->isVectorTy())
    return;
  IRBuilder<> B(&Call);
  replace(Call,
          mapElements(B, Call.getArgOperand(0), Call.getType(), [&](Value *X) {
            return B.CreateUnaryIntrinsic(Call.getIntrinsicID(), X);
          }));
}

/// 201177: a large load that is only stored becomes a loop that copies
/// forwards, at the place of the store, whatever the two overlap or lies
/// between them.
void separateFromLoad(StoreInst &Store) {
  constexpr unsigned SmallestLoop = 128;
  auto *Load = dyn_cast<LoadInst>(Store.getValueOperand());
  if (Load &&
      Store.getDataLayout().getTypeStoreSize(Load->getType()) >= SmallestLoop)
    Store.setOperand(0, IRBuilder<>(&Store).CreateFreeze(Load));
}

/// NVPTX marks every load through a read-only `noalias` parameter as invariant,
/// and selects `ld.global.nc` for a volatile or atomic one too.
void keepLoadCoherent(LoadInst &Load) {
  if (!Load.isSimple())
    Load.setMetadata(LLVMContext::MD_invariant_load, nullptr);
}

/// The end of the `atom` instruction for Update, or nothing if it has none.
std::string atomicOperation(const AtomicRMWInst &Update) {
  Type *T = Update.getType();
  std::string Bits = std::to_string(T->getScalarSizeInBits());
  switch (Update.getOperation()) {
  case AtomicRMWInst::Xchg:
    return "exch.b" + Bits;
  case AtomicRMWInst::Add:
  case AtomicRMWInst::Sub:
    return "add.u" + Bits;
  case AtomicRMWInst::And:
    return "and.b" + Bits;
  case AtomicRMWInst::Or:
    return "or.b" + Bits;
  case AtomicRMWInst::Xor:
    return "xor.b" + Bits;
  case AtomicRMWInst::Max:
    return "max.s" + Bits;
  case AtomicRMWInst::Min:
    return "min.s" + Bits;
  case AtomicRMWInst::UMax:
    return "max.u" + Bits;
  case AtomicRMWInst::UMin:
    return "min.u" + Bits;
  case AtomicRMWInst::UIncWrap:
    return "inc.u" + Bits;
  case AtomicRMWInst::UDecWrap:
    return "dec.u" + Bits;
  case AtomicRMWInst::FAdd:
    return T->isBFloatTy() ? "add.noftz.bf16"
           : T->isHalfTy() ? "add.noftz.f16"
                           : "add.f" + Bits;
  default:
    return "";
  }
}

/// 179553: an `atomicrmw` that PTX has an instruction for loses its ordering
/// and its scope, and is relaxed at device scope. The others are loops by now.
void keepOrderingAndScope(AtomicRMWInst &Update) {
  unsigned Bits = Update.getType()->getPrimitiveSizeInBits();
  if (Bits > 64)
    return;
  IRBuilder<> B(&Update);
  AtomicOrdering Ordering = Update.getOrdering();
  SyncScope::ID Scope = Update.getSyncScopeID();
  if (isReleaseOrStronger(Ordering))
    B.CreateFence(Ordering == AtomicOrdering::SequentiallyConsistent
                      ? Ordering
                      : AtomicOrdering::Release,
                  Scope);
  if (isAcquireOrStronger(Ordering))
    B.CreateFence(AtomicOrdering::Acquire, Scope)->moveAfter(&Update);

  // Only global memory is seen from outside the device, and only from sm_60 on.
  unsigned Space = Update.getPointerAddressSpace();
  bool Global = Space == NVPTXAS::ADDRESS_SPACE_GLOBAL;
  std::string Operation = atomicOperation(Update);
  if (Scope != SyncScope::System || Operation.empty() || !Bits ||
      (!Global && Space != NVPTXAS::ADDRESS_SPACE_GENERIC) ||
      Update.getFunction()
          ->getFnAttribute("target-cpu")
          .getValueAsString()
          .starts_with("sm_5"))
    return;
  Value *Operand = B.CreateBitCast(Update.getValOperand(), B.getIntNTy(Bits));
  if (Update.getOperation() == AtomicRMWInst::Sub)
    Operand = B.CreateNeg(Operand);
  Value *Old =
      createPtx(B,
                Twine("atom.sys.") + (Global ? "global." : "") + Operation +
                    " $0, [$1], $2;",
                Operand->getType(), {Update.getPointerOperand(), Operand},
                PtxEffects::Memory);
  replace(Update, B.CreateBitCast(Old, Update.getType()));
}

/// PTX has no atomics on local memory, and NVPTX removes only `atomicrmw`
/// there.
void exchangeLocally(AtomicCmpXchgInst &Exchange) {
  if (Exchange.getPointerAddressSpace() == NVPTXAS::ADDRESS_SPACE_LOCAL)
    lowerAtomicCmpXchgInst(&Exchange);
}

void guard(Instruction &I) {
  switch (I.getOpcode()) {
  case Instruction::Shl:
    allowShiftIntoSignBit(I);
    return hideWideCount(I);
  case Instruction::LShr:
  case Instruction::AShr: // The selector may make `lshr` of it.
    return hideWideCount(I);
  case Instruction::FPToSI:
  case Instruction::FPToUI:
    return convertToBit(I);
  case Instruction::SIToFP:
    return convertFromSignedBit(I);
  case Instruction::UIToFP:
    return convertMagnitude(I);
  case Instruction::FNeg:
    if (!setSignBit(I))
      keepFlushing(I);
    return;
  case Instruction::FCmp:
    return compareAsFloat(I);
  case Instruction::Load:
    return keepLoadCoherent(cast<LoadInst>(I));
  case Instruction::Store:
    return separateFromLoad(cast<StoreInst>(I));
  case Instruction::AtomicRMW:
    return keepOrderingAndScope(cast<AtomicRMWInst>(I));
  case Instruction::AtomicCmpXchg:
    return exchangeLocally(cast<AtomicCmpXchgInst>(I));
  default:
    if (match(&I, m_FAbs(m_Value())))
      keepFlushing(I);
    else if (match(&I, m_CopySign(m_Value(), m_Value())))
      copySignBit(I);
    else if (match(&I,
                   m_CombineOr(m_BSwap(m_Value()), m_FCanonicalize(m_Value()))))
      splitElements(cast<IntrinsicInst>(I));
  }
}

} // namespace

void guardInstructions(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F)))
    guard(I);
}

} // namespace cuda2ir
