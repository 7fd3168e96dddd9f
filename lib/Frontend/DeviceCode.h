// Decides what of a parsed file is device code and has Clang's CodeGen emit it.
// CodeGen starts only when the parse is over, so that the dialect's fix-ups and
// checks have seen the whole file.

#pragma once

#include "Frontend/Cache/Chain.h"
#include "Frontend/ClangFwd.h"
#include "Frontend/Frontend.h"
#include "Kernel/Signature.h"

namespace cuda2ir {

/// Fills Unit at the end of the file, unless there were errors, or the
/// precompiled headers may have hidden one.
std::unique_ptr<clang::ASTConsumer>
createDeviceCodeConsumer(clang::CompilerInstance &CI,
                         const CompileOptions &Options, const Chain &Headers,
                         ArchDependence &Arch, llvm::LLVMContext &Context,
                         ParsedUnit &Unit);

/// Leaves the symbol empty: the function in the module has it.
KernelSignature describeKernel(const clang::FunctionDecl &Declared);
ValueType describeResult(const clang::FunctionDecl &F);

} // namespace cuda2ir
