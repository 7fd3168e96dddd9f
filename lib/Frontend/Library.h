// Which functions `--library` exports.

#pragma once

#include "Frontend/ClangFwd.h"
#include "Options/CompileOptions.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseSet.h"

namespace cuda2ir {

/// Starts the name of each variable that `--instantiate` adds to the source.
constexpr llvm::StringLiteral InstancePrefix = "cuda2ir_instance";

/// The canonical declarations of the external device functions, and of those
/// that the options instantiate or name.
llvm::DenseSet<const clang::Decl *>
findLibraryFunctions(llvm::ArrayRef<clang::DeclaratorDecl *> Definitions,
                     const CompileOptions &Options);

} // namespace cuda2ir
