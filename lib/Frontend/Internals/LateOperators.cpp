// nvcc looks up a dependent operator when the template is instantiated, so it
// finds one that argument-dependent lookup does not:
//
//   namespace geo {
//   template <class T> T twice(T V) { return V + V; }
//   float2 operator+(float2, float2);
//   }
//
// Other names are bound where the template is written, as in ISO C++.

#include "Frontend/Internals/Internals.h"

#include "clang/AST/ExprCXX.h"
#include "clang/Sema/Sema.h"
#include "clang/Sema/TemplateInstCallback.h"

using namespace clang;

namespace cuda2ir {
namespace {

/// Before a template's first instantiation, adds the operators that have been
/// declared since to the candidates that its expressions remember.
class LateOperators : public TemplateInstantiationCallback {
public:
  explicit LateOperators(Sema &S) : S(S) {}

private:
  void initialize(const Sema &) override {}
  void finalize(const Sema &) override {}
  void atTemplateEnd(const Sema &,
                     const Sema::CodeSynthesisContext &) override {}

  void atTemplateBegin(const Sema &,
                       const Sema::CodeSynthesisContext &What) override {
    if (What.Kind != Sema::CodeSynthesisContext::TemplateInstantiation)
      return;
    const auto *F = dyn_cast_or_null<FunctionDecl>(What.Entity);
    const FunctionDecl *Pattern =
        F ? F->getTemplateInstantiationPattern() : nullptr;
    if (!Pattern || !Done.insert(Pattern).second ||
        S.getSourceManager().isInSystemHeader(Pattern->getLocation()))
      return;
    if (Stmt *Body = Pattern->getBody())
      update(*Body, *Pattern);
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Pattern))
      for (const CXXCtorInitializer *Initializer : Constructor->inits())
        if (Initializer->isWritten())
          update(*Initializer->getInit(), *Pattern);
  }

  void update(Stmt &Parent, const FunctionDecl &Pattern) {
    for (Stmt *&Child : Parent.children()) {
      if (!Child)
        continue;
      auto *E = dyn_cast<Expr>(Child);
      update(*Child, Pattern);
      if (E && E->isTypeDependent())
        if (Expr *Updated = withLateOperators(*E, Pattern))
          Child = Updated;
    }
  }

  /// Returns the expression to put in its place, if one is needed.
  Expr *withLateOperators(Expr &E, const FunctionDecl &Pattern) {
    OverloadedOperatorKind Kind = OO_None;
    SmallVector<Expr *, 2> Operands;
    UnresolvedSet<8> Candidates;
    if (auto *Binary = dyn_cast<BinaryOperator>(&E)) {
      Kind = BinaryOperator::getOverloadedOperator(Binary->getOpcode());
      Operands = {Binary->getLHS(), Binary->getRHS()};
    } else if (auto *Unary = dyn_cast<UnaryOperator>(&E);
               Unary && !Unary->isPostfix() &&
               Unary->getOpcode() != UO_AddrOf) {
      Kind = UnaryOperator::getOverloadedOperator(Unary->getOpcode());
      Operands = {Unary->getSubExpr()};
    } else if (auto *Fold = dyn_cast<CXXFoldExpr>(&E)) {
      Kind = BinaryOperator::getOverloadedOperator(Fold->getOperator());
      if (UnresolvedLookupExpr *Known = Fold->getCallee())
        Candidates.append(Known->decls_begin(), Known->decls_end());
    } else if (auto *Call = dyn_cast<CXXOperatorCallExpr>(&E)) {
      if (auto *Known = dyn_cast<UnresolvedLookupExpr>(Call->getCallee())) {
        Kind = Call->getOperator();
        Operands.assign(Call->arg_begin(), Call->arg_end());
        Candidates.append(Known->decls_begin(), Known->decls_end());
      }
    }
    if (Kind == OO_None)
      return nullptr;
    DeclarationName Name = S.Context.DeclarationNames.getCXXOperatorName(Kind);
    if (!addVisible(Name, Pattern, Candidates))
      return nullptr;
    SourceLocation Loc = isa<CXXOperatorCallExpr>(E)
                             ? cast<CXXOperatorCallExpr>(E).getOperatorLoc()
                             : E.getExprLoc();
    ExprResult Callee =
        S.CreateUnresolvedLookupExpr(nullptr, {}, {Name, Loc}, Candidates);
    if (isa<CXXFoldExpr>(E)) {
      *E.child_begin() = Callee.get();
      return nullptr;
    }
    return CXXOperatorCallExpr::Create(S.Context, Kind, Callee.get(), Operands,
                                       S.Context.DependentTy, VK_PRValue, Loc,
                                       FPOptionsOverride());
  }

  /// Adds the operators of the innermost namespace that has any of this name.
  /// Returns whether one of them is new.
  static bool addVisible(DeclarationName Name, const FunctionDecl &Pattern,
                         UnresolvedSetImpl &Candidates) {
    auto Entity = [](const NamedDecl *D) {
      return D->getUnderlyingDecl()->getCanonicalDecl();
    };
    llvm::SmallPtrSet<const Decl *, 16> Known;
    for (const NamedDecl *D : Candidates)
      if (D->getDeclContext()->isFunctionOrMethod())
        return false;
      else
        Known.insert(Entity(D));
    size_t Before = Candidates.size();
    bool Found = false;
    for (const DeclContext *Scope = &Pattern; Scope && !Found;
         Scope = Scope->getLookupParent()) {
      if (!Scope->isFileContext())
        continue;
      for (NamedDecl *D : Scope->lookup(Name))
        if (D->isInIdentifierNamespace(Decl::IDNS_Ordinary)) {
          Found = true;
          if (Known.insert(Entity(D)).second)
            Candidates.addDecl(D);
        }
    }
    return Candidates.size() > Before;
  }

  Sema &S;
  llvm::DenseSet<const FunctionDecl *> Done;
};

} // namespace

void findOperatorsLate(Sema &S) {
  S.TemplateInstCallbacks.push_back(std::make_unique<LateOperators>(S));
}

} // namespace cuda2ir
