// A function of libdevice, such as `sin`, is a tangle of branches once it is
// inlined, and LLVM can neither move nor merge those. So such calls stay calls
// while the code is simplified. Then a repeated call is made once, and one that
// a loop does not change is made before the loop.

#pragma once

#include "Passes/Passes.h"

namespace cuda2ir {

/// If I is a call that deferMath has kept out of line, returns its callee.
const llvm::Function *deferredCallee(const llvm::Instruction &I);

/// Declares `sincos` if M uses both `sin` and `cos`, and keeps it in M until
/// inlineMath runs. Call this before libdevice is linked.
void requestSinCos(llvm::Module &M);

/// The attribute that inlineMath puts on each function that it changes.
inline constexpr char InlinedMathAttribute[] = "cuda2ir.inlined-math";

} // namespace cuda2ir
