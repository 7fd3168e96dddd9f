// LLVM's readers trust their input: damaged bitcode can crash them or have them
// ask for all memory, and some invalid IR is a fatal error. That is the input's
// fault and no bug of ours, so a file is first read where it can do no harm.

#ifndef CUDA2IR_DRIVER_SCREENIR_H
#define CUDA2IR_DRIVER_SCREENIR_H

#include "Support/Result.h"

namespace cuda2ir {

/// Fails if readModule would not return. What it would say is left to it.
Status screenIr(const std::string &Name, const std::string &Contents);

} // namespace cuda2ir

#endif
