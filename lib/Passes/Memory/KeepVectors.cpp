// Clang copies a `float4` with memcpy, and SROA cuts that into whatever pieces
// the code uses. So before SROA, a copy between a local variable and other
// memory becomes what the source asked for: one wide access.
//
//   memcpy(%local, align 16 %p, 16)
//     ->   %v = load <4 x float>, ptr %p, and a store of each lane to %local

#include "Passes/Passes.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace cuda2ir {
namespace {

constexpr uint64_t MaxBytes = 256, MaxVectorBytes = 16;

/// Sets Lane to the element type for a vector that holds a T. That is the type
/// of T's numbers if they all have one, and otherwise an integer. Fails if T
/// has a pointer, since alias analysis cannot follow one through integers.
bool findLane(Type *T, Type *&Lane) {
  if (T->isAggregateType())
    return all_of(T->subtypes(),
                  [&](Type *Part) { return findLane(Part, Lane); });
  if (!T->isIntegerTy() && !T->isFloatingPointTy())
    return false;
  unsigned Bits = T->getScalarSizeInBits();
  if (Bits < 8 || !isPowerOf2_32(Bits))
    return false;
  if (Lane && Lane != T)
    T = Type::getIntNTy(T->getContext(),
                        Lane->getScalarSizeInBits() == Bits ? Bits : 32);
  Lane = T;
  return true;
}

/// The type of the variable or by-value parameter that Pointer points into.
Type *variableType(const Value *Pointer) {
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(Pointer, Objects);
  if (Objects.empty())
    return nullptr;
  if (const auto *Slot = dyn_cast<AllocaInst>(Objects[0]))
    return Slot->getAllocatedType();
  const auto *Parameter = dyn_cast<Argument>(Objects[0]);
  return Parameter ? Parameter->getParamByValType() : nullptr;
}

bool widen(MemCpyInst &Copy) {
  auto *Length = dyn_cast<ConstantInt>(Copy.getLength());
  if (!Length || Copy.isVolatile() || Length->isZero() ||
      Length->getZExtValue() > MaxBytes)
    return false;
  Type *From = variableType(Copy.getRawSource());
  Type *To = variableType(Copy.getRawDest());
  Type *Lane = nullptr;
  if (!From == !To || !findLane(From ? From : To, Lane) || !Lane)
    return false;

  Align Source = Copy.getSourceAlign().valueOrOne();
  Align Dest = Copy.getDestAlign().valueOrOne();
  uint64_t Size = Length->getZExtValue();
  uint64_t LaneBytes = Lane->getScalarSizeInBits() / 8;
  uint64_t Width =
      MinAlign(Size, MinAlign((To ? Source : Dest).value(), MaxVectorBytes));
  if (Width <= LaneBytes || (To ? Dest : Source).value() < LaneBytes)
    return false;

  IRBuilder<> B(&Copy);
  auto *Vector = FixedVectorType::get(Lane, Width / LaneBytes);
  auto Load = [&](Type *T, uint64_t Offset) {
    return B.CreateAlignedLoad(T,
                               B.CreateConstInBoundsGEP1_64(
                                   B.getInt8Ty(), Copy.getRawSource(), Offset),
                               commonAlignment(Source, Offset));
  };
  auto Store = [&](Value *V, uint64_t Offset) {
    B.CreateAlignedStore(
        V,
        B.CreateConstInBoundsGEP1_64(B.getInt8Ty(), Copy.getRawDest(), Offset),
        commonAlignment(Dest, Offset));
  };
  for (uint64_t Offset = 0; Offset < Size; Offset += Width) {
    Value *Whole = PoisonValue::get(Vector);
    if (To)
      Whole = Load(Vector, Offset);
    for (unsigned I = 0; I < Vector->getNumElements(); ++I) {
      uint64_t At = Offset + I * LaneBytes;
      if (To)
        Store(B.CreateExtractElement(Whole, I), At);
      else
        Whole = B.CreateInsertElement(Whole, Load(Lane, At), I);
    }
    if (From)
      Store(Whole, Offset);
  }
  Copy.eraseFromParent();
  return true;
}

} // namespace

bool keepVectors(Function &F, FunctionAnalysisManager &) {
  bool Changed = false;
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (auto *Copy = dyn_cast<MemCpyInst>(&I))
      Changed |= widen(*Copy);
  return Changed;
}

} // namespace cuda2ir
