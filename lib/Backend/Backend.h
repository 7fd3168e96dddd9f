// From IR to finished IR, PTX or a cubin.
//
// finishModule makes a module whole: built-ins lowered, libdevice linked, only
// what is wanted kept, and optimised. Its result is what `--emit=llvm` shows,
// and everything that the PTX depends on is in it.

#pragma once

#include "Options/CompileOptions.h"
#include "Support/Diagnostic.h"
#include "Target/Toolkit.h"

#include <memory>

namespace llvm {
class GlobalValue;
class LLVMContext;
class Module;
} // namespace llvm

namespace cuda2ir {

enum class Origin { Cuda, Ir };

/// Reads textual IR or bitcode, and verifies it.
Result<std::unique_ptr<llvm::Module>> readModule(const std::string &Name,
                                                 const std::string &Contents,
                                                 llvm::LLVMContext &Context,
                                                 Diagnostics &Messages);

/// The architecture that a module's functions were made for, if they say.
std::optional<Architecture> recordedArchitecture(const llvm::Module &M);

Status finishModule(llvm::Module &M, Origin From, const CompileOptions &Options,
                    const Target &For, Diagnostics &Messages);

/// Lowers one of several modules that are to be joined, and drops no kernel.
Status preparePart(llvm::Module &M, Origin From, CompileOptions Options,
                   const Target &For, Diagnostics &Messages);
Status linkModule(llvm::Module &Whole, std::unique_ptr<llvm::Module> Part,
                  Diagnostics &Messages);

/// Links in only the definitions that Whole uses. They become private,
/// so that every file of a program can have its own copy.
Status linkLibrary(llvm::Module &Whole, std::unique_ptr<llvm::Module> Library,
                   Diagnostics &Messages);

/// What the module uses and neither it nor the driver defines.
std::vector<const llvm::GlobalValue *> unresolvedSymbols(const llvm::Module &M);

/// Making PTX or a cubin uses the module up.
Result<std::string> emitModule(llvm::Module &M, OutputKind Kind,
                               const CompileOptions &Options, const Target &For,
                               Diagnostics &Messages);

} // namespace cuda2ir
