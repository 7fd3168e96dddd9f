// `--source-in-ptx`.

#ifndef CUDA2IR_BACKEND_SOURCEINPTX_H
#define CUDA2IR_BACKEND_SOURCEINPTX_H

#include "Options/CompileOptions.h"

#include "llvm/ADT/StringRef.h"

namespace cuda2ir {

/// Puts the source's line, as a comment, before each `.loc` that moves to
/// another line. PTX without line information stays as it is.
std::string interleaveSource(llvm::StringRef Ptx,
                             const CompileOptions &Options);

} // namespace cuda2ir

#endif
