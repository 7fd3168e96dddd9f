#include "Frontend/Dialect/TokenStream.h"

#include "Frontend/Internals/Internals.h"

#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace cuda2ir {

SmallVector<Token> lexText(Preprocessor &PP, StringRef Text) {
  Token Next;
  Next.startToken();
  PP.CreateString(Text, Next);
  const char *Spelled =
      PP.getSourceManager().getCharacterData(Next.getLocation());
  Lexer Raw(Next.getLocation(), PP.getLangOpts(), Spelled, Spelled,
            Spelled + Text.size());
  SmallVector<Token> Tokens;
  for (Raw.LexFromRawLexer(Next); Next.isNot(tok::eof);
       Raw.LexFromRawLexer(Next)) {
    if (Next.is(tok::raw_identifier))
      PP.LookUpIdentifierInfo(Next);
    Tokens.push_back(Next);
  }
  return Tokens;
}

void respell(Preprocessor &PP, Token &Tok, StringRef Spelling) {
  Tok.clearFlag(Token::NeedsCleaning);
  PP.CreateString(Spelling, Tok, Tok.getLocation(), Tok.getLocation());
}

void TokenStream::capture(Preprocessor &Source, Token &First) {
  PP = &Source;
  Indices.clear();
  IsIndexed = false;
  // The preprocessor's own errors find the stream empty, and are not repaired.
  Tokens.clear();
  Tokens = preprocessRest(*PP, First);
  // The parser lexes a pragma's arguments again, and must not expand the
  // macros that are defined at the end of the file.
  PP->SetMacroExpansionOnlyInDirectives();

  if (!Edits.empty())
    applyEdits();
  ArrayRef<Token> Result = Edits.empty() ? Tokens : Edited;
  First = Result.front();
  if (Result.size() > 1)
    PP->EnterTokenStream(Result.drop_front(), /*DisableMacroExpansion=*/true,
                         /*IsReinject=*/false);
}

void TokenStream::applyEdits() {
  Edited.clear();
  auto Next = Tokens.begin();
  for (const auto &[I, Change] : Edits) {
    // Only a file that changed between the parses can have become so short.
    if (I + 1 >= size())
      break;
    Edited.insert(Edited.end(), Next, Tokens.begin() + I);
    Next = Tokens.begin() + I + 1;
    for (const std::string &Text : Change.Before)
      appendText(Text, I);
    if (!Change.Removes)
      Edited.push_back(Tokens[I]);
    for (const std::string &Text : Change.After)
      appendText(Text, I);
  }
  Edited.insert(Edited.end(), Next, Tokens.end());
}

/// The new tokens count as the expansion of a macro at the token At, so that
/// messages and debug information point there.
void TokenStream::appendText(StringRef Text, size_t At) {
  SourceManager &SM = PP->getSourceManager();
  SourceLocation Use = Tokens[At].getLocation();
  for (Token Next : lexText(*PP, Text)) {
    Next.setLocation(
        SM.createExpansionLoc(Next.getLocation(), Use, Use, Next.getLength()));
    Indices[Next.getLocation()] = At;
    Edited.push_back(Next);
  }
}

StringRef TokenStream::name(size_t I) const {
  const Token &Tok = (*this)[I];
  return Tok.is(tok::identifier) ? Tok.getIdentifierInfo()->getName() : "";
}

std::string TokenStream::spell(TokenRange Range) const {
  std::string Text;
  for (size_t I = Range.First; I <= Range.Last; ++I)
    if (!Tokens[I].isAnnotation())
      Text += PP->getSpelling(Tokens[I]) + " ";
  return Text;
}

std::optional<size_t> TokenStream::find(SourceLocation Loc) {
  if (Tokens.empty() || Loc.isInvalid())
    return std::nullopt;
  const SourceManager &SM = PP->getSourceManager();
  if (SM.isLoadedSourceLocation(Loc))
    return std::nullopt;
  if (!std::exchange(IsIndexed, true))
    for (auto [I, Tok] : llvm::enumerate(Tokens))
      Indices.try_emplace(Tok.getLocation(), I);
  if (auto Known = Indices.find(Loc); Known != Indices.end())
    return Known->second;
  auto After = llvm::partition_point(Tokens, [&](const Token &Tok) {
    return SM.isBeforeInTranslationUnit(Tok.getLocation(), Loc);
  });
  if (After == Tokens.begin())
    return std::nullopt;
  return After - Tokens.begin() - 1;
}

std::optional<TokenRange> TokenStream::find(SourceRange Range) {
  std::optional<size_t> First = find(Range.getBegin()),
                        Last = find(Range.getEnd());
  if (!First || !Last || *First > *Last)
    return std::nullopt;
  return TokenRange{*First, *Last};
}

static int nesting(const Token &Tok) {
  return Tok.isOneOf(tok::l_paren, tok::l_square, tok::l_brace) -
         Tok.isOneOf(tok::r_paren, tok::r_square, tok::r_brace);
}

std::optional<size_t> TokenStream::matchBracket(size_t I) const {
  int Step = nesting((*this)[I]);
  for (int Depth = 0; Step && I < size(); I += Step)
    if ((Depth += nesting(Tokens[I])) == 0)
      return I;
  return std::nullopt;
}

TokenRange TokenStream::statementAround(size_t I) const {
  auto Separates = [&](size_t At) {
    return (*this)[At].isOneOf(tok::semi, tok::l_brace, tok::r_brace, tok::eof);
  };
  TokenRange Range{I, I};
  while (!Separates(Range.First - 1))
    --Range.First;
  while (!Separates(Range.Last))
    ++Range.Last;
  return Range;
}

static bool addOnce(std::vector<std::string> &Texts, std::string Text) {
  if (llvm::is_contained(Texts, Text))
    return false;
  Texts.push_back(std::move(Text));
  return true;
}

bool TokenStream::insertBefore(size_t I, const Twine &Text) {
  return addOnce(Edits[I].Before, Text.str());
}

bool TokenStream::insertAfter(size_t I, const Twine &Text) {
  return addOnce(Edits[I].After, Text.str());
}

bool TokenStream::remove(TokenRange Range) {
  bool IsNew = false;
  for (size_t I = Range.First; I <= Range.Last; ++I)
    IsNew |= !std::exchange(Edits[I].Removes, true);
  return IsNew;
}

} // namespace cuda2ir
