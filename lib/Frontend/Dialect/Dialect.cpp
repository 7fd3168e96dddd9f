#include "Frontend/Dialect/Dialect.h"

#include "Frontend/Dialect/ExtendedLambdas.h"
#include "Frontend/Dialect/Gcc.h"
#include "Frontend/Dialect/LambdaNumbers.h"
#include "Frontend/Dialect/Repairs.h"

#include "clang/AST/ASTMutationListener.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Sema/Sema.h"
#include "clang/Sema/SemaConsumer.h"

using namespace clang;

namespace cuda2ir {
namespace {

/// Built-ins that headers declare again, which Sema would take for overloads.
/// LowerBuiltins.cpp lowers the device's.
constexpr StringRef RedeclaredBuiltins[] = {"__syncthreads",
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
                                            "__cpuidex"};

class DialectConsumer : public SemaConsumer, public ASTMutationListener {
public:
  DialectConsumer(CompilerInstance &CI, Repairs &Fixes) : CI(CI), Fixes(Fixes) {
    registerMarks();
    allowPragmaMacros(CI.getPreprocessor());
    lendFeatureTests(CI.getPreprocessor());
    allowNvccExtensions(CI.getDiagnostics());
  }

  void InitializeSema(Sema &S) override {
    Deferring = &deferDeviceErrors(S.Context);
    // Sema's implicit ones come in a host and a device version, which those
    // of <new> could not redeclare. The prelude includes <new>.
    S.GlobalNewDeleteDeclared = true;
    for (StringRef Name : RedeclaredBuiltins)
      if (IdentifierInfo *Known = S.PP.getIdentifierInfo(Name);
          Known->getBuiltinID())
        Known->clearBuiltinID();
    findOperatorsLate(S);
    S.PP.setTokenWatcher(
        [this, &S](const Token &Tok) { onToken(S, const_cast<Token &>(Tok)); });
  }

  /// Reachability.cpp reports deferred errors, so Sema need not look for them.
  bool HandleTopLevelDecl(DeclGroupRef) override {
    CI.getSema().DeclsToCheckForDeferredDiags.clear();
    return true;
  }
  void HandleInterestingDecl(DeclGroupRef) override {}

  void HandleTagDeclDefinition(TagDecl *Tag) override {
    keepDestructorOnHost(*Tag);
    answerLambdaTrait(*Tag);
    expectConstantMembers(*Tag);
    rejectWideShifts(*Tag);
    Fixes.onTagDefinition(*Tag);
  }

  ASTMutationListener *GetASTMutationListener() override { return this; }
  void CompletedTagDefinition(const TagDecl *Tag) override {
    settleLambdaEmptiness(*Tag);
    renumberLambda(*Tag);
  }
  void DeclarationMarkedUsed(const Decl *D) override {
    if (isa<VarDecl>(D) && hasMark(*D, Mark::Shared))
      UsedShared.push_back(const_cast<VarDecl *>(cast<VarDecl>(D)));
  }

  void HandleTranslationUnit(ASTContext &) override {
    Fixes.onEndOfFile(CI.getSema());
    *Deferring = false;
    CI.getLangOpts().GPUAllowDeviceInit = false;
    for (VarDecl *Var : UsedShared)
      settleShared(*Var);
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
    Fixes.Tokens.takeOver(S.PP, Tok);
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
