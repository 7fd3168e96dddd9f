// Makes a module of ours the device code of nvcc's host code, or says why it
// cannot be. The CUDA runtime finds kernels and variables by name and copies
// arguments as plain bytes, so any difference would otherwise show only when
// the program runs.

#pragma once

#include "Host/Stub.h"

namespace llvm {
class Module;
} // namespace llvm

namespace cuda2ir {

/// The name of what Symbol stands for, which is the same for our symbol and for
/// nvcc's, however long it is.
std::string sourceName(llvm::StringRef Symbol);

/// Gives each kernel and variable that the stub registers the symbol that it
/// has there. Fails if one is missing from M, if a variable has another size or
/// memory space, or if an argument has another offset.
///
/// Only the host compiler knows the size of an argument on the host. So this
/// returns the stub's text with an assertion of each size added.
Result<std::string> bindToStub(llvm::Module &M, const Stub &Host);

} // namespace cuda2ir
