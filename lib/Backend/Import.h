// IR from other producers: libNVVM's dialect, and Triton's newer literals and
// short pointers. LLVM itself upgrades what its own older releases wrote.

#pragma once

#include "Support/Result.h"

#include "llvm/ADT/StringRef.h"

namespace llvm {
class Module;
} // namespace llvm

namespace cuda2ir {

/// Gives each `byval` and `sret` of LLVM 7 the type that it now needs.
std::string addPointeeTypes(llvm::StringRef Text);

/// Respells the floating-point literals that LLVM 23 added: `f0x3F333333`,
/// `-inf`, `+qnan`, and decimals that have to be rounded.
std::string respellFloats(llvm::StringRef Text);

/// Replaces the intrinsics that only NVIDIA's specification has.
void upgradeNvvmIntrinsics(llvm::Module &M);

/// Prepares for 64-bit pointers a module in which some have 32 bits.
Status widenShortPointers(llvm::Module &M);

} // namespace cuda2ir
