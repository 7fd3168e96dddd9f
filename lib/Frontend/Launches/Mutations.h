// Which local variables a piece of code changes, and which it lets escape to
// where anything could change them.

#pragma once

#include "Frontend/ClangFwd.h"

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/StringRef.h"

namespace cuda2ir {

struct Mutations {
  llvm::SmallPtrSet<const clang::VarDecl *, 8> Assigned, Escaped;
};

Mutations findMutations(const clang::Stmt *Code);

/// Empty for an indirect call or an operator.
llvm::StringRef calleeName(const clang::CallExpr &Call);
/// Whether this is one of the runtime's `cudaLaunch...Kernel...` functions.
bool isLaunchFunction(const clang::CallExpr &Call);

} // namespace cuda2ir
