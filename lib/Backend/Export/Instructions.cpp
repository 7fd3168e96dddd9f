// Which instructions a consumer refuses, or compiles to something else than
// LLVM 22 does.

#include "Backend/Export/Steps.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;

namespace cuda2ir::exporting {
namespace {

bool holds(const Type *T, function_ref<bool(const Type *)> Test) {
  return Test(T) || any_of(T->subtypes(),
                           [&](const Type *Part) { return holds(Part, Test); });
}

bool touches(const Instruction &I, function_ref<bool(const Type *)> Test) {
  return holds(I.getType(), Test) || any_of(I.operands(), [&](const Use &U) {
           return holds(U->getType(), Test);
         });
}

/// Whether I does more with its operands than to move their bits.
bool computes(const Instruction &I) {
  return isa<UnaryOperator, BinaryOperator, CmpInst, AtomicRMWInst,
             IntrinsicInst>(I) ||
         (I.isCast() && !isa<BitCastInst>(I));
}

/// All consumers make the plain `atom` of an atomic, whatever its ordering and
/// its scope.
bool isPlainAtom(const Instruction &I, const IrDialect &To) {
  SmallVector<StringRef> Scopes;
  I.getContext().getSyncScopeNames(Scopes);
  if (Scopes[*getAtomicSyncScopeID(&I)] != "device")
    return false;
  auto IsWord = [](Type *T) {
    return T->isIntegerTy(32) || T->isIntegerTy(64);
  };
  if (const auto *Exchange = dyn_cast<AtomicCmpXchgInst>(&I))
    return Exchange->getMergedOrdering() == AtomicOrdering::Monotonic &&
           IsWord(Exchange->getCompareOperand()->getType());
  const auto *Update = dyn_cast<AtomicRMWInst>(&I);
  if (!Update || Update->getOrdering() != AtomicOrdering::Monotonic)
    return false;
  using enum AtomicRMWInst::BinOp;
  if (Update->getOperation() == FAdd)
    return !To.isNvvm() &&
           (I.getType()->isFloatTy() || I.getType()->isDoubleTy());
  return IsWord(I.getType()) &&
         (is_contained({Xchg, Add, Sub, And, Or, Xor, Max, Min, UMax, UMin},
                       Update->getOperation()) ||
          (To.Release >= 21 &&
           is_contained({UIncWrap, UDecWrap}, Update->getOperation())));
}

bool isWideInteger(const Type *T) {
  return T->isIntegerTy() && T->getIntegerBitWidth() > 64;
}

bool isInNewSpace(const Type *T) {
  return T->isPointerTy() &&
         T->getPointerAddressSpace() > NVPTXAS::ADDRESS_SPACE_LOCAL;
}

/// Before release 19, a rotation of 64 bits by a count over 63 gives zero. llc
/// also makes rotations of other shifts, and then drops the count's mask.
bool mayBecomeRotation(const Instruction &I) {
  using namespace PatternMatch;
  if (!I.getType()->isIntegerTy() || I.getType()->getIntegerBitWidth() < 64)
    return false;
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
    return is_contained({Intrinsic::fshl, Intrinsic::fshr},
                        Call->getIntrinsicID()) &&
           !isa<Constant>(Call->getArgOperand(2));
  if (!I.isShift() || isa<Constant>(I.getOperand(1)))
    return false;
  return isWideInteger(I.getType()) ||
         (I.getOpcode() == Instruction::Shl &&
          any_of(I.users(), [&](const User *Next) {
            return (match(I.getOperand(0), m_One()) &&
                    match(Next, m_Not(m_Value()))) ||
                   match(Next, m_c_BinOp(m_Specific(&I),
                                         m_LShr(m_Value(), m_Value())));
          }));
}

/// Before release 17, `(x >> n) & mask` loses copies of the sign if x has 64
/// bits and n is over 32. llc also makes that of casts and of tests of one bit.
bool mayBecomeBitField(const Instruction &I) {
  using namespace PatternMatch;
  if (I.getNumOperands() != 2 || !I.getOperand(0)->getType()->isIntegerTy() ||
      I.getOperand(0)->getType()->getIntegerBitWidth() < 64)
    return false;
  if (const APInt *Count = nullptr; match(&I, m_Shr(m_Value(), m_APInt(Count))))
    return Count->uge(32) &&
           ((I.getOpcode() == Instruction::AShr && Count->ugt(32)) ||
            any_of(I.users(), [](const User *Cut) {
              return isa<TruncInst>(Cut) &&
                     any_of(Cut->users(), IsaPred<SExtInst, AShrOperator>);
            }));
  const auto *Test = dyn_cast<ICmpInst>(&I);
  return Test &&
         (Test->isSigned() ||
          match(Test->getOperand(0), m_And(m_Value(), m_Power2()))) &&
         match(Test->getOperand(1), m_CombineOr(m_Zero(), m_AllOnes())) &&
         any_of(I.users(), [](const User *Next) {
           return isa<SExtInst>(Next) ||
                  match(Next, m_c_Select(m_Zero(), m_Value()));
         });
}

} // namespace

bool flushesDenormals(const Instruction &I) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return I.getFunction()
             ->getDenormalMode(APFloat::IEEEsingle())
             .outputsAreZero() &&
         computes(I) && !I.isAtomic() && !isa<SIToFPInst, UIToFPInst>(I) &&
         touches(I, std::mem_fn(&Type::isFloatTy)) &&
         // The others say in their names whether they flush.
         (!Call || !Call->getCalledFunction()->isTargetIntrinsic() ||
          Call->getCalledFunction()->getName() == "llvm.nvvm.sqrt.f");
}

bool needsPtx(const Instruction &I, const IrDialect &To) {
  if (const auto *Call = dyn_cast<CallBase>(&I);
      Call && Call->getCalledOperand()->getName().starts_with("llvm.") &&
      !hasIntrinsic(To, *Call))
    return true;
  if (I.isAtomic())
    return !isPlainAtom(I, To);
  if (computes(I) && touches(I, [&](const Type *T) { return To.hides(T); }))
    return true;
  if ((isa<AddrSpaceCastInst, LoadInst, StoreInst>(I)) && To.Release < 21 &&
      touches(I, isInNewSpace))
    return true;
  // These would become calls of a library that a GPU lacks.
  if (touches(I, isWideInteger) &&
      (I.isIntDivRem() ||
       isa<SIToFPInst, UIToFPInst, FPToSIInst, FPToUIInst>(I)))
    return true;
  if (I.getOpcode() == Instruction::FDiv && I.hasApproxFunc())
    return true;
  if (!To.isNvvm())
    return (To.Release < 19 && mayBecomeRotation(I)) ||
           (To.Release < 17 && mayBecomeBitField(I));
  // libNVVM takes the float modes from its options, and not from the IR.
  if (flushesDenormals(I) ||
      (I.getOpcode() == Instruction::FMul && !I.hasAllowContract()))
    return true;
  return isa<FreezeInst>(I);
}

} // namespace cuda2ir::exporting
