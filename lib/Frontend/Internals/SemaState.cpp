#include "Frontend/Internals/Internals.h"

#include "Frontend/Dialect/Dialect.h"

#include "clang/Sema/MultiplexExternalSemaSource.h"
#include "clang/Sema/Sema.h"

using namespace clang;

namespace cuda2ir {
namespace {

class DeferringSource : public MultiplexExternalSemaSource {
public:
  using MultiplexExternalSemaSource::incrementGeneration;
  using MultiplexExternalSemaSource::MultiplexExternalSemaSource;

  bool Active = true;
  ExtKind hasExternalDefinitions(const Decl *D) override {
    return Active && isa<FunctionDecl>(D) ? EK_Always : EK_ReplyHazy;
  }
};

} // namespace

void downgradeError(DiagnosticsEngine &Diags, unsigned ID,
                    diag::Severity Level) {
  // Clang does not let an error become a warning in one step.
  Diags.setSeverity(ID, diag::Severity::Ignored, SourceLocation());
  Diags.setSeverity(ID, Level, SourceLocation());
}

bool &deferDeviceErrors(ASTContext &AST,
                        IntrusiveRefCntPtr<ExternalSemaSource> Layouts) {
  auto *Reader = cast_or_null<ExternalSemaSource>(AST.getExternalSource());
  auto Ours = llvm::makeIntrusiveRefCnt<DeferringSource>(
      std::move(Layouts),
      Reader ? Reader : llvm::makeIntrusiveRefCnt<ExternalSemaSource>());
  AST.setExternalSource(Ours);
  // While its source is at generation 0, a precompiled declaration never looks
  // for its redeclarations and its definition in later layers.
  Ours->incrementGeneration(AST);
  return Ours->Active;
}

void keepDestructorOnHost(TagDecl &Tag) {
  auto *Class = dyn_cast<CXXRecordDecl>(&Tag);
  if (!Class || Class->isDependentContext() || !Class->isPolymorphic() ||
      !Class->getTemplateInstantiationPattern() ||
      !Class->hasUserDeclaredDestructor())
    return;
  if (CXXDestructorDecl *Destructor = Class->getDestructor();
      Destructor && Destructor->isVirtual() && !runsOnDevice(*Destructor))
    Destructor->dropAttr<CUDADeviceAttr>();
}

void skipDeferredErrorSearch(Sema &S) {
  S.DeclsToCheckForDeferredDiags.clear();
}

void suppressImplicitNewAndDelete(Sema &S) { S.GlobalNewDeleteDeclared = true; }

void delayTemplateParsing(Sema &S, const Token &Tok,
                          llvm::function_ref<bool()> IsChosen) {
  auto &Language = const_cast<LangOptions &>(S.getLangOpts());
  if (Tok.isOneOf(tok::semi, tok::r_brace))
    Language.DelayedTemplateParsing = false;
  else if (Tok.isOneOf(tok::identifier, tok::kw_operator, tok::tilde) &&
           IsChosen())
    Language.DelayedTemplateParsing = true;
}

const FunctionDecl *functionBeingDiagnosed(Sema &S, SourceLocation Loc) {
  const FunctionDecl *F = S.getCurFunctionDecl(/*AllowLambda=*/true);
  if (!F && S.inTemplateInstantiation())
    F = dyn_cast_or_null<FunctionDecl>(S.CodeSynthesisContexts.back().Entity);
  if (!F && S.getCurLexicalContext() && Loc.isValid()) {
    const SourceManager &SM = S.getSourceManager();
    for (const Decl *D : S.getCurLexicalContext()->noload_decls())
      if (const FunctionDecl *Left = D->getAsFunction();
          Left && SM.getExpansionRange(Left->getSourceRange())
                      .getAsRange()
                      .fullyContains(SM.getExpansionLoc(Loc)))
        F = Left;
  }
  return F;
}

} // namespace cuda2ir
