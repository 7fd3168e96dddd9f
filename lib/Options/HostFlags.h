// Flags for the host compiler. Under nvcc it preprocesses device code and does
// nothing else with it, so its flags change macros and include folders, but
// never the size of a type or the meaning of arithmetic.

#ifndef CUDA2IR_OPTIONS_HOSTFLAGS_H
#define CUDA2IR_OPTIONS_HOSTFLAGS_H

#include "Options/CompileOptions.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace cuda2ir {

/// Applies the words of every `-Xcompiler` of a command line.
Status applyHostFlags(CompileOptions &Options,
                      llvm::ArrayRef<std::string> Words);

/// Whether `-forward-unknown-to-host-compiler` gives Word to the host compiler,
/// if it is not in the table of flags.
bool isForwarded(llvm::StringRef Word);

/// Applies a flag of GCC's or Clang's that stands without `-Xcompiler`, as on
/// Clang's command line. Returns false if Word is none that we know.
bool applyBareHostFlag(CompileOptions &Options, llvm::StringRef Word);

/// Whether the flag may change the host compiler's macros or include folders.
/// A flag that makes it write a file or load code never counts.
bool mayChangePreprocessing(llvm::StringRef Word);

} // namespace cuda2ir

#endif
