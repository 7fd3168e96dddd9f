#include "Frontend/Dialect/Repairs.h"

#include "Frontend/Dialect/Dialect.h"

#include "clang/AST/ASTLambda.h"
#include "clang/Basic/DiagnosticAST.h"
#include "clang/Sema/Sema.h"

using namespace clang;

namespace cuda2ir {

std::optional<TokenRange> RepairSite::range(unsigned Index) const {
  if (Index >= Info.getNumRanges())
    return std::nullopt;
  return Tokens.find(Info.getRange(Index).getAsRange());
}

const NamedDecl *RepairSite::declaration(unsigned Index) const {
  if (Index >= Info.getNumArgs())
    return nullptr;
  switch (Info.getArgKind(Index)) {
  case DiagnosticsEngine::ak_nameddecl:
    return reinterpret_cast<const NamedDecl *>(Info.getRawArg(Index));
  case DiagnosticsEngine::ak_declcontext:
    return dyn_cast<NamedDecl>(
        reinterpret_cast<const DeclContext *>(Info.getRawArg(Index)));
  default:
    return nullptr;
  }
}

QualType RepairSite::type(unsigned Index) const {
  if (Index >= Info.getNumArgs() ||
      Info.getArgKind(Index) != DiagnosticsEngine::ak_qualtype)
    return {};
  return QualType::getFromOpaquePtr(
      reinterpret_cast<void *>(Info.getRawArg(Index)));
}

bool RepairSite::isInHostFunction() const {
  const FunctionDecl *Innermost = S.getCurFunctionDecl(/*AllowLambda=*/true);
  const FunctionDecl *Named = S.getCurFunctionDecl();
  return Named && !runsOnDevice(*Named) && !declaredSpace(*Innermost).Device;
}

/// `template void k<int>(int *);` -> `template __global__ void k<int>(int *);`
static bool addGlobal(TokenStream &Tokens, size_t Name) {
  TokenRange Declaration = Tokens.statementAround(Name);
  size_t I = Declaration.First;
  while (I < Name && Tokens[I].isNot(tok::kw_template))
    ++I;
  if (I == Name)
    return false;
  return Tokens.insertAfter(Tokens[I + 1].is(tok::less) ? I + 2 : I,
                            "__attribute__((global))");
}

/// The outermost function template that Sema is reading for the first time.
static const FunctionDecl *templateBeingParsed(Sema &S) {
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

bool Repairs::repair(const RepairSite &Site, DiagnosticsEngine::Level Level) {
  if (Level == DiagnosticsEngine::Note) {
    if (Site.is({diag::note_cuda_ovl_candidate_target_mismatch}))
      return Current->At && addGlobal(Tokens, *Current->At);
    if (Site.is({diag::note_ovl_candidate_explicit_arg_mismatch_named,
                 diag::note_ovl_candidate_explicit_arg_mismatch_unnamed}))
      return Current->At && repairTemplateArguments(Tokens, *Current->At);
    if (Site.is({diag::note_constexpr_unscoped_enum_out_of_range}))
      return !std::exchange(WidenEnums, true);
    return repairConstant(Site,
                          Current->IsError ? Current->Range : std::nullopt);
  }
  if (!Current->IsError || !Current->At)
    return false;
  if (std::optional<std::string> Warning = replaceRemovedApi(Site)) {
    Current->Message.Message = *Warning;
    Current->Message.Rule = RemovedApiRule;
    return true;
  }
  return repairConstant(Site) || repairSyntax(Site) || repairExpression(Site);
}

void Repairs::consider(Sema &S, DiagnosticsEngine::Level Level,
                       const clang::Diagnostic &Info,
                       const Diagnostic &Message) {
  bool IsError = Level == DiagnosticsEngine::Error;
  if (Level != DiagnosticsEngine::Note) {
    Current.reset();
    if (IsError || explainsFolding(Info.getID()))
      Current = {Message, IsError, std::nullopt, std::nullopt};
  }
  ToleratedError |= isLeniency(S.getDiagnostics(), Info.getID()) &&
                    Info.getID() < diag::DIAG_UPPER_LIMIT;
  if (!Current)
    return;

  std::optional<size_t> At = Tokens.find(Info.getLocation());
  RepairSite Site{S, Info, Tokens, At.value_or(Tokens.size())};
  if (Level != DiagnosticsEngine::Note) {
    Current->At = At;
    Current->Range = Site.range(0);
  }
  if (!Current->IsError && Site.is({diag::note_constexpr_large_shift}))
    Misread = Info.getLocation();
  if (Tokens.size() && repair(Site, Level)) {
    Progress = true;
    if (llvm::none_of(Repaired, [&](const Diagnostic &Earlier) {
          return Earlier.Position == Current->Message.Position;
        }))
      Repaired.push_back(Current->Message);
  } else if (const FunctionDecl *F =
                 IsError ? templateBeingParsed(S) : nullptr) {
    // nvcc parses a function template only when it is instantiated.
    if (auto Name = Tokens.find(F->getLocation());
        Name && !Delayed.count(*Name))
      DelayCandidates.try_emplace(*Name, Message);
  }
}

bool Repairs::advance() {
  bool IsNew = hasNewRepair();
  // An error may only follow from one that an edit has now repaired.
  if (!Progress)
    for (const auto &[Name, Error] : DelayCandidates) {
      Delayed.insert(Name);
      Repaired.push_back(Error);
    }
  DelayCandidates.clear();
  Misread = {};
  Current.reset();
  Progress = false;
  return IsNew;
}

void Repairs::onToken(Sema &S, const Token &Tok) {
  if (!Delayed.empty())
    delayParsing(S, Tok);
  if (Aliases.isIgnoredAlignment(Tok)) {
    Misread = Tok.getLocation();
    if (std::optional<size_t> At = Tokens.find(Misread))
      Progress |= moveAliasAlignment(Tokens, *At);
  }
}

/// Delays the parsing of just the chosen templates, by having the language
/// option set from such a function's name to the end of its first statement.
void Repairs::delayParsing(Sema &S, const Token &Tok) {
  auto &Language = const_cast<LangOptions &>(S.getLangOpts());
  if (Tok.isOneOf(tok::semi, tok::r_brace))
    Language.DelayedTemplateParsing = false;
  else if (Tok.isOneOf(tok::identifier, tok::kw_operator, tok::tilde))
    if (auto At = Tokens.find(Tok.getLocation()); At && Delayed.count(*At))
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

void Repairs::onEndOfFile(Sema &S) {
  DiagnosticsEngine &Diags = S.getDiagnostics();
  if (Misread.isValid())
    Diags.Report(Misread,
                 Diags.getCustomDiagID(DiagnosticsEngine::Error,
                                       "this cannot be given nvcc's meaning"));
  if (ToleratedError && !Diags.hasErrorOccurred())
    rejectDroppedDeclarations(*S.Context.getTranslationUnitDecl());
  if (!Delayed.empty())
    for (const FunctionDecl *F :
         llvm::make_first_range(S.LateParsedTemplateMap))
      rejectLaterDeclarations(*F);
}

} // namespace cuda2ir
