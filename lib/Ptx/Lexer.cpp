#include "Ptx/Lexer.h"

#include <algorithm>
#include <utility>

namespace cuda2ir::ptx {

static bool isDigit(char C) { return C >= '0' && C <= '9'; }

static bool isWordCharacter(char C) {
  return isDigit(C) || (C >= 'a' && C <= 'z') || (C >= 'A' && C <= 'Z') ||
         C == '_' || C == '%' || C == '$' || C == '.';
}

/// Whether a sign after Word is that of an exponent, as in `1.5e-3`.
static bool awaitsExponent(std::string_view Word) {
  return (Word.ends_with('e') || Word.ends_with('E')) && isDigit(Word[0]) &&
         Word.find('.') != Word.npos;
}

/// Returns whether a line ended.
bool Lexer::skipSpace() {
  bool EndsLine = false;
  while (!Rest.empty()) {
    size_t Length = 1;
    if (Rest[0] == '/' && Rest.starts_with("//"))
      Length = std::min(Rest.find('\n'), Rest.size());
    else if (Rest[0] == '/' && Rest.starts_with("/*"))
      Length = std::min(Rest.find("*/", 2), Rest.size() - 2) + 2;
    else if (Rest[0] != ' ' && (Rest[0] < '\t' || Rest[0] > '\r'))
      break;
    EndsLine |= Rest[0] == '\n';
    Rest.remove_prefix(Length);
  }
  return EndsLine;
}

/// The length of the part of a word that starts with the `$` at At: `$$`,
/// `${...}` or `$` itself. It is 0 for the escapes of punctuation.
size_t Lexer::escapeLength(size_t At) const {
  char Next =
      Form == Syntax::Template && At + 1 < Rest.size() ? Rest[At + 1] : ' ';
  if (Next == '{')
    return std::min(Rest.find('}', At), Rest.size() - 1) + 1 - At;
  return Next == '(' || Next == ')' || Next == '|' ? 0 : Next == '$' ? 2 : 1;
}

size_t Lexer::wordLength() const {
  size_t End = 0;
  for (size_t Step = 1; Step && End < Rest.size(); End += Step) {
    char C = Rest[End];
    if (C == '$')
      Step = escapeLength(End);
    else if (C == ':')
      Step = End && Rest.substr(End).starts_with("::") ? 2 : 0;
    else if (C == '+' || C == '-')
      Step = awaitsExponent(Rest.substr(0, End));
    else if (C == '.')
      Step = End == 0 || Rest[0] != '.'; // `.reg.b32` is two directives.
    else
      Step = isWordCharacter(C);
  }
  return End;
}

size_t Lexer::stringLength() const {
  size_t End = 1;
  while (End < Rest.size() && Rest[End] != '"' && Rest[End] != '\n')
    End += Rest[End] == '\\' ? 2 : 1;
  return std::min(End + 1, Rest.size());
}

Token Lexer::next() {
  bool StartsLine = skipSpace();
  StartsLine |= std::exchange(IsFirst, false);
  if (Rest.empty())
    return {Token::End, Rest, true};
  int Kind = Token::Word;
  size_t Length = Rest[0] == '"' ? stringLength() : wordLength();
  if (Length == 0 && Rest[0] == '$') {
    Kind = Rest[1] == '(' ? '{' : Rest[1] == ')' ? '}' : '|';
    Length = 2;
  } else if (Length == 0) {
    Kind = static_cast<unsigned char>(Rest[0]);
    Length = 1;
  }
  Token Next{Kind, Rest.substr(0, Length), StartsLine};
  Rest.remove_prefix(Length);
  return Next;
}

} // namespace cuda2ir::ptx
