#include "Validate/Toml.h"

#include <algorithm>

namespace cuda2ir {

Failure errorAt(const toml::node &Node, const std::string &Message) {
  return inputError("line " + std::to_string(Node.source().begin.line) + ": " +
                    Message);
}

/// Where the string that begins at Start ends, as far as finding comments goes.
static size_t endOfString(std::string_view Text, size_t Start) {
  char Mark = Text[Start];
  std::string Close(3, Mark);
  if (!Text.substr(Start).starts_with(Close))
    Close.resize(1);
  size_t At = Start + Close.size();
  while (At < Text.size() && !Text.substr(At).starts_with(Close))
    At += 1 + (Mark == '"' && Text[At] == '\\');
  // A long string may end in quotes of its own.
  At = Close.size() == 1 ? At + 1 : Text.find_first_not_of(Mark, At);
  return std::min(At, Text.size());
}

/// toml++ refuses comments that are not UTF-8, overflows its stack on a key of
/// very many parts, and is undefined for some letters outside strings.
static Result<std::string> prepareForToml(std::string_view Text) {
  constexpr unsigned MostKeyParts = 32;
  std::string Plain;
  auto ErrorHere = [&](const char *Message) {
    return inputError("line " +
                      std::to_string(std::ranges::count(Plain, '\n') + 1) +
                      ": " + Message);
  };
  unsigned Parts = 1;
  for (size_t At = 0, End; At < Text.size(); At = End) {
    char C = Text[At];
    if (C == '#') {
      End = std::min(Text.find_first_of("\r\n", At), Text.size());
      continue;
    }
    if (C & 0x80)
      return ErrorHere("a letter or space that is not ASCII must be in quotes");
    End = C == '"' || C == '\'' ? endOfString(Text, At) : At + 1;
    Plain += Text.substr(At, End - At);
    Parts = C == '\n' || C == '=' || C == ',' ? 1 : Parts + (C == '.');
    if (Parts > MostKeyParts)
      return ErrorHere("a key is nested too deeply");
  }
  return Plain + '\n';
}

Result<toml::table> parseToml(std::string_view Text, int64_t NewestVersion) {
  CUDA2IR_TRY_VALUE(Plain, prepareForToml(Text));
  toml::parse_result Parsed = toml::parse(Plain);
  if (!Parsed)
    return inputError("line " +
                      std::to_string(Parsed.error().source().begin.line) +
                      ": " + std::string(Parsed.error().description()));
  const toml::table &Root = Parsed.table();
  int64_t Version = Root["version"].value_exact<int64_t>().value_or(0);
  if (Version < 1)
    return inputError("it must begin with 'version = 1'");
  if (Version > NewestVersion)
    return inputError("it has version " + std::to_string(Version) +
                      ", which needs a newer cuda2ir");
  return std::move(Parsed).table();
}

std::string quoteForToml(std::string_view Text) {
  std::string Quoted = "\"";
  for (char Letter : Text) {
    if (Letter == '"' || Letter == '\\')
      Quoted += '\\';
    Quoted += Letter;
  }
  return Quoted + '"';
}

} // namespace cuda2ir
