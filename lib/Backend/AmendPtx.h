// Changes to the text of the PTX, for what no IR can make NVPTX write.

#ifndef CUDA2IR_BACKEND_AMENDPTX_H
#define CUDA2IR_BACKEND_AMENDPTX_H

#include "Backend/PrintedPtx.h"
#include "Options/CompileOptions.h"
#include "Target/Toolkit.h"

namespace llvm {
class Module;
} // namespace llvm

namespace cuda2ir {

/// Ptx is what NVPTX made of M. Returns its final text, with all edits made.
std::string amendPtx(PrintedPtx &Ptx, const llvm::Module &M,
                     const CompileOptions &Options, const Target &For);

} // namespace cuda2ir

#endif
