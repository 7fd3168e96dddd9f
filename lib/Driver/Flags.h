// Compiler flags, for the programs in tool/. A program first takes nvcc's and
// Clang's flags off its command line, and parses what remains as its own
// options. The CompileOptions then go to selectTranslations, in Outputs.h.

#pragma once

#include "Options/CompileOptions.h"

namespace cuda2ir {

enum class FlagContext {
  WordsAlone,
  /// `$NVCC_PREPEND_FLAGS` and `$NVCC_APPEND_FLAGS` count too.
  Cuda2irCommand,
};

/// Applies the compiler flags among Words to Options, and returns the rest.
Result<std::vector<std::string>> takeFlags(std::vector<std::string> Words,
                                           CompileOptions &Options,
                                           FlagContext Context);

/// A compiler flag, as the man page and shell completion show it.
struct FlagDescription {
  std::vector<std::string> Names;
  bool TakesValue = false, TakesList = false;
  bool HasEffect = false; ///< False if it is ignored or refused.
};

std::vector<FlagDescription> describeFlags();

/// What `-arch` takes with this machine's toolkit, separated by spaces.
std::string architectureChoices();

} // namespace cuda2ir
