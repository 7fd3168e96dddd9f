#include "Frontend/Internals/Internals.h"

#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace cuda2ir {

void watchTokens(Preprocessor &PP, std::function<void(Token &)> Watch) {
  PP.setTokenWatcher(
      [Watch](const Token &Tok) { Watch(const_cast<Token &>(Tok)); });
}

/// The C++ library gives its own classes the names of Clang's built-in traits,
/// as in `struct __make_signed`. The parser then gives up that keyword, which
/// changes what `__has_builtin` says of it.
static bool losesKeyword(const Token &Previous, const Token &Tok) {
  if (Tok.isAnnotation() || !Tok.getIdentifierInfo() ||
      Tok.isOneOf(tok::identifier, tok::kw___attribute, tok::kw___declspec))
    return false;
  return Previous.is(tok::kw_struct)
             ? Tok.getIdentifierInfo()->getName().starts_with("__")
             : Previous.is(tok::kw_bool) && Tok.is(tok::kw___is_signed);
}

std::vector<Token> preprocessRest(Preprocessor &PP, const Token &First) {
  std::vector<Token> Output = {First}, LostKeywords;
  while (Output.back().isNot(tok::eof)) {
    Token &Next = Output.emplace_back();
    PP.Lex(Next);
    if (losesKeyword(Output.end()[-2], Next)) {
      Next.getIdentifierInfo()->revertTokenIDToIdentifier();
      LostKeywords.push_back(Next);
    }
  }
  // The parser starts from the top, where they are still keywords.
  for (const Token &Keyword : LostKeywords)
    Keyword.getIdentifierInfo()->revertIdentifierToTokenID(Keyword.getKind());
  return Output;
}

void replaceMacroBody(Preprocessor &PP, const MacroInfo &Macro,
                      ArrayRef<Token> Body) {
  // A macro's tokens can be set only once, so this overwrites it with a new
  // one.
  MacroInfo &New = *PP.AllocateMacroInfo(Macro.getDefinitionLoc());
  New.setDefinitionEndLoc(Macro.getDefinitionEndLoc());
  New.setTokens(Body, PP.getPreprocessorAllocator());
  New.setIsWarnIfUnused(Macro.isWarnIfUnused());
  const_cast<MacroInfo &>(Macro) = New;
}

void forgetBuiltin(Preprocessor &PP, StringRef Name) {
  if (IdentifierInfo *Known = PP.getIdentifierInfo(Name); Known->getBuiltinID())
    Known->clearBuiltinID();
}

} // namespace cuda2ir
