// The macros that device code sees before any of the user's: the host
// compiler's, then nvcc's.

#ifndef CUDA2IR_FRONTEND_MACROS_H
#define CUDA2IR_FRONTEND_MACROS_H

#include "Options/CompileOptions.h"
#include "Target/Toolkit.h"

namespace clang {
class CompilerInvocation;
} // namespace clang

namespace cuda2ir {

/// Puts them in place of Clang's own. Without a host compiler, Clang's are made
/// to resemble those of the GCC that CxxLibrary, a folder, belongs to.
void predefineMacros(clang::CompilerInvocation &Invocation,
                     const CompileOptions &Options, const Target &For,
                     const std::string &CxxLibrary);

} // namespace cuda2ir

#endif
