// The warnings that nvcc's `-Werror KIND` names and Clang does not have.

#pragma once

#include "Frontend/ClangFwd.h"
#include "Options/CompileOptions.h"

#include "llvm/ADT/StringRef.h"

namespace cuda2ir {

enum class NvccWarning {
  CrossExecutionSpaceCall, ///< Takes the function that is called.
  DefaultStreamLaunch,
  MissingLaunchBounds,
  ExtendedLambdaCapturesThis,
};

unsigned diagnosticID(clang::DiagnosticsEngine &Diags, NvccWarning Which);

/// nvcc's name for the diagnostic, or nothing if it is none of these.
llvm::StringRef nvccWarningKind(clang::DiagnosticsEngine &Diags, unsigned ID);

/// Reports those that are off by default, where the options turn them on.
void reportOptionalWarnings(clang::ASTContext &AST,
                            const CompileOptions &Options);

} // namespace cuda2ir
