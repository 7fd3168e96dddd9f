// A shift by the type's width or more is poison to LLVM. The hardware reads the
// low 32 bits of the count, and shifts every bit out:
//
//   x << n   ->   n < 32 ? x << n : 0
//   x >> n   ->   x >> min(n, 31)        for a signed x
//
// The test folds away where the count is known to be small, and the back end
// makes one instruction of the rest.

#include "Passes/Passes.h"

#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace cuda2ir {
namespace {

constexpr unsigned CountBits = 32;

/// Variables are still in memory here, so two reads of one are two loads. This
/// gives both the same value, as far as their own block shows.
Value *lookThroughVariables(Value *V) {
  constexpr unsigned MaxScanned = 64;
  while (auto *Load = dyn_cast<LoadInst>(V)) {
    BasicBlock::iterator From = Load->getIterator();
    Value *Earlier =
        FindAvailableLoadedValue(Load, Load->getParent(), From, MaxScanned);
    if (!Earlier || Earlier->getType() != V->getType())
      break;
    V = Earlier;
  }
  return V;
}

/// Whether A and B are the same expression of the same variables.
bool isSameValue(Value *A, Value *B) {
  A = lookThroughVariables(A);
  B = lookThroughVariables(B);
  if (A == B)
    return true;
  auto *First = dyn_cast<Instruction>(A), *Second = dyn_cast<Instruction>(B);
  return First && Second && isa<CastInst, BinaryOperator>(First) &&
         First->isSameOperationAs(Second) &&
         all_of_zip(First->operand_values(), Second->operand_values(),
                    isSameValue);
}

/// A count as it was before Clang converted it to the shifted type.
Value *writtenCount(Value *Count) {
  while (
      isa<ZExtInst, SExtInst, TruncInst>(Count = lookThroughVariables(Count)))
    Count = cast<CastInst>(Count)->getOperand(0);
  return Count;
}

/// Whether Rest is `Width - Count`.
bool isComplement(Value *Rest, Value *Count, unsigned Width) {
  Value *Subtracted = nullptr;
  return match(writtenCount(Rest),
               m_Sub(m_SpecificInt(Width), m_Value(Subtracted))) &&
         isSameValue(writtenCount(Subtracted), writtenCount(Count));
}

/// nvcc takes `x << n | x >> (32 - n)` for a rotation, whose count wraps.
Value *defineRotation(Instruction &Or) {
  Value *Left = lookThroughVariables(Or.getOperand(0));
  Value *Right = lookThroughVariables(Or.getOperand(1));
  if (!isa<ShlOperator>(Left))
    std::swap(Left, Right);
  Value *X = nullptr, *Y = nullptr, *Up = nullptr, *Down = nullptr;
  if (!match(Left, m_Shl(m_Value(X), m_Value(Up))) ||
      !match(Right, m_LShr(m_Value(Y), m_Value(Down))) || !isSameValue(X, Y))
    return nullptr;
  unsigned Width = X->getType()->getScalarSizeInBits();
  bool Leftwards = isComplement(Down, Up, Width);
  if (!Leftwards && !isComplement(Up, Down, Width))
    return nullptr;
  return IRBuilder<>(&Or).CreateIntrinsic(
      X->getType(), Leftwards ? Intrinsic::fshl : Intrinsic::fshr,
      {X, X, Leftwards ? Up : Down});
}

Value *defineShift(Instruction &Shift) {
  Value *X = Shift.getOperand(0), *Count = Shift.getOperand(1);
  Type *T = Shift.getType();
  unsigned Width = T->getScalarSizeInBits();
  if (computeKnownBits(Count, Shift.getDataLayout()).getMaxValue().ult(Width))
    return nullptr;
  IRBuilder<> B(&Shift);
  if (Width > CountBits) {
    match(Count, m_ZExt(m_Value(Count)));
    Count = B.CreateZExtOrTrunc(Count, T->getWithNewBitWidth(CountBits));
  }
  if (Shift.getOpcode() == Instruction::AShr) {
    Value *Last = ConstantInt::get(Count->getType(), Width - 1);
    return B.CreateAShr(
        X,
        B.CreateZExt(B.CreateBinaryIntrinsic(Intrinsic::umin, Count, Last), T));
  }
  Value *Fits =
      B.CreateICmpULT(Count, ConstantInt::get(Count->getType(), Width), "fits");
  Value *Shifted = B.CreateBinOp(cast<BinaryOperator>(Shift).getOpcode(), X,
                                 B.CreateZExt(Count, T));
  return B.CreateSelect(Fits, Shifted, Constant::getNullValue(T));
}

bool replace(Instruction &Old, Value *New) {
  if (!New)
    return false;
  New->takeName(&Old);
  Old.replaceAllUsesWith(New);
  RecursivelyDeleteTriviallyDeadInstructions(&Old);
  return true;
}

} // namespace

bool defineShifts(Module &M) {
  bool Changed = false;
  for (Function &F : M) {
    for (Instruction &I : make_early_inc_range(instructions(F)))
      if (I.getOpcode() == Instruction::Or)
        Changed |= replace(I, defineRotation(I));
    for (Instruction &I : make_early_inc_range(instructions(F)))
      if (I.isShift())
        Changed |= replace(I, defineShift(I));
  }
  return Changed;
}

} // namespace cuda2ir
