// Splits PTX into tokens, and skips white space and comments. Most code wants
// the statements of Parser.h instead.

#pragma once

#include <string_view>

namespace cuda2ir::ptx {

enum class Syntax {
  Module,
  /// The text of an asm statement as LLVM holds it, where `$0` is an operand
  /// and `$` escapes other characters.
  Template
};

struct Token {
  /// A word is a name, an opcode with its modifiers, a directive, a number or a
  /// quoted string. The kind of any other token is its character.
  static constexpr int End = -1, Word = -2;
  int Kind = End;
  std::string_view Text;
  bool StartsLine = false;
};

class Lexer {
public:
  Lexer(std::string_view Text, Syntax Form) : Rest(Text), Form(Form) {}

  Token next();

private:
  bool skipSpace();
  size_t escapeLength(size_t At) const;
  size_t wordLength() const;
  size_t stringLength() const;

  std::string_view Rest;
  Syntax Form;
  bool IsFirst = true;
};

} // namespace cuda2ir::ptx
