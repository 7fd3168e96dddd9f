// When ptxas looks for conversions from 64 to 32 bits that it has done already,
// it may take two operands for equal if their low words are. So an operand that
// can share its low word with another gets a low word of its own, from a `prmt`
// that ptxas does not see through.

#include "Backend/Faults/Faults.h"

#include "Passes/Lowering/Calls.h"
#include "Ptx/Parser.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;

namespace cuda2ir {
namespace {

/// Whether Asm may have an instruction whose opcode starts with Opcode.
bool mayUse(const InlineAsm &Asm, StringRef Opcode) {
  return any_of(ptx::parse(Asm.getAsmString(), ptx::Syntax::Template),
                [&](const ptx::Statement &S) {
                  return S.Kind == ptx::Statement::Unknown ||
                         S.Name.starts_with(Opcode);
                });
}

bool isConversionCall(const CallInst &Call) {
  if (const auto *Asm = dyn_cast<InlineAsm>(Call.getCalledOperand()))
    return mayUse(*Asm, "cvt.");
  Intrinsic::ID Id = Call.getIntrinsicID();
  return Id != Intrinsic::not_intrinsic && Id != Intrinsic::nvvm_d2i_hi &&
         Id != Intrinsic::nvvm_d2i_lo;
}

bool isNarrowingConversion(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  if (Call ? Call->arg_size() != 1 || !isConversionCall(*Call)
           : !isa<CastInst>(I))
    return false;
  Type *From = I.getOperand(0)->getType(), *To = I.getType();
  if (From->isDoubleTy())
    return (To->isIntegerTy() || To->isFloatTy()) &&
           To->getScalarSizeInBits() <= 32;
  return From->isIntegerTy(64) && To->isFloatTy();
}

/// Whether V's low word may be a constant, or be taken from elsewhere as it is.
bool borrowsLowWord(Value *V, SmallPtrSetImpl<Value *> &Seen) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I || !Seen.insert(I).second)
    return false;
  auto Low = [&](Value *X) {
    return computeKnownBits(X, I->getDataLayout()).trunc(32);
  };
  auto Borrows = [&](Value *X) { return borrowsLowWord(X, Seen); };
  if (I->getType()->isIntegerTy(64) && Low(I).isConstant())
    return true;
  switch (I->getOpcode()) {
  case Instruction::Add:
  case Instruction::Sub:
  case Instruction::Or:
  case Instruction::Xor:
    return I->getType()->isVectorTy() ||
           any_of(I->operands(), [&](Value *X) { return Low(X).isZero(); });
  case Instruction::And:
    return I->getType()->isVectorTy() ||
           any_of(I->operands(), [&](Value *X) { return Low(X).isAllOnes(); });
  case Instruction::InsertElement:
  case Instruction::ShuffleVector:
    return true;
  case Instruction::BitCast:
  case Instruction::Freeze:
  case Instruction::FNeg:
  case Instruction::PHI:
    return any_of(I->operands(), Borrows);
  case Instruction::Select:
    return any_of(drop_begin(I->operands()), Borrows);
  case Instruction::Call: {
    auto *Call = cast<CallInst>(I);
    if (auto *Asm = dyn_cast<InlineAsm>(Call->getCalledOperand()))
      return mayUse(*Asm, "mov.b64");
    Intrinsic::ID Id = Call->getIntrinsicID();
    return Id == Intrinsic::nvvm_lohi_i2d || Id == Intrinsic::copysign ||
           (Id == Intrinsic::fabs && Borrows(Call->getArgOperand(0)));
  }
  default:
    return false;
  }
}

} // namespace

void separateLowWords(Function &F) {
  for (Instruction &I : instructions(F)) {
    SmallPtrSet<Value *, 8> Seen;
    if (!isNarrowingConversion(I) || !borrowsLowWord(I.getOperand(0), Seen))
      continue;
    IRBuilder<> B(&I);
    Value *X = I.getOperand(0);
    Value *Copy = createPtx(
        B,
        "{ .reg .b32 %low, %high; mov.b64 {%low, %high}, $1; "
        "prmt.b32 %low, %low, %high, 0x3210; "
        "mov.b64 $0, {%low, %high}; }",
        B.getInt64Ty(), B.CreateBitCast(X, B.getInt64Ty()), PtxEffects::None);
    I.setOperand(0, B.CreateBitCast(Copy, X->getType()));
  }
}

} // namespace cuda2ir
