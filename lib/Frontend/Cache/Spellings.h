// Clang makes every path in a precompiled header absolute, and `__FILE__`,
// messages and debug information must not show that.

#ifndef CUDA2IR_FRONTEND_CACHE_SPELLINGS_H
#define CUDA2IR_FRONTEND_CACHE_SPELLINGS_H

#include "clang/Basic/SourceLocation.h"
#include "llvm/ADT/STLFunctionalExtras.h"

#include <string>
#include <vector>

namespace clang {
class Preprocessor;
} // namespace clang

namespace cuda2ir {

struct Spellings {
  /// Each is a raw location within one layer, and the path as it was written.
  using List = std::vector<std::pair<uint32_t, std::string>>;
  List Headers, LineDirectives;

  /// Those of the text that this parse has read itself.
  static Spellings save(clang::Preprocessor &PP);
  void
  restore(clang::SourceManager &SM,
          llvm::function_ref<clang::SourceLocation(uint32_t)> Translate) const;
};

} // namespace cuda2ir

#endif
