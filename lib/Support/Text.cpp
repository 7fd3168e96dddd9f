// Text files as editors save them, and what to know before parsing one.

#include "Support/Files.h"

namespace cuda2ir {

Result<std::string> readText(const std::filesystem::path &Path,
                             uint64_t MaxBytes) {
  CUDA2IR_TRY_VALUE(Text, readFile(Path, MaxBytes));
  if (Text.starts_with("\xff\xfe") || Text.starts_with("\xfe\xff") ||
      Text.find('\0') != Text.npos)
    return inputError("'" + Path.string() +
                      "' is UTF-16, or no text at all; save it as UTF-8");
  size_t Kept = 0;
  for (size_t I = Text.starts_with("\xef\xbb\xbf") ? 3 : 0; I < Text.size();
       ++I)
    if (Text[I] != '\r' || Text[I + 1] != '\n')
      Text[Kept++] = Text[I];
  Text.resize(Kept);
  return std::move(Text);
}

// nlohmann's parser callback reports depth too, but is quadratic on long
// arrays.
Status checkJsonDepth(std::string_view Text) {
  int64_t Depth = 0;
  bool InString = false;
  for (size_t I = 0; I < Text.size(); ++I) {
    char C = Text[I];
    if (C == '"')
      InString = !InString;
    else if (InString)
      I += C == '\\';
    else if ((Depth += (C == '[' || C == '{') - (C == ']' || C == '}')) > 32)
      return inputError("it is nested too deeply");
  }
  return success();
}

} // namespace cuda2ir
