// A GPU has no instruction that divides integers, and takes twenty or more for
// it. Many kernels do little else than take their index apart by the sizes that
// they are given, and sizes are often powers of two. Such a kernel gets a copy:
//
//   row = i / width;    ->    if (width is a power of two)
//   ...                         { row = i >> log2(width); ... }
//                             else
//                               { row = i / width; ... }

#include "Passes/FastPaths/FastPath.h"

#include "Passes/Loops/Unrolling.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace cuda2ir {
namespace {

// In the units of costOf.
constexpr uint64_t LargestKernel = 600;
/// What a shift saves. ptxas takes the divisor's reciprocal out of a loop.
constexpr uint64_t SavedOnce = 16, SavedInLoop = 6, SavedIfWide = 24;
/// The kernel must get shorter by this part of it.
constexpr uint64_t LeastShare = 6;
constexpr unsigned MaxDepth = 8;

/// Whether V is the same for the whole launch, and can be had at its start.
bool isOfLaunch(const Value *V, unsigned Depth = 0) {
  using namespace Intrinsic;
  if (isa<ConstantInt, Argument>(V))
    return true;
  if (const auto *Call = dyn_cast<IntrinsicInst>(V); Call && Call->arg_empty())
    return is_contained<ID>(
        {nvvm_read_ptx_sreg_ntid_x, nvvm_read_ptx_sreg_ntid_y,
         nvvm_read_ptx_sreg_ntid_z, nvvm_read_ptx_sreg_nctaid_x,
         nvvm_read_ptx_sreg_nctaid_y, nvvm_read_ptx_sreg_nctaid_z},
        Call->getIntrinsicID());
  if (const auto *Load = dyn_cast<LoadInst>(V)) {
    const auto *Struct = dyn_cast<Argument>(
        Load->getPointerOperand()->stripInBoundsConstantOffsets());
    return Load->isSimple() && Struct && Struct->hasByValAttr() &&
           Struct->onlyReadsMemory();
  }
  return Depth < MaxDepth && V->getType()->isIntegerTy() &&
         isa<BinaryOperator, ZExtInst, SExtInst, TruncInst, FreezeInst>(V) &&
         all_of(
             cast<User>(V)->operand_values(),
             [&](const Value *Each) { return isOfLaunch(Each, Depth + 1); });
}

bool dividesBySize(const Instruction &I) {
  return I.isIntDivRem() && I.getType()->isIntegerTy() &&
         !isa<Constant>(I.getOperand(1)) && isOfLaunch(I.getOperand(1));
}

bool paysOff(Function &F, const LoopInfo &Loops) {
  uint64_t Work = 0, Saved = 0;
  for (Instruction &I : instructions(F)) {
    uint64_t Runs = runsOf(I, Loops);
    Work += Runs * costOf(I);
    if (dividesBySize(I))
      Saved += Runs * (I.getType()->getIntegerBitWidth() > 32 ? SavedIfWide
                       : Runs > 1                             ? SavedInLoop
                                                              : SavedOnce);
  }
  return Saved * LeastShare > Work;
}

/// Computes the divisors at the start of the kernel, and tests them.
class Divisors {
public:
  explicit Divisors(BasicBlock &Entry) : Start(&Entry) {}

  /// What Division gives for this dividend, if all the tests hold.
  Value *shift(IRBuilder<> &B, const Instruction &Division, Value *Dividend,
               Value *Divisor) {
    bool IsSigned = is_contained({Instruction::SDiv, Instruction::SRem},
                                 Division.getOpcode());
    Divisor = atStart(Divisor);
    auto [Known, IsNew] = Powers.try_emplace({Divisor, IsSigned});
    auto &[Mask, Count] = Known->second;
    if (IsNew) {
      Mask = Start.CreateSub(Divisor, ConstantInt::get(Divisor->getType(), 1));
      Count = Start.CreateUnaryIntrinsic(Intrinsic::ctpop, Mask);
      // Only the mask of a power of two has no bit in common with it. That of 0
      // is too large.
      Tests.push_back(Start.CreateIsNull(Start.CreateAnd(Divisor, Mask)));
      Tests.push_back(
          IsSigned ? Start.CreateICmpSGT(
                         Divisor, Constant::getNullValue(Divisor->getType()))
                   : Start.CreateIsNotNull(Divisor));
    }
    bool IsQuotient = is_contained({Instruction::SDiv, Instruction::UDiv},
                                   Division.getOpcode());
    if (!IsSigned || isKnownNonNegative(Dividend, Division.getDataLayout()))
      return IsQuotient ? B.CreateLShr(Dividend, Count)
                        : B.CreateAnd(Dividend, Mask);
    // A shift rounds down, and a division towards zero.
    Dividend = B.CreateFreeze(Dividend);
    Value *Sign =
        B.CreateAShr(Dividend, Dividend->getType()->getIntegerBitWidth() - 1);
    Value *Biased = B.CreateAdd(Dividend, B.CreateAnd(Sign, Mask));
    return IsQuotient
               ? B.CreateAShr(Biased, Count)
               : B.CreateSub(Dividend, B.CreateAnd(Biased, B.CreateNot(Mask)));
  }

  void branch(BasicBlock &IfAllPowers, BasicBlock &Otherwise) {
    Start.CreateCondBr(Start.CreateAnd(Tests), &IfAllPowers, &Otherwise);
  }

private:
  Value *atStart(Value *V) {
    auto *I = dyn_cast<Instruction>(V);
    if (!I)
      return V;
    if (Value *Known = Moved.lookup(I))
      return Known;
    Value *Made = nullptr;
    if (dividesBySize(*I)) {
      Made = shift(Start, *I, atStart(I->getOperand(0)), I->getOperand(1));
    } else {
      Instruction *Copy = I->clone();
      Copy->dropUBImplyingAttrsAndMetadata();
      for (Use &Operand : Copy->operands())
        Operand = atStart(Operand);
      Made = Start.Insert(Copy);
    }
    // The kernel may never have computed it, and so it may be poison.
    return Moved[I] =
               Made->getType()->isIntegerTy() ? Start.CreateFreeze(Made) : Made;
  }

  IRBuilder<> Start;
  DenseMap<Instruction *, Value *> Moved;
  DenseMap<std::pair<Value *, unsigned>, std::pair<Value *, Value *>> Powers;
  SmallVector<Value *> Tests;
};

} // namespace

bool shiftDivisions(Function &F, FunctionAnalysisManager &Analyses) {
  // The general code is rarely run once there is a fast path.
  if (FastPath::of(F) || !mayCopyKernel(F, LargestKernel) ||
      none_of(instructions(F), dividesBySize) ||
      !paysOff(F, Analyses.getResult<LoopAnalysis>(F)))
    return false;
  BasicBlock &General = openEntry(F);

  SmallVector<BasicBlock *> Blocks(make_pointer_range(drop_begin(F))), Copies;
  ValueToValueMapTy Map;
  for (BasicBlock *Block : Blocks)
    Map[Block] =
        Copies.emplace_back(CloneBasicBlock(Block, Map, ".shifted", &F));
  remapInstructionsInBlocks(Copies, Map);

  Divisors Sizes(F.getEntryBlock());
  SmallVector<WeakTrackingVH> Unused;
  for (BasicBlock *Block : Blocks)
    for (Instruction &I : *Block)
      if (dividesBySize(I)) {
        auto *Copy = cast<Instruction>(Map[&I]);
        IRBuilder<> B(Copy);
        Copy->replaceAllUsesWith(
            Sizes.shift(B, I, Copy->getOperand(0), I.getOperand(1)));
        Unused.emplace_back(Copy);
      }
  Sizes.branch(*Copies.front(), General);
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(Unused);
  return true;
}

} // namespace cuda2ir
