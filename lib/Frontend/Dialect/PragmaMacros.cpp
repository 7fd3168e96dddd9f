// nvcc compiles the preprocessor's output as a new file, so a macro can expand
// to a directive:
//
//   #define UNROLL #pragma unroll   ->   #define UNROLL _Pragma("unroll")

#include "Frontend/Dialect/Dialect.h"
#include "Frontend/Dialect/TokenStream.h"
#include "Frontend/Internals/Internals.h"

#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace cuda2ir {
namespace {

class PragmaMacros : public PPCallbacks {
public:
  explicit PragmaMacros(Preprocessor &PP) : PP(PP) {}

  void MacroDefined(const Token &, const MacroDirective *Directive) override {
    const MacroInfo *Macro = Directive->getMacroInfo();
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
    replaceMacroBody(
        PP, *Macro, lexText(PP, "_Pragma(\"" + Lexer::Stringify(Text) + "\")"));
  }

private:
  Preprocessor &PP;
};

} // namespace

void allowPragmaMacros(Preprocessor &PP) {
  PP.addPPCallbacks(std::make_unique<PragmaMacros>(PP));
}

} // namespace cuda2ir
