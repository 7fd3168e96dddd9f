// Which values the threads of a block share.

#pragma once

namespace llvm {
class Value;
} // namespace llvm

namespace cuda2ir {

/// Whether V, a value of a kernel, is the same in the whole block.
bool isUniform(const llvm::Value *V, unsigned Depth = 0);

} // namespace cuda2ir
