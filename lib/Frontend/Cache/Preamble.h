// The start of a file, up to its last `#include` before any real code, as steps
// that can be precompiled one after another. Their text has no comments, so
// files that begin alike have the same steps.

#ifndef CUDA2IR_FRONTEND_CACHE_PREAMBLE_H
#define CUDA2IR_FRONTEND_CACHE_PREAMBLE_H

#include <span>
#include <string>
#include <vector>

namespace clang {
class LangOptions;
} // namespace clang

namespace cuda2ir {

/// The text of a layer is in a file whose name begins so, and that nobody has.
inline constexpr const char *LayerSourceName = "<precompiled";

struct PreambleStep {
  std::string Text;
  size_t Begin = 0, End = 0; ///< In the file.
  std::string Defines;       ///< The macro, if the step is one `#define`.
  bool IsPlainInclude = false;
  bool Includes = false;
  /// Whether it seems to search the source's folder. If it does so against this
  /// guess, it is not precompiled.
  bool LooksBeside = false;
  bool OpensGuard = false; ///< The `#ifndef` that the whole file is in.
};

/// Makes a step say where it stands in the file, as it will draw a warning.
void keepPosition(PreambleStep &Step, const std::string &Path,
                  const std::string &Text);

std::vector<PreambleStep> splitPreamble(const std::string &Text,
                                        const clang::LangOptions &Language);

/// The file without these first steps of it. No line or column moves.
std::string withoutSteps(std::string Text, std::span<const PreambleStep> Steps);

} // namespace cuda2ir

#endif
