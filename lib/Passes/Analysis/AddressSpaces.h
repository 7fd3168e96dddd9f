// What the passes that find address spaces have in common.

#pragma once

#include "llvm/IR/Value.h"
#include "llvm/Support/NVPTXAddrSpace.h"

namespace cuda2ir {

/// The memory that Pointer must point into, judged by the variables and kernel
/// parameters that it may come from. Generic if they differ or are not known.
/// With InCallers, a device function's parameter is traced into every caller.
unsigned spaceOf(const llvm::Value &Pointer, bool InCallers = false);

/// Casts a generic parameter or result to Space and back. NVPTX carries that on
/// to the accesses.
void markSpace(llvm::Value &Pointer, unsigned Space);

} // namespace cuda2ir
