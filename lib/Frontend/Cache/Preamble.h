// The start of a file, up to its last `#include` before any real code, as steps
// that can be precompiled one after another. Their text has no comments, so
// files that begin alike have the same steps.

#pragma once

#include <span>
#include <string>
#include <vector>

namespace clang {
class LangOptions;
} // namespace clang

namespace cuda2ir {

/// The start of the name of the virtual file that holds a layer's text.
inline constexpr const char *LayerSourceName = "<precompiled";

struct PreambleStep {
  std::string Text;
  size_t Begin = 0, End = 0; ///< In the file.
  std::string Defines;       ///< The macro, if the step is one `#define`.
  /// If the step is one `#include`: what follows that word, such as `<vector>`.
  std::string Header;
  bool Includes = false;
  /// A guess from the text. A step that searches the source file's folder
  /// although this is false is not precompiled.
  bool SearchesSourceFolder = false;
  bool OpensGuard = false; ///< The `#ifndef` that the whole file is in.
};

/// Adds `#line` to a step that will draw a warning, so that it points to Path.
void keepPosition(PreambleStep &Step, const std::string &Path,
                  const std::string &Text);

std::vector<PreambleStep> splitPreamble(const std::string &Text,
                                        const clang::LangOptions &Language);

/// Blanks these first steps of the file, so that no line or column moves.
std::string withoutSteps(std::string Text, std::span<const PreambleStep> Steps);

} // namespace cuda2ir
