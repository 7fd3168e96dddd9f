// Precompiled headers that build on one another, and how a parse takes them in.

#ifndef CUDA2IR_FRONTEND_CACHE_CHAIN_H
#define CUDA2IR_FRONTEND_CACHE_CHAIN_H

#include "Frontend/Cache/Layer.h"
#include "Frontend/Cache/Preamble.h"
#include "Frontend/Reachability.h"

#include "llvm/Support/VirtualFileSystem.h"

namespace clang {
class CompilerInstance;
class CompilerInvocation;
class DeclaratorDecl;
} // namespace clang

namespace cuda2ir {

class MessageCollector;

/// Such a message cannot say where the user wrote that text.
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

  bool holds(llvm::StringRef Header) const;

  /// The layers' messages and those of the rest of the file, in the order that
  /// one parse gives: it preprocesses everything first.
  Diagnostics messagesWith(const MessageCollector &Rest) const;

  // These need a parse that has loaded them.
  void restore(clang::CompilerInstance &CI, ArchDependence &Arch) const;
  /// Whether A comes first in the file. Clang cannot tell across layers.
  bool isBefore(clang::CompilerInstance &CI, clang::SourceLocation A,
                clang::SourceLocation B) const;
  /// Also tells the AST again which of them host code uses.
  std::vector<clang::DeclaratorDecl *>
  definitions(clang::CompilerInstance &CI) const;
  bool reachesDoubtful(clang::CompilerInstance &CI,
                       const ReachedCode &Reached) const;
};

} // namespace cuda2ir

#endif
