// The table behind Flags.h: each flag's spellings, shape and effect.

#pragma once

#include "Options/CompileOptions.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace cuda2ir {

enum class FlagShape {
  Switch, ///< `-G`
  Value,  ///< `-arch=sm_90` or `-arch sm_90`
  List,   ///< The same, and commas separate several values.
};

struct Flag {
  /// Separated by spaces. One that ends in `*` may be glued to its value.
  llvm::StringRef Spellings;
  FlagShape Shape;
  /// Null for a flag of nvcc's that is accepted with a note that it does
  /// nothing.
  Status (*Apply)(CompileOptions &, llvm::StringRef Value);
  /// Whether it steers only steps that nvcc still takes under cuda2ir-nvcc.
  bool IsLeftToNvcc = false;
};

llvm::ArrayRef<Flag> flagTable();

/// False for a flag that is ignored or refused.
bool hasEffect(const Flag &Entry);

/// Splits at the commas that are not escaped, quoted or in brackets.
std::vector<std::string> splitList(llvm::StringRef List);

/// Splits at white space, honouring quotes and backslashes.
std::vector<std::string> splitWords(llvm::StringRef Text);

/// Escapes a file's name for a rule of Make's.
std::string escapeForMake(llvm::StringRef Path);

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
