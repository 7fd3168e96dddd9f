#include "Frontend/Dialect/Dialect.h"

#include "Frontend/Dialect/Repairs.h"
#include "Frontend/Internals/Internals.h"

#include "clang/AST/ASTMutationListener.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Sema/Sema.h"
#include "clang/Sema/SemaConsumer.h"

using namespace clang;

namespace cuda2ir {
namespace {

/// Built-ins that the toolkit's and the x86 headers declare again, which Sema
/// would take for overloads. lib/Passes lowers calls of the toolkit's.
constexpr StringRef RedeclaredBuiltins[] = {
    "__syncthreads",
    "__nvvm_fns",
    "__nvvm_barrier_sync",
    "__nvvm_barrier_sync_cnt",
    "__nvvm_bar_warp_sync",
    "__nvvm_vote_all_sync",
    "__nvvm_vote_any_sync",
    "__nvvm_vote_uni_sync",
    "__nvvm_vote_ballot_sync",
    "_mm_clflush",
    "_mm_getcsr",
    "_mm_setcsr",
    "_mm_lfence",
    "_mm_mfence",
    "_mm_sfence",
    "_mm_pause",
    "_mm_prefetch",
    "_m_prefetch",
    "_m_prefetchw",
    "__cpuidex",
};

class DialectConsumer : public SemaConsumer, public ASTMutationListener {
public:
  DialectConsumer(CompilerInstance &CI, Repairs &Fixes) : CI(CI), Fixes(Fixes) {
    registerSpecifiers();
    allowPragmaMacros(CI.getPreprocessor());
    scopeFeatureTests(CI.getPreprocessor());
    allowNvccExtensions(CI.getDiagnostics());
  }

  void InitializeSema(Sema &S) override {
    Deferring = &deferDeviceErrors(S.Context, createLambdaLayouts());
    suppressImplicitNewAndDelete(S);
    for (StringRef Name : RedeclaredBuiltins)
      forgetBuiltin(S.PP, Name);
    findOperatorsLate(S);
    watchTokens(S.PP, [this, &S](Token &Tok) { onToken(S, Tok); });
  }

  /// Reachability.cpp reports deferred errors, so Sema need not look for them.
  bool HandleTopLevelDecl(DeclGroupRef) override {
    skipDeferredErrorSearch(CI.getSema());
    return true;
  }
  void HandleInterestingDecl(DeclGroupRef) override {}

  void HandleTagDeclDefinition(TagDecl *Tag) override {
    keepDestructorOnHost(*Tag);
    fillLambdaTrait(*Tag);
    expectConstantMembers(*Tag);
    rejectWideShifts(*Tag);
    Fixes.onTagDefinition(*Tag);
  }

  ASTMutationListener *GetASTMutationListener() override { return this; }
  void CompletedTagDefinition(const TagDecl *Tag) override {
    fixLambdaEmptiness(*Tag);
    renumberLambda(*Tag);
  }
  void DeclarationMarkedUsed(const Decl *D) override {
    if (isa<VarDecl>(D) && hasSpecifier(*D, Specifier::Shared))
      UsedShared.push_back(const_cast<VarDecl *>(cast<VarDecl>(D)));
  }

  void HandleTranslationUnit(ASTContext &) override {
    Fixes.onEndOfFile(CI.getSema());
    *Deferring = false;
    CI.getLangOpts().GPUAllowDeviceInit = false;
    for (VarDecl *Var : UsedShared)
      addSharedAttribute(*Var);
  }

private:
  void onToken(Sema &S, Token &Tok) {
    if (Stage == Parsing)
      return Fixes.onToken(S, Tok);
    respellFloatSuffix(S.PP, Tok);
    Strings.onToken(S.PP, Tok);
    Asm.onToken(S.PP, Tok);
    if (Stage == Preprocessing)
      return;
    Stage = Preprocessing;
    Fixes.Tokens.capture(S.PP, Tok);
    // nvcc ignores `#pragma clang optimize`, whose last setting would by now
    // hold for the whole file.
    S.ActOnPragmaOptimize(/*On=*/true, {});
    Stage = Parsing;
    Fixes.onToken(S, Tok);
  }

  enum { Starting, Preprocessing, Parsing } Stage = Starting;
  CompilerInstance &CI;
  Repairs &Fixes;
  InlinePtxRewriter Asm;
  StringBufferActivator Strings;
  std::vector<VarDecl *> UsedShared;
  bool *Deferring = nullptr;
};

} // namespace

std::unique_ptr<ASTConsumer> createDialectConsumer(CompilerInstance &CI,
                                                   Repairs &Fixes) {
  return std::make_unique<DialectConsumer>(CI, Fixes);
}

} // namespace cuda2ir
