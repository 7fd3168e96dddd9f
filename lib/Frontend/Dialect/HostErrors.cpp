// Only device code is translated, so an error in host code need not stop us:
// the host compiler may well accept that code, as GCC does its own built-ins.
//
// Clang drops what it cannot analyse, though. Such an error is ignored only if
// nothing that was dropped can define, instantiate or be used by device code.

#include "Frontend/Dialect/Dialect.h"

#include "Frontend/Dialect/KernelSources.h"
#include "Frontend/Launches/ArchDependence.h"
#include "Frontend/MessageCollector.h"

#include "clang/AST/DeclFriend.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/DiagnosticParse.h"
#include "clang/Basic/DiagnosticSema.h"
#include "llvm/ADT/BitVector.h"

using namespace clang;

namespace cuda2ir {
namespace {

/// A function or a variable that only the host uses.
struct HostDeclaration {
  const DeclaratorDecl *D;
  TokenRange Whole;
  /// Its body, if an error there leaves the declaration itself intact.
  std::optional<TokenRange> Body;
};

/// The preprocessor's errors may hide any code, and a failed assertion is the
/// author's own wish to stop.
bool mayBeIgnored(unsigned ID) {
  bool IsLexical = ID >= diag::DIAG_START_DRIVER && ID < diag::DIAG_START_PARSE;
  return !IsLexical && ID != diag::err_static_assert_failed &&
         ID != diag::err_static_assert_requirement_failed;
}

/// `--instantiate` asks for a kernel with a variable that holds its address.
bool standsForInstantiation(const VarDecl &Var) {
  return Var.getIdentifier() && Var.getName().starts_with("cuda2ir_instance");
}

bool containsErrors(const Stmt *Node) {
  if (const auto *E = dyn_cast_or_null<Expr>(Node); E && E->containsErrors())
    return true;
  return Node && llvm::any_of(Node->children(), containsErrors);
}

class ErrorImpact {
public:
  ErrorImpact(ASTContext &AST, TokenStream &Tokens)
      : Tokens(Tokens), Sources(AST), Errors(Tokens.size()),
        Intact(Tokens.size()) {
    collect(*AST.getTranslationUnitDecl());
  }

  /// The declarations that have errors, or that use one which has.
  llvm::SetVector<const HostDeclaration *> Affected;
  /// A token that might have been device code, or have led to some.
  std::optional<size_t> Suspect;

  bool isHarmless(ArrayRef<MessageCollector::Error> Found) {
    for (const MessageCollector::Error &Error : Found) {
      std::optional<size_t> At = Tokens.find(Error.Loc);
      const HostDeclaration *Owner = At ? ownerOf(*At) : nullptr;
      if (!Owner || !mayBeIgnored(Error.ID) || !addAffected(*Owner, *At))
        return false;
    }
    return addUsesOfBrokenNames() &&
           llvm::all_of(Affected, [&](const HostDeclaration *Each) {
             return !(Suspect = findSuspect(*Each));
           });
  }

private:
  void collect(const DeclContext &Scope) {
    for (const Decl *D : Scope.noload_decls()) {
      if (const auto *Friend = dyn_cast<FriendDecl>(D))
        D = Friend->getFriendDecl();
      if (const auto *Template = dyn_cast_or_null<TemplateDecl>(D))
        D = Template->getTemplatedDecl();
      if (!D || D->isFromASTFile() || D->isImplicit())
        continue;
      if (isa<NamespaceDecl, LinkageSpecDecl, RecordDecl>(D))
        collect(*cast<DeclContext>(D));
      else if (isHostOnly(*D))
        addDeclaration(*cast<DeclaratorDecl>(D));
    }
  }

  /// The value of a constant and a deduced type can reach device code.
  static bool isHostOnly(const Decl &D) {
    if (const auto *F = dyn_cast<FunctionDecl>(&D))
      return !runsOnDevice(*F) &&
             !F->getDeclaredReturnType()->getContainedAutoType();
    const auto *Var = dyn_cast<VarDecl>(&D);
    return Var && !isDeviceVariable(*Var) && !standsForInstantiation(*Var) &&
           !Var->getType().isConstant(D.getASTContext());
  }

  /// Takes the extent from the tokens, as that of a broken declaration is not
  /// reliable in the AST.
  void addDeclaration(const DeclaratorDecl &D) {
    std::optional<size_t> Name = Tokens.find(D.getLocation());
    if (!Name)
      return;
    HostDeclaration Found{&D, Tokens.statementAround(*Name), std::nullopt};
    const auto *F = dyn_cast<FunctionDecl>(&D);
    size_t &Last = Found.Whole.Last;
    if (F && F->doesThisDeclarationHaveABody() && F->getBody()) {
      Found.Body = Tokens.find(F->getBody()->getSourceRange());
      // With unbalanced brackets the body may have swallowed what follows it.
      if (!Found.Body ||
          Tokens.matchBracket(Found.Body->First) != Found.Body->Last)
        return;
      Last = Found.Body->Last;
    } else {
      for (Last = *Name; Tokens[Last].isNot(tok::semi); ++Last)
        if (Tokens[Last].isOneOf(tok::eof, tok::r_brace))
          return;
        else if (Tokens[Last].is(tok::l_brace)) {
          Last = Tokens.matchBracket(Last).value_or(Tokens.size());
          if (F)
            break;
        }
    }
    if (Last < Tokens.size())
      Declarations.try_emplace(Found.Whole.First, Found);
  }

  const HostDeclaration *ownerOf(size_t At) const {
    auto After = Declarations.upper_bound(At);
    return After != Declarations.begin() &&
                   std::prev(After)->second.Whole.contains(At)
               ? &std::prev(After)->second
               : nullptr;
  }

  bool addAffected(const HostDeclaration &Owner, size_t At) {
    Errors.set(At);
    Affected.insert(&Owner);
    if (Owner.Body && Owner.Body->contains(At))
      return true;
    // A broken member or template changes what other code means.
    if (!Owner.D->getIdentifier() || Owner.D->isTemplated() ||
        Owner.D->isCXXClassMember())
      return false;
    // A broken declaration may really be of a type, a template or a constant.
    for (size_t I = Owner.Whole.First;
         I < (Owner.Body ? Owner.Body->First : Owner.Whole.Last); ++I)
      if (Tokens[I].isOneOf(tok::kw_typedef, tok::kw_using, tok::kw_template,
                            tok::kw_constexpr))
        return false;
    BrokenNames.try_emplace(Owner.D->getIdentifier(), Owner.Whole.First);
    return true;
  }

  /// Clang says nothing more about a use of a broken declaration.
  bool addUsesOfBrokenNames() {
    for (size_t Next = 0; Next < BrokenNames.size(); ++Next) {
      auto [Name, Start] = BrokenNames.begin()[Next];
      for (size_t I = Start; I < Tokens.size(); ++I) {
        if (Tokens[I].isNot(tok::identifier) ||
            Tokens[I].getIdentifierInfo() != Name)
          continue;
        const HostDeclaration *Owner = ownerOf(I);
        if (!Owner || Tokens[I + 1].is(tok::lesslessless) ||
            !addAffected(*Owner, I)) {
          Suspect = I;
          return false;
        }
      }
    }
    return true;
  }

  /// Marks the tokens of the expressions and declarations that Clang analysed
  /// in full.
  void markIntact(const Stmt *Node) {
    if (!Node)
      return;
    if (!isa<Expr, DeclStmt>(Node)) {
      for (const Stmt *Child : Node->children())
        markIntact(Child);
      return;
    }
    std::optional<TokenRange> Range = Tokens.find(Node->getSourceRange());
    if (!Range || containsErrors(Node))
      return;
    for (size_t I = Range->First; I <= Range->Last; ++I)
      if (Errors[I] || (Tokens[I].is(tok::identifier) &&
                        BrokenLocals.contains(Tokens[I].getIdentifierInfo())))
        return;
    Intact.set(Range->First, Range->Last + 1);
  }

  void collectBrokenLocals(const DeclContext &Scope) {
    for (const Decl *D : Scope.decls()) {
      if (const auto *Named = dyn_cast<NamedDecl>(D);
          Named && D->isInvalidDecl())
        BrokenLocals.insert(Named->getIdentifier());
      if (const auto *Inner = dyn_cast<DeclContext>(D))
        collectBrokenLocals(*Inner);
    }
  }

  std::optional<size_t> findSuspect(const HostDeclaration &Owner) {
    const auto *F = dyn_cast<FunctionDecl>(Owner.D);
    BrokenLocals.clear();
    // The instantiation of a template is given up as a whole.
    if (Owner.Body && !F->isTemplated()) {
      collectBrokenLocals(*F);
      markIntact(F->getBody());
    }
    KernelSources::Names Locals;
    if (F && Sources.hasTemplates() && !Sources.addLocalNames(*F, Locals))
      return Tokens.find(F->getLocation());

    size_t BodyStart = Owner.Body ? Owner.Body->First : Owner.Whole.Last;
    bool IsBroken = Errors.find_first_in(Owner.Whole.First, BodyStart) >= 0;
    for (size_t I = IsBroken ? Owner.Whole.First : BodyStart;
         I <= Owner.Whole.Last; ++I) {
      const Token &Tok = Tokens[I];
      if (Intact[I] && !IsBroken)
        continue;
      // What is broken in a declaration may be a misspelt `__global__`.
      if (IsBroken &&
          (Tokens.name(I) == "threadIdx" || Tokens.name(I) == "blockIdx"))
        return I;
      // A type that is defined in a body can leave it only through a template.
      if (isDeviceSpecifier(I) || (definesType(I) && I < BodyStart))
        return I;
      if (Sources.hasTemplates() &&
          (definesType(I) || Tok.isOneOf(tok::kw_typedef, tok::kw_using) ||
           (Tok.is(tok::identifier) &&
            (Locals.contains(Tok.getIdentifierInfo()) ||
             Sources.mayInstantiate(*Tok.getIdentifierInfo()) ||
             (I > BodyStart && mayHideVariable(I))))))
        return I;
    }
    return std::nullopt;
  }

  /// Whether a definition starts here, and no use such as `struct stat S;`.
  bool definesType(size_t I) const {
    return Tokens[I].isOneOf(tok::kw_struct, tok::kw_class, tok::kw_union,
                             tok::kw_enum) &&
           !(Tokens[I + 1].is(tok::identifier) &&
             Tokens[I + 2].isOneOf(tok::identifier, tok::star, tok::amp,
                                   tok::r_paren));
  }

  /// If a local variable was dropped, later statements use the global one.
  bool mayHideVariable(size_t I) const {
    const Token &Before = Tokens[I - 1];
    bool MayEndType = !Before.isAnnotation() && Before.isNot(tok::kw_return) &&
                      (Before.getIdentifierInfo() ||
                       Before.isOneOf(tok::star, tok::amp, tok::greater));
    return MayEndType &&
           Sources.isGlobalVariable(*Tokens[I].getIdentifierInfo());
  }

  /// Whether this is `__global__`, `__device__` or the like, after expansion.
  bool isDeviceSpecifier(size_t I) const {
    static constexpr StringRef Names[] = {"global", "constant",
                                          "cuda2ir_device", "cuda2ir_shared",
                                          "cuda2ir_managed"};
    return Tokens[I - 3].is(tok::kw___attribute) &&
           llvm::is_contained(Names, Tokens.name(I));
  }

  TokenStream &Tokens;
  KernelSources Sources;
  /// By their first tokens.
  std::map<size_t, HostDeclaration> Declarations;
  /// Names of broken declarations, each with the token where it is declared.
  llvm::MapVector<const IdentifierInfo *, size_t> BrokenNames;
  KernelSources::Names BrokenLocals;
  llvm::BitVector Errors, Intact;
};

} // namespace

void downgradeHostErrors(ASTContext &AST, Repairs &Fixes,
                         MessageCollector &Collector, ArchDependence &Arch) {
  DiagnosticsEngine &Diags = AST.getDiagnostics();
  if (!Diags.hasErrorOccurred() || Diags.hasFatalErrorOccurred() ||
      Fixes.hasNewRepair())
    return;
  TokenStream &Tokens = Fixes.Tokens;
  ErrorImpact Check(AST, Tokens);
  if (!Check.isHarmless(Collector.Errors)) {
    if (Check.Suspect)
      Collector.noteOnFirstError(
          Tokens[*Check.Suspect].getLocation(),
          "an error in host code is passed over only if it cannot affect "
          "device code, which it might here");
    return;
  }
  // Launches in these declarations may have been dropped, so none is trusted.
  for (const HostDeclaration *Each : Check.Affected) {
    auto [First, Last] = Each->Whole;
    SmallVector<StringRef> Names;
    for (size_t I = First; I <= Last; ++I)
      Names.push_back(Tokens.name(I));
    Arch.markUnparsed({Tokens[First].getLocation(), Tokens[Last].getLocation()},
                      Names);
  }
  Collector.turnErrorsIntoWarnings(HostErrorRule);
  Diags.Reset(/*soft=*/true);
}

} // namespace cuda2ir
