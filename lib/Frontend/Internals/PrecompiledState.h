// What the header cache takes from Clang's internals, as Internals.h explains:
// mostly state that a precompiled header loses, and a layer must carry itself.
// Tested by test/internals/layers.test and test/cache/state.test.

#pragma once

#include "Frontend/ClangFwd.h"

#include "clang/Basic/SourceLocation.h"
#include "llvm/ADT/STLFunctionalExtras.h"

#include <optional>
#include <string>
#include <vector>

namespace cuda2ir {

/// What pragmas leave behind in the preprocessor and in Sema. It covers the
/// layers below too, so only the top layer's state is restored. Assumes that
/// `hasUncarriedPragma` lists every other pragma that can be in force, and that
/// Clang keeps the order of a macro's history.
struct PragmaState {
  uint32_t Counter = 0; ///< The next value of `__COUNTER__`.
  /// The stack of `push_macro` for each name. An element is a position in the
  /// macro's history, where the latest directive is 1, or 0 for "not defined".
  std::vector<std::pair<std::string, std::vector<uint32_t>>> PushedMacros;
  /// The diagnostics that pragmas have changed, with their serialised mappings.
  using Mappings = std::vector<std::pair<uint32_t, uint32_t>>;
  Mappings Diagnostics;
  std::vector<Mappings> PushedDiagnostics; ///< By `diagnostic push`.

  /// Call this just before a layer is written: it also resets the diagnostics.
  /// Gives nothing if a pragma is in force that a layer cannot carry.
  static std::optional<PragmaState> take(clang::Sema &S);
  /// Call this after the layers are loaded, and before any text is read.
  void restore(clang::Preprocessor &PP) const;
};

/// Makes a layer record which warnings are on where it begins; otherwise the
/// pragmas of later text would apply to its headers. Assumes that Clang writes
/// a file's diagnostic state only if it has changed within that file.
void recordInitialDiagnostics(clang::Preprocessor &PP);

/// Clang makes every path in a precompiled header absolute, and `__FILE__`,
/// messages and debug information must not show that. Assumes that all three
/// take a path from the source manager's entry or line table each time.
struct WrittenPaths {
  /// Each is a raw location within one layer, and the path as it was written.
  using List = std::vector<std::pair<uint32_t, std::string>>;
  List Headers, LineDirectives;

  /// The paths of the text that this parse has read itself.
  static WrittenPaths save(clang::Preprocessor &PP);
  void
  restore(clang::SourceManager &SM,
          llvm::function_ref<clang::SourceLocation(uint32_t)> Translate) const;
};

/// Assumes that a declaration which was not written has the ID 0. Clang asserts
/// against asking for one, and has no other way to tell.
uint64_t precompiledID(clang::ASTWriter &Writer, const clang::Decl *D);

/// Whether Loc is in text that follows the layer loaded at BaseOffset. Assumes
/// that later layers get lower offsets, and the main file the lowest.
bool isAfterLayer(const clang::SourceManager &SM, clang::SourceLocation Loc,
                  uint32_t BaseOffset);

/// Ends a file early; call when the preprocessor enters it or returns to it.
/// Assumes that the file's lexer is then current, and can be moved.
void skipRestOfFile(clang::Preprocessor &PP);

} // namespace cuda2ir
