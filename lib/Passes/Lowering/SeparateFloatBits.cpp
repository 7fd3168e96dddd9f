// NVPTX keeps a float and its bits in one untyped register. Given
// `mul.f32 %r, ...; st.b8 [p], %r`, ptxas converts the product to a byte in
// place of storing its low bits. A move in between prevents that, for free.

#include "Passes/Lowering/Calls.h"
#include "Passes/Passes.h"
#include "Ptx/Parser.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace cuda2ir {
namespace {

/// NVPTX splits such a store into narrower ones.
bool isUnderaligned(const StoreInst &Store) {
  return Store.getAlign().value() * 8 <
         Store.getValueOperand()->getType()->getScalarSizeInBits();
}

/// Whether an instruction may take just the low part of V's register.
bool isReadInPart(Value *V, unsigned Bits, SmallPtrSetImpl<Value *> &Seen) {
  if (!Seen.insert(V).second)
    return false;
  return any_of(V->users(), [&](User *U) {
    if (auto *Store = dyn_cast<StoreInst>(U))
      return isUnderaligned(*Store);
    if (isa<TruncInst, BitCastInst>(U) &&
        U->getType()->getScalarSizeInBits() < Bits)
      return true;
    // A shift up and down again becomes one `cvt` of the low part.
    if (isa<ShlOperator>(U) && any_of(U->users(), IsaPred<AShrOperator>))
      return true;
    // NVPTX drops an integer operation that leaves the part as it is, such as
    // `xor` of the sign bit.
    return (isa<PHINode, SelectInst, FreezeInst, BitCastInst, ZExtInst,
                SExtInst, ExtractElementInst, InsertElementInst,
                ShuffleVectorInst>(U) ||
            (isa<BinaryOperator>(U) && U->getType()->isIntOrIntVectorTy())) &&
           isReadInPart(U, Bits, Seen);
  });
}

Value *copyRegister(IRBuilder<> &B, Value *X) {
  if (auto *Vector = dyn_cast<FixedVectorType>(X->getType())) {
    Value *Copy = PoisonValue::get(Vector);
    for (unsigned I = 0; I < Vector->getNumElements(); ++I)
      Copy = B.CreateInsertElement(
          Copy, copyRegister(B, B.CreateExtractElement(X, I)), I);
    return Copy;
  }
  unsigned Bits = X->getType()->getScalarSizeInBits();
  Type *Integer = B.getIntNTy(Bits);
  return B.CreateBitCast(createPtx(B, "mov.b" + Twine(Bits) + " $0, $1;",
                                   Integer, B.CreateBitCast(X, Integer),
                                   PtxEffects::None),
                         X->getType());
}

/// What copyRegister made of a scalar in an earlier run.
bool isCopy(const Value *V) {
  const auto *Cast = dyn_cast<BitCastInst>(V);
  const auto *Call = Cast ? dyn_cast<CallInst>(Cast->getOperand(0)) : nullptr;
  const auto *Asm =
      Call ? dyn_cast<InlineAsm>(Call->getCalledOperand()) : nullptr;
  if (!Asm)
    return false;
  std::vector<ptx::Statement> Code =
      ptx::parse(Asm->getAsmString(), ptx::Syntax::Template);
  return !Code.empty() && Code[0].Name.starts_with("mov.b") &&
         Asm->getAsmString().starts_with(Code[0].Name);
}

bool needsCopy(Instruction &I) {
  if (!isa<StoreInst, BitCastInst>(I))
    return false;
  Type *From = I.getOperand(0)->getType();
  unsigned Bits = From->getScalarSizeInBits();
  if (!From->isFPOrFPVectorTy() || Bits > 64 ||
      isa<Constant, LoadInst>(I.getOperand(0)) || isCopy(I.getOperand(0)))
    return false;
  if (auto *Store = dyn_cast<StoreInst>(&I))
    return isUnderaligned(*Store);
  SmallPtrSet<Value *, 8> Seen;
  return I.getType()->getScalarSizeInBits() < Bits ||
         isReadInPart(&I, Bits, Seen);
}

} // namespace

bool separateFloatBits(Module &M) {
  SmallVector<Instruction *> Readers;
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (needsCopy(I))
        Readers.push_back(&I);
  for (Instruction *Reader : Readers) {
    IRBuilder<> B(Reader);
    Reader->setOperand(0, copyRegister(B, Reader->getOperand(0)));
  }
  return !Readers.empty();
}

} // namespace cuda2ir
