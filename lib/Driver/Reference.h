// nvcc's PTX of a file, which `validate` compares ours with.

#ifndef CUDA2IR_DRIVER_REFERENCE_H
#define CUDA2IR_DRIVER_REFERENCE_H

#include "Driver/Translate.h"
#include "Ptx/Parser.h"

#include "llvm/ADT/StringRef.h"

namespace cuda2ir {

Result<std::string> referencePtx(const Job &Work, const Target &For);

/// The entry for Symbol in nvcc's PTX, or nothing if it has that very name.
/// nvcc puts a hash in the names of anonymous namespaces and, with -rdc, before
/// those of static kernels. Demangled, the names agree again.
std::string referenceSymbol(const std::string &Symbol,
                            std::span<const ptx::Function> Functions);

} // namespace cuda2ir

#endif
