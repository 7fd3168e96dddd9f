// Where one PTX instruction defines more than its counterpart in IR, the IR
// spells the rest out and NVPTX emits all of it. These functions run just
// before instruction selection, and replace such a sequence with the
// instruction.

#pragma once

#include "llvm/IR/IRBuilder.h"

namespace cuda2ir {

/// A shift whose IR defines the result for every count becomes one shift.
void selectClampedShifts(llvm::Function &F);

/// `llvm.fptosi.sat` and `llvm.fptoui.sat` become `cvt`.
void selectSaturatingConversions(llvm::Function &F);

/// Shortens the lives of values in loops that need many registers. This comes
/// after the back end's own passes on IR, which would merge the copies again.
void rematerialize(llvm::Function &F);

/// Applies Map to a scalar, or to each element of a vector.
inline llvm::Value *
mapElements(llvm::IRBuilder<> &B, llvm::Value *X, llvm::Type *Result,
            llvm::function_ref<llvm::Value *(llvm::Value *)> Map) {
  auto *Vector = llvm::dyn_cast<llvm::FixedVectorType>(Result);
  if (!Vector)
    return Map(X);
  llvm::Value *Mapped = llvm::PoisonValue::get(Vector);
  for (unsigned I = 0; I < Vector->getNumElements(); ++I)
    Mapped =
        B.CreateInsertElement(Mapped, Map(B.CreateExtractElement(X, I)), I);
  return Mapped;
}

} // namespace cuda2ir
