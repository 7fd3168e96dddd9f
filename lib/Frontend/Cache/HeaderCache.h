// Finds or makes the precompiled headers for a file: the prelude, and on top of
// it layers for the file's leading includes.
//
// The prelude's key is our build and the whole invocation. Another layer's key
// adds the checksum of the one below and its own text. A layer is used only
// while every path that its parse looked at is unchanged, and the user's
// include folders hold the same of the names that it searched for; so Clang's
// own validation is off. Any trouble means fewer layers, never other output.

#pragma once

#include "Frontend/Cache/Chain.h"
#include "Frontend/Frontend.h"

namespace cuda2ir {

struct CachedPreamble {
  Chain Headers;
  std::string Rest; ///< The source, without what the layers hold.
};

/// The invocation is the prelude's, without the user's macros.
CachedPreamble loadHeaders(const clang::CompilerInvocation &Invocation,
                           const Source &Input, const CompileOptions &Options);

} // namespace cuda2ir
