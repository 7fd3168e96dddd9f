// From CUDA source to unoptimised IR, with Clang's parser and CodeGen in our
// own process. The module that comes out still calls the toolkit's built-in
// functions by name; the back end lowers those.

#pragma once

#include "Options/CompileOptions.h"
#include "Support/Diagnostic.h"
#include "Target/Toolkit.h"

#include "llvm/IR/Module.h"

#include <map>
#include <memory>

namespace cuda2ir {

struct Source {
  std::string Path; ///< As messages and `__FILE__` show it.
  std::string Text;
};

struct ParsedUnit {
  std::unique_ptr<llvm::Module> Module;
  /// Where device code first names each symbol that the file does not define.
  std::map<std::string, SourcePosition> ExternalUses;
  /// Sorted; filled only when the options ask for dependencies.
  std::vector<std::string> Headers;
  /// The file's own kernel templates, if it has no kernel.
  std::vector<std::pair<std::string, SourcePosition>> KernelTemplates;
  bool IsCuda = false; ///< False for a module that was read as IR.
};

Result<ParsedUnit> parseCuda(Source Input, const CompileOptions &Options,
                             const Target &For, llvm::LLVMContext &Context,
                             Diagnostics &Messages);

/// Text that, after a source file, instantiates these kernels in any compiler.
std::string instantiationsOf(const std::vector<std::string> &Kernels,
                             bool MayReturn = false);

/// Header folders outside the toolkit, for `doctor`. Empty means not found.
struct HostHeaders {
  std::string ClangResources, CxxLibrary;
};
HostHeaders findHostHeaders(const CompileOptions &Options);

/// The virtual folder that source positions in the prelude name.
std::string preludeFolder();

} // namespace cuda2ir
