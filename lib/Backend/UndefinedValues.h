// The last net under the optimiser. Some undefined values appear only while it
// runs: `table[i]` reads outside the table once the loop is unrolled. LLVM
// would drop a store of such a value, and everything behind a branch on it.

#pragma once

#include "Support/Diagnostic.h"

namespace llvm {
class Module;
class PassInstrumentationCallbacks;
} // namespace llvm

namespace cuda2ir {

/// The rule of the warnings below. One has a line only if the IR has lines.
inline constexpr char UndefinedValueRule[] = "-Wundefined-value";

/// After each pass, hides the undefined values that it left behind
/// placeholders. Most of them are in code that later proves to be dead.
void watchUndefinedValues(llvm::PassInstrumentationCallbacks &Callbacks);

/// Puts 0 in place of the placeholders that are left, and warns where a store,
/// an address or a branch depends on one. Warns too of a store to a constant
/// variable, and of a kernel that is undefined from its start.
void reportUndefinedValues(llvm::Module &M, Diagnostics &Messages);

} // namespace cuda2ir
