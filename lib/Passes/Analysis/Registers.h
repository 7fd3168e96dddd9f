// How much of the GPU's register file a value takes.

#pragma once

#include "llvm/IR/DataLayout.h"
#include "llvm/IR/Instruction.h"

namespace cuda2ir {

inline unsigned registersOf(const llvm::Instruction &I) {
  llvm::Type *Result = I.getType();
  return Result->isSized()
             ? llvm::divideCeil(I.getDataLayout().getTypeStoreSize(Result), 4)
             : 0;
}

} // namespace cuda2ir
