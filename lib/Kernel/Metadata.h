// Kernel signatures as IR metadata, so that they survive a trip through a
// user's own passes. The layout is documented in docs/ir.md.

#pragma once

#include "Kernel/Signature.h"

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace cuda2ir {

/// Marks a function that the user declared and another file is to define, so
/// that it is not taken for a built-in of the same name.
inline constexpr const char *UserExternalAttribute = "cuda2ir.external";

bool isKernel(const llvm::Function &F);

void attachSignature(llvm::Function &Kernel, const KernelSignature &Signature);

/// What the metadata says, or where it is missing or no longer fits the
/// function, as much as the IR's own types tell.
KernelSignature readSignature(const llvm::Function &Kernel);

/// For a function of a library, which has a signature too.
void attachResultType(llvm::Function &F, const ValueType &Type);
ValueType readResultType(const llvm::Function &F);

/// The signature of each kernel that the module defines, in order.
std::vector<KernelSignature> readSignatures(const llvm::Module &M);

} // namespace cuda2ir
