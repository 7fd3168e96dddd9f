// What `--device=cpu` adds to nvcc's stub. A build system may link without us,
// so each object has to bring the runtime for the CPU by itself.
//
// The object therefore defines every function of cudart, as a weak stand-in
// that loads our runtime and jumps to it. The linker then needs nothing from
// cudart, and files with only host code call the same stand-ins.

#pragma once

#include "Host/Stub.h"

namespace cuda2ir {

/// The functions that libcudart_static.a at Path defines.
Result<std::vector<std::string>> readCudartFunctions(const std::string &Path);

/// Returns the stub's text with the stand-ins, and with a call that hands Image
/// to the library at Runtime before anything else is registered.
std::string stubForCpu(const Stub &Host, llvm::StringRef Image,
                       std::vector<std::string> Functions,
                       llvm::StringRef Runtime);

} // namespace cuda2ir
