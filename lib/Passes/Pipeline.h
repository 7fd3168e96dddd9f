// Where our passes run. Lowering comes first and always, since the meaning of a
// kernel depends on it. The other passes join LLVM's default pipelines.

#pragma once

#include "llvm/Passes/PassBuilder.h"

namespace cuda2ir {

/// Replaces what the front end left of CUDA's built-ins with plain NVPTX IR.
void lowerCuda(llvm::Module &M);

/// Our settings for LLVM's own passes, at `-O<Level>`.
llvm::PipelineTuningOptions pipelineSettings(unsigned Level);

/// Turns off the passes of LLVM that harm kernels, unless Pipeline names them.
void omitHarmfulPasses(llvm::PassInstrumentationCallbacks &Callbacks,
                       llvm::StringRef Pipeline);

/// Makes each pass known by its name, and adds ours to the default pipelines.
void registerPasses(llvm::PassBuilder &Builder);

/// What is left to do for a module whose parts were optimised apart.
inline constexpr char PipelineAfterParts[] =
    "globaldce,constmerge,cuda2ir-infer-global-pointers,"
    "cuda2ir-place-parameters";

} // namespace cuda2ir
