#include "Ptx/Rewriter.h"

#include "Support/Assert.h"

namespace cuda2ir::ptx {

size_t Rewriter::offsetOf(std::string_view Range) const {
  assert(Range.begin() >= Text.begin() && Range.end() <= Text.end() &&
         "the range must point into the text");
  return Range.begin() - Text.begin();
}

void Rewriter::replace(std::string_view Range, std::string With) {
  Edits.emplace(std::pair(offsetOf(Range), Range.size()), std::move(With));
}

bool Rewriter::isEdited(std::string_view Range) const {
  auto After = Edits.lower_bound({offsetOf(Range) + Range.size(), 0});
  if (After == Edits.begin())
    return false;
  auto [Offset, Length] = std::prev(After)->first;
  return Offset + Length > offsetOf(Range);
}

std::string_view Rewriter::linesOf(std::string_view Range) const {
  size_t Begin = Text.substr(0, offsetOf(Range)).rfind('\n') + 1;
  size_t End = Text.find('\n', offsetOf(Range) + Range.size());
  return Text.substr(Begin, End - Begin);
}

std::string Rewriter::result() const {
  std::string Edited;
  size_t Copied = 0;
  for (const auto &[Range, With] : Edits) {
    assert(Range.first >= Copied && "edits must not overlap");
    Edited.append(Text, Copied, Range.first - Copied).append(With);
    Copied = Range.first + Range.second;
  }
  return Edited.append(Text, Copied);
}

} // namespace cuda2ir::ptx
