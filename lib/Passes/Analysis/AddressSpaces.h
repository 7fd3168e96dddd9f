// What the passes that find address spaces have in common.

#ifndef CUDA2IR_PASSES_ANALYSIS_ADDRESSSPACES_H
#define CUDA2IR_PASSES_ANALYSIS_ADDRESSSPACES_H

#include "llvm/IR/Value.h"
#include "llvm/Support/NVPTXAddrSpace.h"

namespace cuda2ir {

/// The space of the one variable or kernel parameter that Pointer comes from,
/// in every caller if need be. Generic if there is none.
unsigned spaceOf(const llvm::Value &Pointer);

/// Casts a generic parameter or result to Space and back. NVPTX carries that on
/// to the accesses.
void markSpace(llvm::Value &Pointer, unsigned Space);

} // namespace cuda2ir

#endif
