#include "Emulator/Lowering/Lowering.h"
#include "Emulator/Lowering/Reals.h"
#include "Passes/Passes.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/IntegerDivision.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace cuda2ir::emulator {
namespace {

/// A copy of the list, so that a step does not visit what it inserts.
SmallVector<Instruction *> snapshot(Function &F) {
  return SmallVector<Instruction *>(make_pointer_range(instructions(F)));
}

void replace(Instruction &I, Value *With) {
  I.replaceAllUsesWith(With);
  I.eraseFromParent();
}

Intrinsic::ID intrinsicOf(const Value &V) {
  const auto *Call = dyn_cast<IntrinsicInst>(&V);
  return Call ? Call->getIntrinsicID() : Intrinsic::not_intrinsic;
}

/// Inline PTX passes floats as integers. The casts would hide a multiply-add.
void foldBitCasts(Function &F) {
  auto Casts = filter_to_vector(snapshot(F), IsaPred<BitCastInst>);
  for (Instruction *Cast : Casts) {
    Value *Source = Cast->getOperand(0);
    while (match(Source, m_BitCast(m_Value(Source))))
      Cast->setOperand(0, Source);
    if (Source->getType() == Cast->getType())
      Cast->replaceAllUsesWith(Source);
  }
  for (Instruction *Cast : Casts)
    if (Cast->use_empty())
      Cast->eraseFromParent();
}

void fuseProduct(Instruction &Sum) {
  for (unsigned Side : {0, 1}) {
    auto *Term = dyn_cast<Instruction>(Sum.getOperand(Side));
    Instruction *Product = Term;
    if (!Term || !Term->hasOneUse())
      continue;
    bool Negated = isa<UnaryOperator>(Term) &&
                   match(Term->getOperand(0), m_Instruction(Product));
    if (Product->getOpcode() != Instruction::FMul ||
        !Product->hasAllowContract() || !Product->hasOneUse())
      continue;
    IRBuilder<> B(&Sum);
    Value *Factor = Product->getOperand(0), *Addend = Sum.getOperand(1 - Side);
    bool Subtracts = Sum.getOpcode() == Instruction::FSub;
    if (Negated != (Subtracts && Side == 1))
      Factor = B.CreateFNeg(Factor);
    if (Subtracts && Side == 0)
      Addend = B.CreateFNeg(Addend);
    return replace(Sum, B.CreateFMA(Factor, Product->getOperand(1), Addend));
  }
}

void contract(Function &F, bool Fuses) {
  for (Instruction *I : snapshot(F)) {
    if (intrinsicOf(*I) == Intrinsic::fmuladd) {
      IRBuilder<> B(I);
      Value *X = I->getOperand(0), *Y = I->getOperand(1), *Z = I->getOperand(2);
      replace(*I, Fuses ? B.CreateFMA(X, Y, Z)
                        : B.CreateFAdd(B.CreateFMul(X, Y), Z));
    } else if (Fuses &&
               is_contained({Instruction::FAdd, Instruction::FSub},
                            I->getOpcode()) &&
               I->hasAllowContract()) {
      fuseProduct(*I);
    }
  }
}

/// The intrinsics that only move bits.
Value *lowerMove(IRBuilder<> &B, Instruction &I) {
  Intrinsic::ID ID = intrinsicOf(I);
  auto Word = [&](unsigned Index) {
    return B.CreateZExt(I.getOperand(Index), B.getInt64Ty());
  };
  if (ID == Intrinsic::arithmetic_fence)
    return I.getOperand(0);
  if (ID == Intrinsic::nvvm_lohi_i2d)
    return fromBits(B, B.CreateOr(B.CreateShl(Word(1), 32), Word(0)),
                    I.getType());
  if (ID == Intrinsic::nvvm_d2i_lo || ID == Intrinsic::nvvm_d2i_hi)
    return B.CreateTrunc(B.CreateLShr(toBits(B, I.getOperand(0)),
                                      ID == Intrinsic::nvvm_d2i_hi ? 32 : 0),
                         I.getType());
  return nullptr;
}

Value *lowerInteger(IRBuilder<> &B, BinaryOperator &I) {
  Value *X = I.getOperand(0), *Y = I.getOperand(1);
  unsigned Bits = I.getType()->getScalarSizeInBits();
  const APInt *Known = nullptr;
  match(Y, m_APInt(Known));
  if (I.isIntDivRem() && Bits <= 64 &&
      (!Known || Known->isZero() || Known->isAllOnes())) {
    Value *Result = createDivision(B, I.getOpcode(), X, Y);
    if (Bits < 64)
      return Result;
    // The GPU divides in 32 bits if the operands fit, so x / 0 differs then.
    return B.CreateSelect(B.CreateIsNull(B.CreateLShr(B.CreateOr(X, Y), 32)),
                          B.CreateAnd(Result, UINT32_MAX), Result);
  }
  if (!I.isShift() || (Known && Known->ult(Bits)))
    return nullptr;
  // The instruction reads only 32 bits of the amount.
  if (Bits > 32)
    Y = B.CreateTrunc(Y, Y->getType()->getWithNewBitWidth(32));
  return createShift(B, I.getOpcode(), X, Y);
}

/// Lane by lane, unless only the result is a vector.
Value *lowerAsPtx(IRBuilder<> &B, Instruction &I, StringRef Opcode) {
  auto Build = [&](Type *T, function_ref<Value *(Value *)> Pick) -> Value * {
    SmallVector<Value *, 3> Sources;
    for (Value *V : isa<CallInst>(I) ? cast<CallInst>(I).args() : I.operands())
      Sources.push_back(toBits(B, Pick(V)));
    Operation Op(B, Opcode, Sources, 1);
    return Op.build() ? fromBits(B, Op.Results[0], T) : nullptr;
  };
  auto *Vector = dyn_cast<FixedVectorType>(I.getOperand(0)->getType());
  if (!Vector)
    return Build(I.getType(), [](Value *V) { return V; });
  Value *Result = PoisonValue::get(I.getType());
  for (unsigned At = 0; At < Vector->getNumElements(); ++At) {
    Value *Lane = Build(I.getType()->getScalarType(), [&](Value *V) {
      return B.CreateExtractElement(V, At);
    });
    if (!Lane)
      return nullptr;
    Result = B.CreateInsertElement(Result, Lane, At);
  }
  return Result;
}

/// Whether V treats all NaNs alike.
bool isArithmetic(const Value *V) {
  using namespace Intrinsic;
  return (isa<BinaryOperator, UnaryOperator>(V) &&
          V->getType()->isFPOrFPVectorTy()) ||
         is_contained<ID>(
             {fma, sqrt, fabs, floor, ceil, trunc, rint, nearbyint, roundeven},
             intrinsicOf(*V));
}

/// Gives I the GPU's NaN, but only for the uses that can see a NaN's bits.
void canonicalizeNaN(IRBuilder<> &B, Instruction &I) {
  if (!I.getType()->isFloatTy() || !isArithmetic(&I))
    return;
  SmallVector<Use *> Seen;
  for (Use &U : I.uses())
    if (!isArithmetic(U.getUser()) && !isa<FCmpInst>(U.getUser()))
      Seen.push_back(&U);
  if (Seen.empty())
    return;
  B.SetInsertPoint(I.getNextNode());
  Value *Canonical = canonicalNaN(B, &I);
  for (Use *U : Seen)
    U->set(Canonical);
}

void wrapIndex(IRBuilder<> &B, Instruction &I) {
  Use &Index = I.getOperandUse(I.getNumOperands() - 1);
  auto *Vector = cast<FixedVectorType>(I.getOperand(0)->getType());
  Index.set(B.CreateURem(B.CreateZExtOrTrunc(Index, B.getInt32Ty()),
                         B.getInt32(Vector->getNumElements())));
}

void lower(Instruction &I, bool Flushes) {
  IRBuilder<> B(&I);
  Value *Result = lowerMove(B, I);
  if (auto *Binary = dyn_cast<BinaryOperator>(&I))
    Result = lowerInteger(B, *Binary);
  if (std::string Opcode = selectOpcode(I, Flushes); !Opcode.empty())
    Result = lowerAsPtx(B, I, Opcode);
  if (Result)
    return replace(I, Result);
  if (isa<ExtractElementInst, InsertElementInst>(I))
    wrapIndex(B, I);
  // Their flag makes poison of an operand that the GPU has an answer for.
  if (is_contained<Intrinsic::ID>(
          {Intrinsic::ctlz, Intrinsic::cttz, Intrinsic::abs}, intrinsicOf(I)))
    I.setOperand(1, B.getFalse());
  canonicalizeNaN(B, I);
}

/// A CPU's back end may move a bfloat by widening it, and then calls this
/// helper, which the C library lacks. Its result has the register of a half.
void defineBFloatHelper(Module &M) {
  IRBuilder<> B(M.getContext());
  Function *F =
      Function::Create(FunctionType::get(B.getHalfTy(), B.getFloatTy(), false),
                       GlobalValue::WeakAnyLinkage, "__truncsfbf2", M);
  B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", F));
  Value *Bits = toBits(B, F->getArg(0));
  Value *Odd = B.CreateAnd(B.CreateLShr(Bits, 16), 1);
  Bits = B.CreateAdd(Bits, B.CreateAdd(Odd, B.getInt32(0x7fff)));
  B.CreateRet(fromBits(B, B.CreateTrunc(B.CreateLShr(Bits, 16), B.getInt16Ty()),
                       B.getHalfTy()));
}

void lowerFunction(Function &F, bool Fuses) {
  bool Flushes = F.getDenormalMode(APFloat::IEEEsingle()).Output ==
                 DenormalMode::PreserveSign;
  F.removeFnAttr("denormal-fp-math");
  F.removeFnAttr("denormal-fp-math-f32");
  foldBitCasts(F);
  contract(F, Fuses);
  for (Instruction *I : snapshot(F))
    if (!I->hasMetadata(LoweredMark))
      lower(*I, Flushes);

  for (Instruction *I : snapshot(F)) {
    I->dropPoisonGeneratingAnnotations();
    if (isa<FPMathOperator>(I))
      I->copyFastMathFlags(FastMathFlags());
    // As NVPTX does. The CPU's back end would call a helper.
    if (I->isIntDivRem() && I->getType()->isIntegerTy() &&
        I->getType()->getIntegerBitWidth() > 64)
      (is_contained({Instruction::SDiv, Instruction::UDiv}, I->getOpcode())
           ? expandDivision
           : expandRemainder)(cast<BinaryOperator>(I));
  }
}

} // namespace

void lowerArithmetic(Module &M, bool Fuses) {
  defineConversions(M);
  for (Function &F : M)
    if (!F.isDeclaration())
      lowerFunction(F, Fuses);
  defineBFloatHelper(M);
}

} // namespace cuda2ir::emulator
