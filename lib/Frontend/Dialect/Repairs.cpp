// What nvcc accepts and Clang cannot recover from is repaired in memory, at the
// place of Clang's error, and the file is parsed again. A repair only ever
// follows an error, so it cannot change the meaning of code that Clang takes,
// and a wrong guess leads to another error.

#include "Frontend/Dialect/Dialect.h"

#include "clang/AST/ASTLambda.h"
#include "clang/Basic/DiagnosticAST.h"
#include "clang/Basic/DiagnosticParse.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Sema/Sema.h"

using namespace clang;

namespace cuda2ir {
namespace {

struct Site {
  const SourceManager &SM;
  const LangOptions &Language;
  const clang::Diagnostic &Info;
  SourceEdits &Edits;
  SourceLocation Loc; ///< Where the offending token is spelled.

  StringRef text() const { return SM.getBufferData(SM.getFileID(Loc)); }
  size_t offset() const { return SM.getFileOffset(Loc); }
  SourceLocation at(size_t Offset) const {
    return SM.getComposedLoc(SM.getFileID(Loc), Offset);
  }
  size_t lineStart() const { return text().rfind('\n', offset()) + 1; }
  StringRef line() const {
    return text().slice(lineStart(), text().find('\n', offset()));
  }
  bool is(std::initializer_list<unsigned> IDs) const {
    return llvm::is_contained(IDs, Info.getID());
  }
};

/// `f<T::Type>()` -> `f<typename T::Type>()`
bool addTypename(const Site &At) {
  return At.is({diag::err_typename_missing, diag::err_typename_missing_template,
                diag::err_template_arg_must_be_type_suggest}) &&
         At.Edits.insert(At.SM, At.Loc, "typename ");
}

/// Whether Text begins with `name<...>(` or `name<...>::`.
bool beginsWithTemplateId(StringRef Text) {
  StringRef Name =
      Text.take_while([](char C) { return isAsciiIdentifierContinue(C); });
  Text = Text.drop_front(Name.size()).ltrim();
  if (Name.empty() || !Text.starts_with("<") || Text.starts_with("<<"))
    return false;
  int Depth = 0;
  for (; !Text.empty() && Text[0] != ';'; Text = Text.drop_front())
    if ((Depth += (Text[0] == '<') - (Text[0] == '>')) == 0)
      break;
  Text = Text.substr(1).ltrim();
  return Depth == 0 && (Text.starts_with("(") || Text.starts_with("::"));
}

/// `tile.get<2>(x)` -> `tile.template get<2>(x)`. Clang reads the former as
/// comparisons, and what it then says varies.
bool addTemplateKeyword(const Site &At) {
  if (!At.is({diag::err_missing_dependent_template_keyword,
              diag::err_template_kw_missing, diag::err_bound_member_function,
              diag::warn_consecutive_comparison, diag::err_expected_expression,
              diag::err_ovl_unresolvable, diag::err_ref_non_value,
              diag::err_unexpected_typedef,
              diag::err_expected_lparen_after_type,
              diag::err_typecheck_invalid_operands}))
    return false;
  bool Added = false;
  StringRef Line = At.line();
  for (size_t I = 1; I < Line.size(); ++I) {
    StringRef Before = Line.take_front(I);
    if ((Before.ends_with(".") || Before.ends_with("->") ||
         Before.ends_with("::")) &&
        beginsWithTemplateId(At.text().substr(At.lineStart() + I)))
      Added |= At.Edits.insert(At.SM, At.at(At.lineStart() + I), "template ");
  }
  return Added;
}

/// `T Acc<T>::add<U>(U) {` -> `T Acc<T>::add(U) {`
bool dropOwnTemplateArguments(const Site &At) {
  if (!At.is({diag::err_function_template_partial_spec}) ||
      At.Info.getNumRanges() != 1)
    return false;
  SourceLocation Open = At.SM.getSpellingLoc(At.Info.getRange(0).getBegin());
  SourceLocation Close = At.SM.getSpellingLoc(At.Info.getRange(0).getEnd());
  if (!At.SM.isWrittenInSameFile(Open, Close))
    return false;
  StringRef Arguments = At.text().slice(At.SM.getFileOffset(Open) + 1,
                                        At.SM.getFileOffset(Close));
  // Anything but a list of names would be a real partial specialisation.
  return Arguments.find_first_of("*&<[(") == StringRef::npos &&
         At.Edits.blank(At.SM, Open, Arguments.size() + 2);
}

/// `(unsigned)p` -> `(unsigned)(size_t)(p)`
bool widenPointerCast(const Site &At) {
  if (!At.is({diag::err_bad_reinterpret_cast_small_int}))
    return false;
  // In a macro, the operand is taken as the macro's own text spells it.
  auto Spelled = [&](SourceLocation Loc, bool IsEnd) {
    while (Loc.isMacroID() &&
           At.SM.getFileID(Loc) != At.SM.getFileID(At.Info.getLocation())) {
      CharSourceRange Use = At.SM.getImmediateExpansionRange(Loc);
      Loc = IsEnd ? Use.getEnd() : Use.getBegin();
    }
    return At.SM.getSpellingLoc(Loc);
  };
  CharSourceRange Operand = At.Info.getRanges().back();
  SourceLocation Begin = Spelled(Operand.getBegin(), false);
  SourceLocation End = Lexer::getLocForEndOfToken(
      Spelled(Operand.getEnd(), true), 0, At.SM, At.Language);
  return At.SM.isWrittenInSameFile(Begin, At.Loc) && At.Loc < Begin &&
         At.SM.isWrittenInSameFile(Begin, End) &&
         At.Edits.insert(At.SM, Begin, "(__SIZE_TYPE__)(") &&
         At.Edits.insert(At.SM, End, ")");
}

/// nvcc ignores a `#pragma unroll` whose count is not positive, or that ends a
/// block.
bool dropBadUnroll(const Site &Error) {
  Site At = Error;
  if (At.is({diag::err_expected_statement}))
    At.Loc = At.at(At.text().take_front(At.offset()).rtrim().size() - 1);
  else if (!At.is({diag::err_requires_positive_value}))
    return false;
  StringRef Line = At.line(), Rest = Line.ltrim();
  return Rest.consume_front("#") &&
         (Rest = Rest.ltrim()).consume_front("pragma") &&
         Rest.ltrim().starts_with("unroll") &&
         At.Edits.blank(At.SM, At.at(At.lineStart()), Line.size());
}

/// `asm("..." :: "r"(a) "l"(b))` -> `asm("..." :: "r"(a), "l"(b))`
bool separateAsmOperands(const Site &At) {
  StringRef Rest = At.text().substr(At.offset());
  if (!At.is({diag::err_expected}) || !Rest.consume_front("\"") ||
      !At.text().take_front(At.offset()).rtrim(" \t\r\n\\").ends_with(")"))
    return false;
  auto [Constraint, Operand] = Rest.split('"');
  return Constraint.ltrim("=+").size() == 1 &&
         Operand.ltrim().starts_with("(") &&
         At.Edits.insert(At.SM, At.Loc, ", ");
}

/// `k<<<{1, 2}, n>>>()` -> `k<<<dim3{1, 2}, n>>>()`
bool nameLaunchShape(const Site &At) {
  auto [Statement, Launch] = At.text().take_front(At.offset()).rsplit("<<<");
  return At.is({diag::err_expected_expression}) &&
         Statement.size() < At.offset() &&
         At.text().substr(At.offset()).starts_with("{") &&
         !Launch.contains(">>>") && At.Edits.insert(At.SM, At.Loc, " dim3");
}

/// `int v[n] = {0};` -> `int v[n];`. GCC takes it, and only host code can have
/// an array of variable length.
bool dropVariableArrayInitializer(const Site &At) {
  if (!At.is({diag::err_variable_object_no_init}))
    return false;
  size_t Start = At.text().find_first_of("={", At.offset());
  size_t End = At.text().find('}', Start);
  return End != StringRef::npos &&
         At.text().slice(Start, End).count('{') == 1 &&
         !At.text().slice(At.offset(), End).contains(';') &&
         At.Edits.blank(At.SM, At.at(Start), End - Start + 1);
}

/// `template void k<int>(int *);` -> `template __global__ void k<int>(int *);`
bool addGlobal(const Site &At) {
  size_t Keyword = At.text().take_front(At.offset()).rfind("template");
  if (Keyword == StringRef::npos)
    return false;
  StringRef Rest = At.text().substr(Keyword + strlen("template")).ltrim();
  if (Rest.starts_with("<"))
    Rest = Rest.split('>').second;
  return At.Edits.insert(At.SM, At.at(At.text().size() - Rest.size()),
                         " __global__ ");
}

/// The outermost function template that Sema is reading for the first time.
const FunctionDecl *templateBeingParsed(Sema &S) {
  const FunctionDecl *Outermost = nullptr;
  for (const DeclContext *Scope = S.CurContext; Scope;
       Scope = Scope->getLexicalParent())
    if (const auto *F = dyn_cast<FunctionDecl>(Scope))
      Outermost = F;
  return Outermost && Outermost->isDependentContext() &&
                 !S.inTemplateInstantiation()
             ? Outermost
             : nullptr;
}

} // namespace

void Repairs::consider(Sema &S, DiagnosticsEngine::Level Level,
                       const clang::Diagnostic &Info,
                       const Diagnostic &Message) {
  const SourceManager &SM = S.getSourceManager();
  if (Level >= DiagnosticsEngine::Error) {
    LastError = Message;
    LastErrorLoc = SM.getSpellingLoc(Info.getLocation());
  }
  if (LastErrorLoc.isInvalid() || SM.getFilename(LastErrorLoc).empty())
    return;
  Site At{SM, S.getLangOpts(), Info, Edits, LastErrorLoc};

  bool Done = false;
  if (At.is({diag::note_constexpr_unscoped_enum_out_of_range})) {
    Done = !std::exchange(WidenEnums, true);
  } else if (At.is({diag::note_cuda_ovl_candidate_target_mismatch})) {
    Done = addGlobal(At);
  } else if (auto Warning = replaceRemovedApi(Info, At.Loc, Edits)) {
    Done = true;
    LastError.Message = *Warning;
    LastError.Rule = RemovedApiRule;
  } else if (Level == DiagnosticsEngine::Error) {
    for (auto *Repair :
         {dropBadUnroll, nameLaunchShape, addTypename, addTemplateKeyword,
          dropOwnTemplateArguments, widenPointerCast,
          dropVariableArrayInitializer, separateAsmOperands})
      if ((Done = Repair(At)))
        break;
    // nvcc checks a template's meaning only when it is instantiated.
    if (const FunctionDecl *F = templateBeingParsed(S);
        F && Info.getID() >= diag::DIAG_START_SEMA)
      DelayCandidates.try_emplace(
          Edits.placeOf(SM, SM.getSpellingLoc(F->getLocation())), Message);
  }
  Progress |= Done;
  if (Done && llvm::none_of(Repaired, [&](const Diagnostic &Earlier) {
        return Earlier.Position == LastError.Position;
      }))
    Repaired.push_back(LastError);
}

bool Repairs::advance() {
  // An error may only follow from one that an edit has now repaired.
  if (!Progress)
    for (const auto &[Where, Error] : DelayCandidates)
      if (Delayed.insert(Where).second) {
        Repaired.push_back(Error);
        Progress = true;
      }
  DelayCandidates.clear();
  LastErrorLoc = {};
  return std::exchange(Progress, false);
}

/// Delays the parsing of just the chosen templates, by having the language
/// option set from such a function's name to the start of its body.
void Repairs::onToken(Sema &S, const Token &Tok) {
  if (Delayed.empty() || Tok.isAnnotation() || Tok.getLocation().isInvalid())
    return;
  auto &Language = const_cast<LangOptions &>(S.getLangOpts());
  const SourceManager &SM = S.getSourceManager();
  if (Tok.isOneOf(tok::semi, tok::r_brace))
    Language.DelayedTemplateParsing = false;
  else if (Tok.isOneOf(tok::identifier, tok::kw_operator, tok::tilde) &&
           Delayed.count(
               Edits.placeOf(SM, SM.getSpellingLoc(Tok.getLocation()))))
    Language.DelayedTemplateParsing = true;
}

/// Lets a constant of an enumeration hold any value of the underlying type.
void Repairs::onTagDefinition(TagDecl &Tag) {
  auto *Enum = dyn_cast<EnumDecl>(&Tag);
  if (!WidenEnums || !Enum || Enum->isFixed() || Enum->isDependentType())
    return;
  unsigned Width = Tag.getASTContext().getIntWidth(Enum->getIntegerType());
  Enum->completeDefinition(Enum->getIntegerType(), Enum->getPromotionType(),
                           Width - 1, Width);
}

} // namespace cuda2ir
