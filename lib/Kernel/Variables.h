// The `__constant__` and `__device__` variables that the host would set before
// a launch or read after it: those of plain numbers that start as zeros. Their
// types come from the IR, so members have numbers for names and integers count
// as signed.

#pragma once

#include "Kernel/Signature.h"

namespace llvm {
class Module;
} // namespace llvm

namespace cuda2ir {

struct ModuleVariable {
  std::string Name, Symbol;
  bool IsConstant = false;
  ValueType Element; ///< Of an array, the innermost.
  uint64_t Count = 1;
};

std::vector<ModuleVariable> gatherVariables(const llvm::Module &M);

} // namespace cuda2ir
