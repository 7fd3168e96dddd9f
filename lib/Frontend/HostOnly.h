// Spares the parse the C++ library's host code, where no kernel can come of it:
// the bodies of its plain functions, and those instances of its templates whose
// arguments are all its own or built in. `std::vector<float>` is skipped, and
// `std::for_each` with a user's functor is not.

#ifndef CUDA2IR_FRONTEND_HOSTONLY_H
#define CUDA2IR_FRONTEND_HOSTONLY_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <memory>

namespace clang {
class ASTConsumer;
class CompilerInstance;
class Decl;
} // namespace clang

namespace cuda2ir {

/// Whether it is declared within a namespace of the C++ library.
bool isOfCxxLibrary(const clang::Decl &D);

/// Whether D and its template arguments are all built in, or declared by system
/// headers in these outermost namespaces.
bool namesOnlyLibraryCode(const clang::Decl &D,
                          llvm::ArrayRef<llvm::StringRef> Libraries);

std::unique_ptr<clang::ASTConsumer>
createHostOnlyConsumer(clang::CompilerInstance &CI);

} // namespace cuda2ir

#endif
