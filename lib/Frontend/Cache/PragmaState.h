// What directives leave behind in the preprocessor and in Sema, and Clang's
// precompiled header does not bring back. A layer carries the common kinds, and
// no layer may end while one of the others is in force.

#ifndef CUDA2IR_FRONTEND_CACHE_PRAGMASTATE_H
#define CUDA2IR_FRONTEND_CACHE_PRAGMASTATE_H

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace clang {
class Preprocessor;
class Sema;
} // namespace clang

namespace cuda2ir {

/// Covers the layers below too, so only the top layer's state is restored.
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

/// Makes a layer record which warnings are on where it begins. Otherwise Clang
/// would apply the pragmas of later text to the layer's headers.
void recordInitialDiagnostics(clang::Preprocessor &PP);

} // namespace cuda2ir

#endif
