// Edits parsed PTX and keeps the rest of its text as it is. Edits are collected
// and made all at once, so the parser's ranges stay valid until then.

#pragma once

#include <map>
#include <string>
#include <string_view>

namespace cuda2ir::ptx {

/// Each Range is a part of the text, and no two that are replaced may overlap.
class Rewriter {
public:
  explicit Rewriter(std::string_view Text) : Text(Text) {}

  void replace(std::string_view Range, std::string With);
  void insertBefore(std::string_view Range, std::string Added) {
    replace(Range.substr(0, 0), std::move(Added));
  }
  /// Whether an edit so far replaces any of Range.
  bool isEdited(std::string_view Range) const;
  /// Widens Range to whole lines, without the last newline.
  std::string_view linesOf(std::string_view Range) const;
  size_t offsetOf(std::string_view Range) const;

  /// The text with all edits made.
  std::string result() const;

  const std::string_view Text;

private:
  /// By offset and length.
  std::multimap<std::pair<size_t, size_t>, std::string> Edits;
};

} // namespace cuda2ir::ptx
