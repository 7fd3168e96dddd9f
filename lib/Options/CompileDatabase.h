// The CUDA entries of a compile_commands.json, as CMake and Bear write them
// for nvcc or Clang.

#pragma once

#include "Options/CompileOptions.h"

namespace cuda2ir {

struct DatabaseEntry {
  std::string File; ///< Absolute.
  CompileOptions Options;
  std::string Compiler; ///< As the entry spells it.
  /// Flags that we do not know, and so cannot say to be harmless.
  std::vector<std::string> Unknown;
  std::optional<Failure> Problem; ///< With its flags; it spares the others.
};

/// Path is the file or its folder. What Given sets wins over each entry, and
/// the build's own choices of output, level and warnings do not carry over.
Result<std::vector<DatabaseEntry>> readCompileDatabase(const std::string &Path,
                                                       CompileOptions Given);

/// The same for the text of the file at Path, which is absolute.
Result<std::vector<DatabaseEntry>> parseCompileDatabase(std::string_view Text,
                                                        const std::string &Path,
                                                        CompileOptions Given);

} // namespace cuda2ir
