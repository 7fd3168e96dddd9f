// A chain is a stack of precompiled headers, called layers, each built on the
// one below. This makes a layer, and loads a chain into a parse.

#pragma once

#include "Frontend/Cache/Layer.h"
#include "Frontend/Cache/Preamble.h"
#include "Frontend/ClangFwd.h"
#include "Frontend/Reachability.h"

#include "llvm/Support/VirtualFileSystem.h"

namespace cuda2ir {

class MessageCollector;

/// Whether a message points into a layer's own text, which no user has written.
inline bool mentionsLayerSource(const Diagnostics &Messages) {
  return llvm::any_of(Messages, [](const Diagnostic &Message) {
    return llvm::StringRef(Message.Position.File).contains(LayerSourceName) ||
           mentionsLayerSource(Message.Notes);
  });
}

struct Chain {
  std::vector<Layer> Layers; ///< The prelude is the first.
  /// The user's macros that the prelude does not mention, and so does not hold.
  std::vector<std::string> LateMacros;

  /// Makes an invocation for a source file begin with the layers.
  void attach(clang::CompilerInvocation &Invocation,
              llvm::vfs::OverlayFileSystem &Files) const;

  /// Whether a layer has read a header with this file name.
  bool holds(llvm::StringRef Header) const;

  /// The layers' messages and those of the rest of the file, in the order that
  /// one parse gives: it preprocesses everything first.
  Diagnostics messagesWith(const MessageCollector &Rest) const;

  // The rest need a parse that has loaded the layers.
  void restore(clang::CompilerInstance &CI, ArchDependence &Arch) const;
  /// Whether A comes first in the file. Clang cannot tell across layers.
  bool isBefore(clang::CompilerInstance &CI, clang::SourceLocation A,
                clang::SourceLocation B) const;
  /// Loads the definitions that the layers list, in the order of the source.
  std::vector<clang::DeclaratorDecl *>
  definitions(clang::CompilerInstance &CI) const;
  /// Debug information describes a type in full only if its definition is
  /// marked as required. This restores the marks that the layers have lost.
  void markRequiredTypes(clang::CompilerInstance &CI) const;
  bool reachesDeferredErrors(clang::CompilerInstance &CI,
                             const ReachedCode &Reached) const;
};

struct Precompiled {
  std::string Encoded; ///< A Layer.
  size_t Steps = 0;    ///< How many it holds, or up to the first that failed.
  bool HasFailed = false;
};

/// Precompiles Steps on top of Below, or the prelude if Below is empty. Folder
/// is the source file's. It stops early after a large header, so that more
/// files can share the layer.
Precompiled precompile(const clang::CompilerInvocation &Invocation,
                       const Chain &Below, std::span<const PreambleStep> Steps,
                       const std::string &Folder, const UserFolders &Searched,
                       const CompileOptions &Options);

/// How many of the first Steps are idle on top of Below: they give no token,
/// message or new dependency, and leave the preprocessor as it was.
size_t countIdleSteps(const clang::CompilerInvocation &Invocation,
                      const Chain &Below, std::span<const PreambleStep> Steps,
                      const std::string &Folder, const CompileOptions &Options);

} // namespace cuda2ir
