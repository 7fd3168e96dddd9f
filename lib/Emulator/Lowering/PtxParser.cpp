#include "Emulator/Lowering/PtxParser.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cuda2ir::emulator {
namespace {

/// Undoes LLVM's escapes, but for the operands, and drops the comments.
std::string unescape(StringRef Text) {
  std::string Plain;
  while (!Text.empty()) {
    if (Text.consume_front("$(")) {
      Plain += '{';
    } else if (Text.consume_front("$)")) {
      Plain += '}';
    } else if (Text.consume_front("$|")) {
      Plain += '|';
    } else if (Text.consume_front("$$") || Text.consume_front("${:uid}")) {
      // Only names hold these, and `$` is to mean an operand.
      Plain += "_%";
    } else if (Text.consume_front("//")) {
      Text = Text.drop_until([](char C) { return C == '\n'; });
    } else if (Text.consume_front("/*")) {
      Text = Text.split("*/").second;
      Plain += ' ';
    } else {
      Plain += Text.front();
      Text = Text.drop_front();
    }
  }
  return Plain;
}

class Parser {
public:
  explicit Parser(StringRef Text) : Rest(Text) {}

  std::optional<std::vector<PtxStatement>> parse() {
    std::vector<PtxStatement> Statements;
    while (!Failed && !Rest.ltrim().empty())
      if (!eat(";"))
        Statements.push_back(statement());
    if (Failed)
      return std::nullopt;
    return Statements;
  }

private:
  bool eat(StringRef Token) {
    Rest = Rest.ltrim();
    return Rest.consume_front(Token);
  }

  void expect(StringRef Token) { Failed |= !eat(Token); }

  std::string word() {
    Rest = Rest.ltrim();
    size_t End = Rest.starts_with("$");
    for (; End < Rest.size(); ++End) {
      char C = Rest[End];
      bool InExponent = End && isDigit(Rest[0]) && (C == '-' || C == '+') &&
                        toLower(Rest[End - 1]) == 'e' &&
                        Rest.take_front(End).contains('.');
      if (Rest.substr(End).starts_with("::"))
        ++End;
      else if (!isAlnum(C) && !StringRef("_%.").contains(C) && !InExponent)
        break;
    }
    Failed |= End == 0;
    std::string Word = Rest.take_front(End).str();
    Rest = Rest.drop_front(End);
    return Word;
  }

  PtxTerm term() {
    char Prefix = eat("!") ? '!' : eat("-") ? '-' : '\0';
    return {word(), Prefix};
  }

  PtxOperand operand() {
    PtxOperand Read;
    if (eat("[")) {
      Read.Kind = PtxOperand::Address;
      do
        Read.Terms.push_back(term());
      while (!Failed && (eat("+") || Rest.starts_with("-")));
      expect("]");
      return Read;
    }
    bool Braced = eat("{");
    do
      Read.Terms.push_back(term());
    while (!Failed && eat(Braced ? "," : "|"));
    if (Braced)
      expect("}");
    if (Read.Terms.size() > 1)
      Read.Kind = PtxOperand::List;
    return Read;
  }

  /// `r<3>` declares r0, r1 and r2.
  PtxStatement declaration() {
    constexpr unsigned MostRegisters = 4096;
    PtxStatement Read{PtxStatement::Declaration, word(), {}, {{}}};
    std::vector<PtxTerm> &Names = Read.Operands[0].Terms;
    do {
      std::string Name = word();
      if (!eat("<")) {
        Names.push_back({Name});
        continue;
      }
      unsigned Count = 0;
      Failed |= !to_integer(word(), Count) || Count > MostRegisters;
      for (unsigned I = 0; I < Count && !Failed; ++I)
        Names.push_back({Name + utostr(I)});
      expect(">");
    } while (!Failed && eat(","));
    expect(";");
    return Read;
  }

  PtxStatement statement() {
    if (eat("{"))
      return {PtxStatement::Open};
    if (eat("}"))
      return {PtxStatement::Close};
    if (eat(".reg"))
      return declaration();
    PtxStatement Read;
    if (eat("@"))
      Read.Guard = term();
    Read.Name = word();
    if (!Read.Guard && eat(":"))
      return {PtxStatement::Label, Read.Name};
    // Modifiers may stand apart from the opcode.
    while (Rest.ltrim().starts_with("."))
      Read.Name += word();
    if (eat(";"))
      return Read;
    do
      Read.Operands.push_back(operand());
    while (!Failed && eat(","));
    expect(";");
    return Read;
  }

  StringRef Rest;
  bool Failed = false;
};

} // namespace

std::optional<std::vector<PtxStatement>> parsePtx(std::string_view Text) {
  std::string Plain = unescape(Text);
  return Parser(Plain).parse();
}

} // namespace cuda2ir::emulator
