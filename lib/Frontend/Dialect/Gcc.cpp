// Code sees the host compiler's macros, so it may take us for GCC. These rules
// close the gaps that this opens between the code and Clang.

#include "Frontend/Dialect/Dialect.h"
#include "Frontend/Dialect/TokenStream.h"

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

class ScopedFeatureTests : public PPCallbacks {
public:
  explicit ScopedFeatureTests(Preprocessor &PP)
      : PP(PP),
        OwnFolder(PP.getHeaderSearchInfo().getHeaderSearchOpts().ResourceDir) {}

  void LexedFileChanged(FileID File, LexedFileChangeReason Reason,
                        SrcMgr::CharacteristicKind, FileID Previous,
                        SourceLocation) override {
    const SourceManager &SM = PP.getSourceManager();
    if (Reason == LexedFileChangeReason::ExitFile) {
      for (; !Defined.empty() && Defined.back().first == Previous;
           Defined.pop_back())
        PP.appendMacroDirective(
            Defined.back().second,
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
        Defined.emplace_back(File, Macro);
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
  std::vector<std::pair<FileID, IdentifierInfo *>> Defined;
};

} // namespace

void StringBufferActivator::onToken(Preprocessor &PP, const Token &Tok) {
  if (Tok.is(tok::identifier)) {
    IsBeforeBody = Tok.getIdentifierInfo()->isStr("_M_use_local_data");
  } else if (IsBeforeBody &&
             !Tok.isOneOf(tok::l_paren, tok::r_paren, tok::kw_noexcept)) {
    IsBeforeBody = false;
    if (Tok.is(tok::l_brace) && PP.getLangOpts().CPlusPlus20 &&
        PP.getSourceManager().isInSystemHeader(Tok.getLocation()))
      PP.EnterTokenStream(
          ArrayRef<Token>(lexText(PP, "if (__builtin_is_constant_evaluated()) "
                                      "_M_local_buf[0] = _CharT();"))
              .copy(PP.getPreprocessorAllocator()),
          /*DisableMacroExpansion=*/false, /*IsReinject=*/true);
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
    if (Text.ends_with_insensitive(Gcc))
      return respell(PP, Tok, (Text.drop_back(Gcc.size()) + Clang).str());
}

void scopeFeatureTests(Preprocessor &PP) {
  PP.addPPCallbacks(std::make_unique<ScopedFeatureTests>(PP));
}

} // namespace cuda2ir
