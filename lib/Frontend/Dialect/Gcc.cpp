#include "Frontend/Dialect/Gcc.h"

#include "clang/Lex/ExternalPreprocessorSource.h"
#include "clang/Lex/HeaderSearch.h"
#include "clang/Lex/HeaderSearchOptions.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace cuda2ir {
namespace {

constexpr std::pair<StringRef, StringRef> FloatSuffixes[] = {
    {"f32", "f"}, {"f64", ""}, {"f32x", ""}, {"f64x", "L"}, {"f128", "q"}};

/// Clang's headers ask for modules, and for GNU's inline assembly.
constexpr std::pair<StringRef, StringRef> FeatureTests[] = {
    {"__has_feature", "0"}, {"__has_extension", "1"}};

class FeatureTestLender : public PPCallbacks {
public:
  explicit FeatureTestLender(Preprocessor &PP)
      : PP(PP),
        OwnFolder(PP.getHeaderSearchInfo().getHeaderSearchOpts().ResourceDir) {}

  void LexedFileChanged(FileID File, LexedFileChangeReason Reason,
                        SrcMgr::CharacteristicKind, FileID Previous,
                        SourceLocation) override {
    const SourceManager &SM = PP.getSourceManager();
    if (Reason == LexedFileChangeReason::ExitFile) {
      for (; !Lent.empty() && Lent.back().first == Previous; Lent.pop_back())
        PP.appendMacroDirective(
            Lent.back().second,
            new (PP.getPreprocessorAllocator())
                UndefMacroDirective(SM.getLocForEndOfFile(Previous)));
      return;
    }
    OptionalFileEntryRef Entry = SM.getFileEntryRefForID(File);
    if (!Entry || !Entry->getName().starts_with(OwnFolder))
      return;
    for (auto [Name, Answer] : FeatureTests)
      if (IdentifierInfo *Macro = lookUp(Name); !PP.isMacroDefined(Macro)) {
        define(Macro, Answer, SM.getLocForStartOfFile(File));
        Lent.emplace_back(File, Macro);
      }
  }

private:
  IdentifierInfo *lookUp(StringRef Name) const {
    IdentifierInfo *Found = PP.getIdentifierInfo(Name);
    if (Found->isOutOfDate())
      PP.getExternalSource()->updateOutOfDateIdentifier(*Found);
    return Found;
  }

  void define(IdentifierInfo *Name, StringRef Answer, SourceLocation Loc) {
    Token Number;
    Number.startToken();
    Number.setKind(tok::numeric_constant);
    PP.CreateString(Answer, Number);
    MacroInfo *Macro = PP.AllocateMacroInfo(Loc);
    Macro->setDefinitionEndLoc(Loc);
    Macro->setIsFunctionLike();
    Macro->setParameterList({PP.getIdentifierInfo("__feature")},
                            PP.getPreprocessorAllocator());
    Macro->setTokens(Number, PP.getPreprocessorAllocator());
    PP.appendDefMacroDirective(Name, Macro);
  }

  Preprocessor &PP;
  std::string OwnFolder;
  /// Each macro, with the header at whose end it goes.
  std::vector<std::pair<FileID, IdentifierInfo *>> Lent;
};

/// Makes Text the next tokens that the parser gets.
void insertTokens(Preprocessor &PP, StringRef Text) {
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
  PP.EnterTokenStream(ArrayRef(Tokens).copy(PP.getPreprocessorAllocator()),
                      /*DisableMacroExpansion=*/false, /*IsReinject=*/true);
}

} // namespace

void StringBufferActivator::onToken(Preprocessor &PP, const Token &Tok) {
  if (Tok.is(tok::identifier)) {
    IsBeforeBody = Tok.getIdentifierInfo()->isStr("_M_use_local_data");
  } else if (IsBeforeBody &&
             !Tok.isOneOf(tok::l_paren, tok::r_paren, tok::kw_noexcept)) {
    IsBeforeBody = false;
    if (Tok.is(tok::l_brace) && PP.getLangOpts().CPlusPlus20 &&
        PP.getSourceManager().isInSystemHeader(Tok.getLocation()))
      insertTokens(PP, "if (__builtin_is_constant_evaluated()) "
                       "_M_local_buf[0] = _CharT();");
  }
}

void respellFloatSuffix(Preprocessor &PP, Token &Tok) {
  if (Tok.isNot(tok::numeric_constant) || Tok.getLength() < strlen("1.f32"))
    return;
  SmallString<64> Buffer;
  StringRef Text = PP.getSpelling(Tok, Buffer);
  // The letters may also be hexadecimal digits, or end a suffix of the user's.
  bool IsFloat = Text.starts_with_insensitive("0x")
                     ? Text.contains_insensitive('p')
                     : Text.find_first_of(".eE") != StringRef::npos;
  if (!IsFloat || Text.contains('_'))
    return;
  for (auto [Gcc, Clang] : FloatSuffixes)
    if (Text.ends_with_insensitive(Gcc)) {
      Tok.clearFlag(Token::NeedsCleaning);
      PP.CreateString((Text.drop_back(Gcc.size()) + Clang).str(), Tok,
                      Tok.getLocation(), Tok.getLocation());
      return;
    }
}

void lendFeatureTests(Preprocessor &PP) {
  PP.addPPCallbacks(std::make_unique<FeatureTestLender>(PP));
}

} // namespace cuda2ir
