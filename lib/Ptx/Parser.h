// The one parser of PTX, for whole modules and for inline PTX.
//
// PTX is a flat list of statements, in which braces are statements too. The
// parser knows their syntax only; Effects.h says what an instruction does. It
// never fails: text that it cannot read becomes an `Unknown` statement.
//
// Every string_view here points into the parsed text, which must outlive it.
// So each is also a source range, which Rewriter.h can edit.

#pragma once

#include "Ptx/Lexer.h"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace cuda2ir::ptx {

/// A register, a symbol, a literal, or `$N` in a template.
struct Term {
  std::string_view Name;
  char Prefix = 0; ///< `!`, `-` or none.

  /// The N of `$N`, `${N}` or `${N:modifier}`.
  std::optional<unsigned> templateOperand() const;
};

struct Operand {
  enum KindType {
    Single,
    List,    ///< `{a, b}` or `a|b`
    Address, ///< `[a+4]`, which is the sum of its terms
    Other    ///< Such as a texture's `[t, {x, y}]`, or a call's `(a, b)`
  };
  KindType Kind = Single;
  std::string_view Text;
  std::vector<Term> Terms;
};

struct Statement {
  enum KindType { Open, Close, Label, Directive, Instruction, Unknown };
  KindType Kind = Unknown;
  /// The label, the first word of the directive, or the whole opcode, such as
  /// `ld.global.f32`.
  std::string Name;
  /// All of the statement, with its guard and its semicolon.
  std::string_view Text;
  /// Whether no other statement stands before it, or after it, on its line.
  bool StartsLine = false, EndsLine = false;

  /// Of an instruction: the predicate after `@`, and the operands.
  std::optional<Term> Guard;
  std::vector<Operand> Operands;
  /// Of a directive: the words after Name, without parameters or initialiser.
  /// The `<` of `r<3>` counts as a word.
  std::vector<std::string_view> Words;

  /// An instruction's opcode up to the first dot. Empty for other statements.
  std::string_view mnemonic() const;
  /// Whether the opcode has this modifier or type, given without its dot.
  bool has(std::string_view Modifier) const;
};

std::vector<Statement> parse(std::string_view Text, Syntax Form);

struct Function {
  std::string_view Name;
  bool IsKernel = false;
  /// With its braces. Empty for a declaration.
  std::span<const Statement> Body;
};

/// The functions that a module declares or defines. They refer to Module.
std::vector<Function> functionsOf(const std::vector<Statement> &Module);

} // namespace cuda2ir::ptx
