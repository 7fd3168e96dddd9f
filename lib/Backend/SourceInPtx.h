// `--source-in-ptx`.

#ifndef CUDA2IR_BACKEND_SOURCEINPTX_H
#define CUDA2IR_BACKEND_SOURCEINPTX_H

#include "Backend/PrintedPtx.h"
#include "Options/CompileOptions.h"

namespace cuda2ir {

/// Puts the source's line, as a comment, before each `.loc` that moves to
/// another line. PTX without line information stays as it is.
void interleaveSource(PrintedPtx &Ptx, const CompileOptions &Options);

} // namespace cuda2ir

#endif
