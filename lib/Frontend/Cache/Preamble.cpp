#include "Frontend/Cache/Preamble.h"

#include "clang/Lex/Lexer.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

using namespace clang;

namespace cuda2ir {
namespace {

/// A line after splicing, with one space wherever it had spaces or comments.
struct Line {
  std::string Text, Directive;
  size_t End = 0;
};

class LineReader {
public:
  LineReader(const std::string &Text, const LangOptions &Language)
      : Text(Text), Raw(SourceLocation(), Language, Text.data(), Text.data(),
                        Text.data() + Text.size()) {
    Raw.LexFromRawLexer(Next);
  }

  /// Empty at the end, and for a line that would not survive the rewriting.
  Line read() {
    Line Made;
    bool IsDirective = Next.is(tok::hash), InAngles = false;
    for (unsigned Count = 0;
         Next.isNot(tok::eof) && (!Count || !Next.isAtStartOfLine()); ++Count) {
      Made.End = Raw.getBufferLocation() - Text.data();
      StringRef Word =
          StringRef(Text).slice(Made.End - Next.getLength(), Made.End);
      if (IsDirective && Count == 1)
        Made.Directive = Word;
      if (InAngles && Next.hasLeadingSpace())
        return {};
      InAngles =
          Made.Directive == "include" && (InAngles ? Word != ">" : Word == "<");
      Made.Text += (Count && Next.hasLeadingSpace() ? " " : "") + Word.str();
      Raw.LexFromRawLexer(Next);
    }
    // `<a//b.h>` is one name, and no comment.
    return InAngles ? Line() : Made;
  }

private:
  const std::string &Text;
  Lexer Raw;
  Token Next;
};

bool isOneOf(StringRef Word, ArrayRef<StringRef> Words) {
  return llvm::is_contained(Words, Word);
}

bool mayPrecompile(const Line &Next) {
  static const llvm::Regex Harmless(
      "^(using namespace|namespace [[:alnum:]_]+ ?=) ?[[:alnum:]_:]+ ?;$");
  if (Next.Directive == "pragma")
    return !StringRef(Next.Text).contains("system_header") &&
           !StringRef(Next.Text).contains("_macro");
  return Next.Directive.empty()
             ? Harmless.match(Next.Text)
             : isOneOf(Next.Directive,
                       {"include", "define", "undef", "if", "ifdef", "ifndef",
                        "elif", "else", "endif", "error"});
}

/// Adds a directive, or a whole conditional. False where the preamble ends.
bool readStep(LineReader &Lines, PreambleStep &Step) {
  unsigned Depth = 0;
  do {
    Line Next = Lines.read();
    if (!mayPrecompile(Next) ||
        (!Depth && isOneOf(Next.Directive, {"elif", "else", "endif"})))
      return false;
    StringRef Text = Next.Text;
    Step.IsPlainInclude = Next.Directive == "include" && !Depth;
    Step.Includes |= Next.Directive == "include";
    Step.LooksBeside |= (Next.Directive == "include" && !Text.ends_with(">")) ||
                        Text.contains("__has_include");
    Depth += StringRef(Next.Directive).starts_with("if") -
             (Next.Directive == "endif");
    // It would draw a warning there, and means nothing in a source file.
    if (Next.Directive != "pragma" || !Text.ends_with(" once"))
      Step.Text += Next.Text + "\n";
    Step.End = Next.End;
  } while (Depth);
  return true;
}

} // namespace

std::vector<PreambleStep> splitPreamble(const std::string &Text,
                                        const LangOptions &Language) {
  std::vector<PreambleStep> Steps;
  auto ReadAll = [&](LineReader &Lines) {
    for (PreambleStep Step; readStep(Lines, Step); Step = {})
      Steps.push_back(Step);
  };
  LineReader Lines(Text, Language);
  ReadAll(Lines);
  if (Steps.empty()) {
    // If the guard turns out to be defined, the error keeps this from the
    // cache.
    LineReader Guarded(Text, Language);
    if (Line First = Guarded.read(); First.Directive == "ifndef") {
      Steps.push_back({First.Text + "\n#else\n#error\n#endif\n", First.End});
      Steps.back().OpensGuard = true;
      ReadAll(Guarded);
    }
  }
  while (!Steps.empty() && !Steps.back().Includes)
    Steps.pop_back();
  return Steps;
}

void keepPosition(PreambleStep &Step, const std::string &Path,
                  const std::string &Text) {
  StringRef Before = StringRef(Text).take_front(Step.End);
  StringRef Line =
      StringRef(Text).substr(Before.rfind('\n') + 1).split('\n').first;
  if (Line.ltrim().starts_with("#") && !Line.contains("/*"))
    Step.Text = llvm::formatv("#line {0} \"{1}\"\n{2}\n#line 1 \"{3}>\"\n",
                              Before.count('\n') + 1, Lexer::Stringify(Path),
                              Line, LayerSourceName);
}

std::string withoutSteps(std::string Text,
                         std::span<const PreambleStep> Steps) {
  if (Steps.empty())
    return Text;
  for (char &Letter : std::span(Text).first(Steps.back().End))
    if (Letter != '\n' && Letter != '\r')
      Letter = ' ';
  if (Steps.front().OpensGuard) {
    // On the first line that has room, which is the guard's at the latest.
    constexpr StringRef Open = "#if 1";
    Text.replace(Text.find(std::string(Open.size(), ' ')), Open.size(), Open);
  }
  return Text;
}

} // namespace cuda2ir
