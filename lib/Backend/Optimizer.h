// LLVM's optimiser, with the user's passes and plug-ins.

#pragma once

#include "Backend/Backend.h"

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace cuda2ir {

/// Runs a pipeline in the syntax of `opt -passes=`.
Status runPipeline(llvm::Module &M, llvm::TargetMachine &Machine,
                   const std::string &Pipeline, const CompileOptions &Options,
                   Diagnostics &Messages);

Status runPipeline(llvm::Module &M, const Target &For,
                   const std::string &Pipeline);

/// For passes that need to know nothing of the target.
Status runPipeline(llvm::Module &M, const std::string &Pipeline);

} // namespace cuda2ir
