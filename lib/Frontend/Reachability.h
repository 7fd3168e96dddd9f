// Follows device code from its roots. To Sema every function may run on either
// side (see Dialect/ExecutionSpaces.cpp), so this walk is where a call of host
// code, or a construct that the device lacks, becomes an error.

#pragma once

#include "Frontend/ClangFwd.h"
#include "Options/CompileOptions.h"

#include "clang/Basic/SourceLocation.h"
#include "llvm/ADT/MapVector.h"

namespace cuda2ir {

/// Each function and global variable that device code uses, by canonical
/// declaration, with the first location in the user's files that leads to it.
using ReachedCode =
    llvm::MapVector<const clang::NamedDecl *, clang::SourceLocation>;

ReachedCode reachDeviceCode(clang::Sema &S,
                            llvm::ArrayRef<clang::DeclaratorDecl *> Roots,
                            const CompileOptions &Options);

} // namespace cuda2ir
