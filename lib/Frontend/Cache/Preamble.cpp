#include "Frontend/Cache/Preamble.h"

#include "clang/Lex/Lexer.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;

namespace cuda2ir {
namespace {

/// A line after splicing.
struct Line {
  SmallVector<StringRef> Words; ///< Its tokens.
  std::string Text; ///< With one space wherever it had spaces or comments.
  StringRef Directive;
  size_t Begin = 0, End = 0;
  bool HasString = false;

  StringRef word(size_t Index) const {
    return Index < Words.size() ? Words[Index] : "";
  }
};

/// Clang's dependency-directive scanner cannot replace this: it drops most
/// pragmas and all code, and we must know where the first code is.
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
      if (Count == 0)
        Made.Begin = Made.End - Word.size();
      Made.Words.push_back(Word);
      Made.HasString |= Next.is(tok::string_literal);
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

/// `using namespace a::b;` or `namespace c = a::b;`
bool namesNamespace(const Line &Next) {
  size_t Name = Next.word(0) == "using" && Next.word(1) == "namespace" ? 2
                : Next.word(0) == "namespace" && Next.word(2) == "="   ? 3
                                                                       : 0;
  return Name && Next.Words.back() == ";" &&
         llvm::all_of(ArrayRef(Next.Words).drop_front(Name).drop_back(),
                      [](StringRef Word) {
                        return Word == "::" || isValidAsciiIdentifier(Word);
                      });
}

bool mayPrecompile(const Line &Next) {
  return Next.Directive.empty()
             ? namesNamespace(Next)
             : llvm::is_contained<StringRef>(
                   {"include", "define", "undef", "if", "ifdef", "ifndef",
                    "elif", "else", "endif", "error", "pragma"},
                   Next.Directive);
}

/// Adds a directive, or a whole conditional. False where the preamble ends.
bool readStep(LineReader &Lines, PreambleStep &Step) {
  unsigned Depth = 0;
  do {
    Line Next = Lines.read();
    if (!mayPrecompile(Next) ||
        (!Depth && llvm::is_contained<StringRef>({"elif", "else", "endif"},
                                                 Next.Directive)))
      return false;
    if (!Depth) {
      Step.Begin = Next.Begin;
      Step.Defines = Next.Directive == "define" ? Next.word(2) : "";
    }
    if (Next.Directive == "include" && !Depth)
      Step.Header = llvm::join(llvm::drop_begin(Next.Words, 2), "");
    Step.Includes |= Next.Directive == "include";
    Step.SearchesSourceFolder |=
        Next.Directive == "include"
            ? Next.word(2) != "<"
            : Next.HasString &&
                  llvm::is_contained<StringRef>({"if", "elif"}, Next.Directive);
    Depth += Next.Directive.starts_with("if") - (Next.Directive == "endif");
    // `#pragma once` would draw a warning in a layer, and has no effect here.
    if (Next.Directive != "pragma" || Next.word(2) != "once")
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
    // The whole file may be inside an include guard. If its macro is already
    // defined, the `#error` keeps the step from being precompiled.
    LineReader Guarded(Text, Language);
    if (Line First = Guarded.read(); First.Directive == "ifndef") {
      Steps.push_back(
          {First.Text + "\n#else\n#error\n#endif\n", First.Begin, First.End});
      Steps.back().OpensGuard = true;
      ReadAll(Guarded);
      if (Steps.size() < 2 || Steps[1].Defines != First.word(2))
        return {};
    }
  }
  while (!Steps.empty() && !Steps.back().Includes)
    Steps.pop_back();
  return Steps;
}

void keepPosition(PreambleStep &Step, const std::string &Path,
                  const std::string &Text) {
  StringRef Before = StringRef(Text).take_front(Step.Begin);
  size_t Start = Before.rfind('\n') + 1;
  StringRef Line = StringRef(Text).substr(Start).split('\n').first;
  // The line is shown in the warning, so it is taken whole. That takes a line
  // which no comment or splice joins to another.
  if (Before.substr(Start).trim().empty() && Step.End <= Start + Line.size() &&
      !Line.contains("/*") && !Line.rtrim().ends_with("\\"))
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
    // The guard's `#endif` remains, so put an `#if` on the first line it fits.
    constexpr StringRef Open = "#if 1";
    Text.replace(Text.find(std::string(Open.size(), ' ')), Open.size(), Open);
  }
  return Text;
}

} // namespace cuda2ir
