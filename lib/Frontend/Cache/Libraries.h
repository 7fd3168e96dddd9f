// Files include the same large libraries, each in its own order and among other
// headers, and so would share no layer. The C++ library's headers may come in
// any order, and CUB and Thrust include what they need. So these are read first
// and in one order, if only such libraries stand before them:
//
//   #include <vector>
//   #include <cuda.h>           ->    <cub/cub.cuh>, <chrono>, <vector>
//   #include <chrono>
//   #include <cub/cub.cuh>

#pragma once

#include "Frontend/Cache/Wrapper.h"

namespace cuda2ir {

struct LeadingLibraries {
  std::vector<PreambleStep> Steps; ///< In the order in which to read them.
  /// The user's headers that were looked into, since they come first.
  std::vector<Wrapper> Wrappers;

  /// Of a file in Folder that begins with these steps.
  static LeadingLibraries find(std::span<const PreambleStep> Steps,
                               const std::string &Folder,
                               const clang::LangOptions &Language,
                               const CompileOptions &Options);
};

} // namespace cuda2ir
