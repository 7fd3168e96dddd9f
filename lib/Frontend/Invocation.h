// Turns our options into a Clang invocation that sees what nvcc's device pass
// sees: the same macros, the same headers in the same order.

#pragma once

#include "Frontend/ClangFwd.h"
#include "Options/CompileOptions.h"
#include "Target/Toolkit.h"

#include "llvm/Support/VirtualFileSystem.h"

#include <filesystem>

namespace cuda2ir {

/// The prelude is embedded in the program and shown to Clang in this folder.
inline constexpr llvm::StringLiteral PreludeFolder = "/<cuda2ir>";
inline constexpr llvm::StringLiteral PreludePath = "/<cuda2ir>/Prelude.h";

struct EmbeddedFile {
  const char *Name;
  const char *Text;
};
llvm::ArrayRef<EmbeddedFile> preludeFiles();

/// Path, as seen from the options' working folder.
std::filesystem::path absolutePath(const CompileOptions &Options,
                                   const std::filesystem::path &Path);

/// The real files, seen from the options' working folder, and the prelude.
llvm::IntrusiveRefCntPtr<llvm::vfs::OverlayFileSystem>
createFileSystem(const CompileOptions &Options);

/// An invocation that parses the prelude. It has every setting that affects the
/// prelude except the user's macros and include folders.
Result<std::shared_ptr<clang::CompilerInvocation>>
createPreludeInvocation(const CompileOptions &Options, const Target &For);

/// Replaces Clang's predefined macros with the host compiler's and nvcc's. With
/// no host compiler, it imitates the GCC that the folder CxxLibrary belongs to.
void predefineMacros(clang::CompilerInvocation &Invocation,
                     const CompileOptions &Options, const Target &For,
                     const std::string &CxxLibrary);
/// Each is `-DNAME=VALUE` or `-UNAME`.
void addMacros(clang::CompilerInvocation &Invocation,
               llvm::ArrayRef<std::string> Macros);
void addIncludeFolders(clang::CompilerInvocation &Invocation,
                       const CompileOptions &Options);

/// Points such an invocation at a source file and its include folders.
void addSource(clang::CompilerInvocation &Invocation, llvm::StringRef Path,
               const CompileOptions &Options);

/// Call after the parse. Setting the optimisation level in the invocation would
/// define `__OPTIMIZE__`, which nvcc's device level does not.
void configureCodeGen(clang::CodeGenOptions &CodeGen,
                      const CompileOptions &Options);

} // namespace cuda2ir
