// A module with many large kernels is optimised, and later turned into PTX, in
// parts that threads can work on. Each part has some of the kernels, and its
// own copy of what they call. How a module is divided depends only on the
// module, so the result is the same for any number of threads.

#pragma once

#include "Support/Diagnostic.h"
#include "Support/Result.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace llvm {
class Module;
} // namespace llvm

namespace cuda2ir {

/// Has Optimize work on each part of M and links the results into M. If M is
/// best left whole, it does nothing and gives false.
Result<bool> optimizeInParts(
    llvm::Module &M, Diagnostics &Messages,
    llvm::function_ref<Status(llvm::Module &, Diagnostics &)> Optimize);

using PartWork =
    llvm::function_ref<Result<std::string>(llvm::Module &, Diagnostics &)>;

/// The PTX of M, from what Emit makes of each part, or of the whole.
Result<std::string> emitInParts(llvm::Module &M, Diagnostics &Messages,
                                PartWork Emit);

void removeUnusedVariables(llvm::Module &M, bool OnlyLocal);

/// An address could pass from one part to another, which has its own copy of
/// the function and of its shared variables.
bool hasFunctionPointers(const llvm::Module &M);

/// The names of each part's kernels. There is no part if M must stay whole, or
/// has too few instructions to give four parts this many. With Inlined, a
/// function counts once for each call.
std::vector<std::vector<std::string>>
divideKernels(const llvm::Module &M, uint64_t PartSize, bool Inlined);

/// Gives Work each part as a module of its own. It has the variables that its
/// kernels use, and the first part has those that are exported too. A function
/// that an earlier part also has gets a new name.
Result<std::vector<std::string>>
forEachPart(const llvm::Module &M,
            const std::vector<std::vector<std::string>> &Parts,
            Diagnostics &Messages, PartWork Work);

} // namespace cuda2ir
