#include "Frontend/Dialect/Repairs.h"

#include "Frontend/Dialect/Dialect.h"
#include "Frontend/Internals/Internals.h"

#include "clang/AST/ExprCXX.h"
#include "clang/Basic/DiagnosticAST.h"
#include "clang/Sema/Sema.h"

#include "Support/Assert.h"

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

bool tryRepairs(ArrayRef<Repair> Table, const RepairSite &Error) {
  return llvm::any_of(Table, [&](const Repair &Each) {
    return (!Each.Errors.size() || Error.is(Each.Errors)) && Each.Apply(Error);
  });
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
  assert(Current && "a repair needs an error or a warning to belong to");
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
  ToleratedError |= isLeniency(S.Diags, Info.getID()) &&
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
    SilentMismatch = Info.getLocation();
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
  // Delay templates only when no edit is left, since an edit may cure them.
  if (!Progress)
    for (const auto &[Name, Error] : DelayCandidates) {
      Delayed.insert(Name);
      Repaired.push_back(Error);
    }
  DelayCandidates.clear();
  SilentMismatch = {};
  Current.reset();
  Progress = false;
  return IsNew;
}

void Repairs::onToken(Sema &S, const Token &Tok) {
  if (!Delayed.empty())
    delayTemplateParsing(S, Tok, [&] {
      std::optional<size_t> At = Tokens.find(Tok.getLocation());
      return At && Delayed.count(*At);
    });
  if (Aliases.isIgnoredAlignment(Tok)) {
    SilentMismatch = Tok.getLocation();
    if (std::optional<size_t> At = Tokens.find(SilentMismatch))
      Progress |= moveAliasAlignment(Tokens, *At);
  }
}

void Repairs::onTagDefinition(TagDecl &Tag) {
  auto *Enum = dyn_cast<EnumDecl>(&Tag);
  if (WidenEnums && Enum && !Enum->isFixed() && !Enum->isDependentType())
    widenEnum(*Enum);
}

static void rejectLaterNames(const Stmt *Node, const FunctionDecl &Template) {
  if (!Node)
    return;
  const ASTContext &AST = Template.getASTContext();
  auto IsLater = [&](const NamedDecl *D) {
    const Decl *First = D->getCanonicalDecl();
    return D->getIdentifier() && !First->isImplicit() &&
           !First->isFromASTFile() &&
           First->getDeclContext()->getRedeclContext()->isFileContext() &&
           AST.getSourceManager().isBeforeInTranslationUnit(
               Template.getEndLoc(), First->getLocation());
  };
  const NamedDecl *Later = nullptr;
  if (const auto *Reference = dyn_cast<DeclRefExpr>(Node)) {
    if (IsLater(Reference->getDecl()))
      Later = Reference->getDecl();
  } else if (const auto *Overloads = dyn_cast<UnresolvedLookupExpr>(Node)) {
    // If all are later, nvcc has one of them by its arguments, or none.
    if (auto Found = llvm::find_if(Overloads->decls(), IsLater);
        Found != Overloads->decls_end() &&
        !llvm::all_of(Overloads->decls(), IsLater))
      Later = *Found;
  }
  if (Later)
    reportCustom(AST.getDiagnostics(), Node->getBeginLoc(),
                 "%0 is declared after this template, which cannot be "
                 "parsed where it stands; declare it earlier")
        << Later;
  for (const Stmt *Child : Node->children())
    rejectLaterNames(Child, Template);
}

/// A template whose body was parsed at its first instantiation has seen later
/// declarations, which nvcc would not let it use.
static void rejectLaterDeclarations(const FunctionDecl &Template) {
  if (Template.isLateTemplateParsed())
    return;
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Template))
    for (const CXXCtorInitializer *Initializer : Constructor->inits())
      rejectLaterNames(Initializer->getInit(), Template);
  rejectLaterNames(Template.getBody(), Template);
}

void Repairs::onEndOfFile(Sema &S) {
  DiagnosticsEngine &Diags = S.Diags;
  if (SilentMismatch.isValid())
    reportCustom(Diags, SilentMismatch, "this cannot be given nvcc's meaning");
  if (ToleratedError && !Diags.hasErrorOccurred())
    rejectDroppedDeclarations(*S.Context.getTranslationUnitDecl());
  if (!Delayed.empty())
    for (const FunctionDecl *F :
         llvm::make_first_range(S.LateParsedTemplateMap))
      rejectLaterDeclarations(*F);
}

} // namespace cuda2ir
