// IR for a consumer other than LLVM 22, as `--for` asks.
//
// The finished module is first rewritten to use only what the consumer has. An
// operation that it lacks takes an older form, or becomes the inline PTX that
// our own back end makes of it. The module is then printed in the consumer's
// syntax.

#pragma once

#include "Backend/Backend.h"

namespace cuda2ir {

/// Kind is text or bitcode. This uses the module up.
Result<std::string> exportModule(llvm::Module &M, OutputKind Kind,
                                 const CompileOptions &Options,
                                 const Target &For, Diagnostics &Messages);

/// A Python module that declares M's functions to Triton. Library is the name
/// of the file beside it that holds them.
std::string declareToTriton(const llvm::Module &M, const std::string &Library,
                            Diagnostics &Messages);

} // namespace cuda2ir
