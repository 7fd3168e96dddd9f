// nvcc compiles the preprocessor's output as a new file, so a macro can expand
// to a directive:
//
//   #define UNROLL #pragma unroll   ->   #define UNROLL _Pragma("unroll")

#include "Frontend/Dialect/Dialect.h"

#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace cuda2ir {
namespace {

class PragmaMacros : public PPCallbacks {
public:
  explicit PragmaMacros(Preprocessor &PP) : PP(PP) {}

  void MacroDefined(const Token &, const MacroDirective *Directive) override {
    auto *Macro = const_cast<MacroInfo *>(Directive->getMacroInfo());
    ArrayRef<Token> Body = Macro->tokens();
    // Where there are parameters, `#` makes a string of one.
    if (Macro->isFunctionLike() || Body.size() < 3 ||
        Body[0].isNot(tok::hash) ||
        Body[1].getIdentifierInfo() != PP.getIdentifierInfo("pragma"))
      return;
    reportLeniency(PP.getDiagnostics(), Body[0].getLocation(),
                   "a macro that expands to #pragma");
    std::string Text;
    for (const Token &Word : Body.drop_front(2))
      Text += PP.getSpelling(Word) + " ";

    // A macro's tokens must be spelled in one place.
    Token Scratch;
    Scratch.startToken();
    std::string Operator = "_Pragma(\"" + Lexer::Stringify(Text) + "\")";
    PP.CreateString(Operator, Scratch);
    const char *Spelled =
        PP.getSourceManager().getCharacterData(Scratch.getLocation());
    Lexer Raw(Scratch.getLocation(), PP.getLangOpts(), Spelled, Spelled,
              Spelled + Operator.size());
    Token Replacement[4];
    for (Token &Next : Replacement)
      Raw.LexFromRawLexer(Next);
    PP.LookUpIdentifierInfo(Replacement[0]);

    // A macro's tokens can be set only once.
    MacroInfo &Repaired = *PP.AllocateMacroInfo(Macro->getDefinitionLoc());
    Repaired.setDefinitionEndLoc(Macro->getDefinitionEndLoc());
    Repaired.setTokens(Replacement, PP.getPreprocessorAllocator());
    Repaired.setIsWarnIfUnused(Macro->isWarnIfUnused());
    *Macro = Repaired;
  }

private:
  Preprocessor &PP;
};

} // namespace

void allowPragmaMacros(Preprocessor &PP) {
  PP.addPPCallbacks(std::make_unique<PragmaMacros>(PP));
}

} // namespace cuda2ir
