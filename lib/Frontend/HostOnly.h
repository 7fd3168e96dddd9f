// Saves time by skipping the host code of the C++ library and of PyTorch where
// it cannot lead to a kernel: the bodies of plain functions, and instances of
// templates whose arguments are all built in or those libraries' own.
// `std::vector<float>` is skipped, and `std::for_each` with a user's functor is
// not.

#pragma once

#include "Frontend/ClangFwd.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <memory>

namespace cuda2ir {

/// Whether it is declared within a namespace of the C++ library.
bool isOfCxxLibrary(const clang::Decl &D);

/// Whether it is in one of an installed PyTorch's headers that have no kernels.
bool isOfPyTorchHost(const clang::Decl &D);

/// Whether D and its template arguments are all built in, or declared by system
/// headers in these outermost namespaces.
bool namesOnlyLibraryCode(const clang::Decl &D,
                          llvm::ArrayRef<llvm::StringRef> Libraries);

std::unique_ptr<clang::ASTConsumer>
createHostOnlyConsumer(clang::CompilerInstance &CI);

} // namespace cuda2ir
