#include "Ptx/Parser.h"

#include <algorithm>
#include <cctype>
#include <charconv>

namespace cuda2ir::ptx {
namespace {

/// These directives have no semicolon. The last four are data in a section.
constexpr std::string_view LineDirectives[] = {
    ".loc", ".file", ".version", ".target", ".address_size",
    ".b8",  ".b16",  ".b32",     ".b64"};

/// Classifies an operand by its punctuation. Shape has a character for each
/// token, with `w` for a word, but none for a `!` or `-` in front of a word.
Operand::KindType kindOf(std::string_view Shape) {
  auto IsJoinedBy = [](std::string_view Words, char Separator) {
    for (size_t I = 0; I < Words.size(); ++I)
      if (Words[I] != (I % 2 ? Separator : 'w'))
        return false;
    return Words.size() % 2 == 1;
  };
  if (Shape == "w" || Shape == "{w}")
    return Operand::Single;
  std::string_view Inside = Shape.substr(1, Shape.size() - 2);
  if (Shape.front() == '[' && Shape.back() == ']' && IsJoinedBy(Inside, '+'))
    return Operand::Address;
  bool IsVector =
      Shape.front() == '{' && Shape.back() == '}' && IsJoinedBy(Inside, ',');
  return IsVector || IsJoinedBy(Shape, '|') ? Operand::List : Operand::Other;
}

class Parser {
public:
  Parser(std::string_view Text, Syntax Form)
      : Tokens(Text, Form), Next(Tokens.next()) {}

  std::vector<Statement> parse() {
    std::vector<Statement> Statements;
    while (!at(Token::End)) {
      if (eat(';'))
        continue;
      Token First = Next;
      Statement &S = Statements.emplace_back();
      S.Kind = statement(S);
      S.Text = textFrom(First);
      S.StartsLine = First.StartsLine;
      S.EndsLine = Next.StartsLine;
    }
    return Statements;
  }

private:
  bool at(int Kind) const { return Next.Kind == Kind; }
  bool atDot() const { return Next.Text.starts_with('.'); }

  std::string_view take() {
    Last = Next.Text;
    Next = Tokens.next();
    return Last;
  }

  bool eat(int Kind) {
    if (!at(Kind))
      return false;
    take();
    return true;
  }

  std::string_view textFrom(const Token &First) const {
    return {First.Text.data(), Last.data() + Last.size()};
  }

  int depthChange() const {
    return (at('{') || at('(') || at('[')) - (at('}') || at(')') || at(']'));
  }

  /// Skips the rest of a statement, but not the brace that closes its block.
  Statement::KindType giveUp() {
    for (int Depth = 0; !at(Token::End) && !eat(';'); take())
      if ((Depth += at('{') - at('}')) < 0)
        break;
    return Statement::Unknown;
  }

  /// An operand is whatever stands before the next comma outside brackets.
  bool operand(Operand &Read) {
    Token First = Next;
    std::string Shape;
    int Depth = 0;
    while (!at(Token::End) && !at(';') && (Depth || !at(',')) &&
           Depth + depthChange() >= 0) {
      Depth += depthChange();
      char Prefix = eat('!') ? '!' : eat('-') ? '-' : '\0';
      if (Prefix == '-' && Shape.ends_with('w'))
        Shape += '+';
      if (at(Token::Word)) {
        Read.Terms.push_back({take(), Prefix});
        Shape += 'w';
      } else {
        Shape += Prefix ? Prefix : char(Next.Kind);
        if (!Prefix)
          take();
      }
    }
    if (Shape.empty() || Depth)
      return false;
    Read.Kind = kindOf(Shape);
    Read.Text = textFrom(First);
    return true;
  }

  /// A function's or a section's header ends before the brace of its body.
  Statement::KindType directive(Statement &S) {
    S.Name = take();
    bool EndsWithLine = std::ranges::count(LineDirectives, S.Name);
    bool InInitializer = false;
    for (int Depth = 0; !(EndsWithLine && Next.StartsLine); take()) {
      if (eat(';') || (at('{') && !InInitializer))
        break;
      if (at(Token::End) || (at('}') && Depth <= 0))
        return EndsWithLine ? Statement::Directive : Statement::Unknown;
      Depth += depthChange();
      InInitializer |= at('=');
      if ((at(Token::Word) || at('<')) && !Depth && !InInitializer)
        S.Words.push_back(Next.Text);
    }
    return Statement::Directive;
  }

  Statement::KindType statement(Statement &S) {
    if (eat('{'))
      return Statement::Open;
    if (eat('}'))
      return Statement::Close;
    if (atDot())
      return directive(S);
    if (eat('@')) {
      char Prefix = eat('!') ? '!' : '\0';
      if (!at(Token::Word))
        return giveUp();
      S.Guard = {take(), Prefix};
    }
    if (!at(Token::Word))
      return giveUp();
    S.Name = take();
    if (!S.Guard && eat(':'))
      return Statement::Label;
    if (!std::isalpha(static_cast<unsigned char>(S.Name[0])))
      return giveUp();
    // Modifiers may stand apart from the mnemonic.
    while (atDot())
      S.Name += take();
    if (!at(';'))
      do {
        if (!operand(S.Operands.emplace_back()))
          return giveUp();
      } while (eat(','));
    return eat(';') ? Statement::Instruction : giveUp();
  }

  Lexer Tokens;
  Token Next;
  std::string_view Last;
};

/// The function that a directive such as `.visible .entry name(...)` names.
std::optional<Function> functionOf(const Statement &S) {
  auto Says = [&](std::string_view Word) {
    return S.Name == Word || std::ranges::count(S.Words, Word);
  };
  auto Name = std::ranges::find_if(
      S.Words, [](std::string_view Word) { return Word[0] != '.'; });
  if (Name == S.Words.end() || (!Says(".entry") && !Says(".func")))
    return std::nullopt;
  return Function{*Name, Says(".entry"), {}};
}

} // namespace

std::optional<unsigned> Term::templateOperand() const {
  if (!Name.starts_with('$'))
    return std::nullopt;
  std::string_view Digits = Name.substr(Name.starts_with("${") ? 2 : 1);
  unsigned Number = 0;
  if (std::from_chars(Digits.begin(), Digits.end(), Number).ec != std::errc())
    return std::nullopt;
  return Number;
}

std::string_view Statement::mnemonic() const {
  return std::string_view(Name).substr(0, Kind == Instruction ? Name.find('.')
                                                              : 0);
}

bool Statement::has(std::string_view Modifier) const {
  for (size_t Dot = Name.find('.'); Kind == Instruction && Dot != Name.npos;) {
    size_t Begin = Dot + 1;
    Dot = Name.find('.', Begin);
    if (std::string_view(Name).substr(Begin, Dot - Begin) == Modifier)
      return true;
  }
  return false;
}

std::vector<Statement> parse(std::string_view Text, Syntax Form) {
  return Parser(Text, Form).parse();
}

std::vector<Function> functionsOf(const std::vector<Statement> &Module) {
  std::vector<Function> Functions;
  bool AfterHeader = false;
  for (auto S = Module.begin(); S != Module.end();) {
    auto First = S++;
    if (First->Kind == Statement::Open) {
      for (int Depth = 1; Depth && S != Module.end(); ++S)
        Depth += (S->Kind == Statement::Open) - (S->Kind == Statement::Close);
      if (AfterHeader)
        Functions.back().Body = {First, S};
    }
    if (std::optional<Function> Named = functionOf(*First)) {
      Functions.push_back(*Named);
      AfterHeader = true;
    } else if (First->Name != ".pragma") {
      AfterHeader = false;
    }
  }
  return Functions;
}

} // namespace cuda2ir::ptx
