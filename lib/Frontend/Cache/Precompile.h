// Makes one layer.

#ifndef CUDA2IR_FRONTEND_CACHE_PRECOMPILE_H
#define CUDA2IR_FRONTEND_CACHE_PRECOMPILE_H

#include "Frontend/Cache/Chain.h"
#include "Frontend/Cache/Preamble.h"

namespace cuda2ir {

struct Precompiled {
  std::string Encoded; ///< A Layer.
  size_t Steps = 0; ///< That it covers; if it failed, up to the one that did.
  bool HasFailed = false;
};

/// The invocation says where to search, and Folder is the source's. With no
/// layers below, this is the prelude. It stops early after a heavy header, so
/// that other files can begin with the layer too.
Precompiled precompile(const clang::CompilerInvocation &Invocation,
                       const Chain &Below, std::span<const PreambleStep> Steps,
                       const std::string &Folder, const UserFolders &Searched,
                       const CompileOptions &Options);

} // namespace cuda2ir

#endif
