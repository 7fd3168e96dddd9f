// nvcc takes more for a constant expression than ISO C++ does.
//
//   const float Ratio = 1.5f;             // may be read like a constexpr one
//   enum { Mask = (1 << 32) - 1 };        // the shift gives 0
//   constexpr int Big = 65536 * 65537;    // wraps around
//
// When Clang finds that something is no constant, a note gives the reason, and
// the repair goes where the note points.

#include "Frontend/Dialect/Dialect.h"
#include "Frontend/Dialect/Repairs.h"

#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/DiagnosticAST.h"
#include "clang/Sema/Lookup.h"
#include "clang/Sema/Sema.h"

using namespace clang;

namespace cuda2ir {
namespace {

/// What keeps an initialiser from being a constant to Clang, in it and in the
/// `const` variables that it reads.
class NonConstantParts {
public:
  explicit NonConstantParts(const ASTContext &AST) : AST(AST) {}

  SmallVector<SourceLocation> WideShifts;
  /// Variables that Clang would read if they were declared `constexpr`.
  SmallVector<const VarDecl *> Variables;

  void search(const VarDecl &Var) {
    const VarDecl *Definition = nullptr;
    const Expr *Init = Var.getAnyInitializer(Definition);
    if (!Init || Var.isConstexpr() || isa<ParmVarDecl>(Var) ||
        Init->isValueDependent() || !Seen.insert(Definition).second)
      return;
    search(Init);
    QualType T = Definition->getType();
    if (T.isConstant(AST) && !T.isVolatileQualified() &&
        !T->isIntegralOrEnumerationType())
      Variables.push_back(Definition);
  }

  void search(const Stmt *Node) {
    if (!Node || isa<UnaryExprOrTypeTraitExpr, LambdaExpr>(Node))
      return;
    if (const auto *Choice = dyn_cast<ConditionalOperator>(Node)) {
      search(Choice->getCond());
      std::optional<llvm::APSInt> Taken = fold(Choice->getCond());
      if (!Taken || !Taken->isZero())
        search(Choice->getTrueExpr());
      if (!Taken || Taken->isZero())
        search(Choice->getFalseExpr());
      return;
    }
    for (const Stmt *Child : Node->children())
      search(Child);
    if (const auto *Reference = dyn_cast<DeclRefExpr>(Node)) {
      if (const auto *Var = dyn_cast<VarDecl>(Reference->getDecl());
          Var && Var->getType().isConstant(AST))
        search(*Var);
    } else if (const auto *Default = dyn_cast<CXXDefaultInitExpr>(Node)) {
      search(Default->getExpr());
    } else if (const auto *Shift = dyn_cast<BinaryOperator>(Node);
               Shift && Shift->isShiftOp()) {
      std::optional<llvm::APSInt> Count = fold(Shift->getRHS());
      if (Count && Count->uge(AST.getIntWidth(Shift->getType())) &&
          fold(Shift->getLHS()))
        WideShifts.push_back(Shift->getOperatorLoc());
    } else if (const auto *Call = dyn_cast<CallExpr>(Node)) {
      searchCall(*Call);
    }
  }

private:
  std::optional<llvm::APSInt> fold(const Expr *E) const {
    Expr::EvalResult Result;
    if (E->isValueDependent() ||
        !E->EvaluateAsInt(Result, AST, Expr::SE_AllowUndefinedBehavior))
      return std::nullopt;
    return Result.Val.getInt();
  }

  /// A shift count inside a constexpr function is known only by evaluating it.
  void searchCall(const CallExpr &Call) {
    const FunctionDecl *Callee = Call.getDirectCallee();
    SmallVector<PartialDiagnosticAt> Notes;
    Expr::EvalResult Result;
    Result.Diag = &Notes;
    if (Callee && Callee->isConstexpr() && !Call.isValueDependent() &&
        Call.EvaluateAsRValue(Result, AST) && !Notes.empty() &&
        Notes[0].second.getDiagID() == diag::note_constexpr_large_shift &&
        !llvm::is_contained(WideShifts, Notes[0].first))
      WideShifts.push_back(Notes[0].first);
  }

  const ASTContext &AST;
  llvm::SmallPtrSet<const VarDecl *, 8> Seen;
};

unsigned wideShiftID(DiagnosticsEngine &Diags) {
  return Diags.getCustomDiagID(DiagnosticsEngine::Error,
                               "a constant is shifted by its width or more");
}

void reject(ASTContext &AST, const NonConstantParts &Found) {
  DiagnosticsEngine &Diags = AST.getDiagnostics();
  for (SourceLocation Operator : Found.WideShifts)
    Diags.Report(Operator, wideShiftID(Diags));
}

/// `1 << n` -> `1 << __wrapping() << n`; see Prelude/Repairs.h.
bool useWrappingOperator(TokenStream &Tokens, std::optional<size_t> At) {
  // The previous token must end an operand, or the operator is a unary one.
  return At &&
         Tokens[*At].isOneOf(tok::lessless, tok::greatergreater, tok::plus,
                             tok::minus, tok::star) &&
         (Tokens[*At - 1].isLiteral() ||
          Tokens[*At - 1].isOneOf(tok::identifier, tok::r_paren, tok::r_square,
                                  tok::r_brace, tok::greater)) &&
         Tokens.insertBefore(*At, Tokens.spell({*At, *At}) +
                                      "::__cuda2ir::__wrapping()");
}

/// `const float R = 1.5f;` -> `constexpr const float R = 1.5f;`
bool makeConstexpr(TokenStream &Tokens, const VarDecl &Var) {
  if (!Var.getType()->isLiteralType(Var.getASTContext()) ||
      !Var.evaluateValue())
    return false;
  const VarDecl *Written = Var.getTemplateInstantiationPattern();
  if (!Written || !(Written = Written->getInitializingDeclaration()))
    Written = &Var;
  std::optional<size_t> Start = Tokens.find(Written->getInnerLocStart());
  return Start && Tokens.insertBefore(*Start, "constexpr");
}

bool makeReadable(const RepairSite &Site) {
  const auto *Var = dyn_cast_or_null<VarDecl>(Site.declaration(0));
  if (!Var || !Var->getType().isConstant(Site.S.Context))
    return false;
  NonConstantParts Found(Site.S.Context);
  Found.search(*Var);
  bool Done = false;
  for (const VarDecl *Each : Found.Variables)
    Done |= makeConstexpr(Site.Tokens, *Each);
  for (SourceLocation Operator : Found.WideShifts)
    Done |= useWrappingOperator(Site.Tokens, Site.Tokens.find(Operator));
  return Done;
}

/// `tile.Rows` -> `__bare<decltype(tile)>::Rows`, for a static member of an
/// object that is not known until run time.
bool nameClassOfObject(const RepairSite &Note) {
  TokenStream &Tokens = Note.Tokens;
  const auto *Object = dyn_cast_or_null<ValueDecl>(Note.declaration(0));
  QualType T = Note.token().is(tok::kw_this) ? Note.S.getCurrentThisType()
               : Object ? Object->getType().getNonReferenceType()
                        : QualType();
  size_t Name = Note.At + 2 + Note.token(2).is(tok::kw_template);
  if (T.isNull() || Tokens[Name].isNot(tok::identifier) ||
      Note.token(1).isNot(T->isPointerType() ? tok::arrow : tok::period) ||
      Note.token(-1).isOneOf(tok::period, tok::arrow, tok::coloncolon))
    return false;
  CXXRecordDecl *Class =
      (T->isPointerType() ? T->getPointeeType() : T)->getAsCXXRecordDecl();
  if (!Class || !Class->hasDefinition())
    return false;
  LookupResult Members(Note.S, Tokens[Name].getIdentifierInfo(),
                       Tokens[Name].getLocation(), Sema::LookupMemberName);
  Members.suppressDiagnostics();
  return Note.S.LookupQualifiedName(Members, Class) &&
         llvm::none_of(Members,
                       [](NamedDecl *D) { return D->isCXXInstanceMember(); }) &&
         Tokens.replace({Note.At, Note.At + 1},
                        Twine("::__cuda2ir::__bare<decltype(") +
                            (T->isPointerType() ? "*" : "") +
                            Tokens.spell({Note.At, Note.At}) + ")>::");
}

/// `E` -> `(__builtin_constant_p(0) ? (E) : (E))`, in which Clang folds all
/// that it can, as GCC does.
bool forceFolding(TokenStream &Tokens, TokenRange Whole) {
  // Folding would give a shift that is too wide another value than nvcc's.
  for (size_t I = Whole.First; I <= Whole.Last; ++I)
    if (Tokens[I].isOneOf(tok::lessless, tok::greatergreater, tok::l_brace))
      return false;
  return Tokens.insertBefore(Whole.First, "(__builtin_constant_p(0) ? (" +
                                              Tokens.spell(Whole) + ") : (") &&
         Tokens.insertAfter(Whole.Last, "))");
}

/// `E` -> `__constant<decltype(E), (E)>::__value`. In some places Clang does
/// not say why E is no constant. Here it does, for the next repair.
bool requireConstant(TokenStream &Tokens, TokenRange E) {
  return Tokens.insertBefore(E.First, "::__cuda2ir::__constant<decltype(" +
                                          Tokens.spell(E) + "), (") &&
         Tokens.insertAfter(E.Last, ")>::__value");
}

} // namespace

bool repairTemplateArguments(TokenStream &Tokens, size_t Callee) {
  size_t I = Callee;
  while (Tokens[I].isOneOf(tok::identifier, tok::coloncolon, tok::kw_template))
    ++I;
  if (Tokens[I].isNot(tok::less))
    return false;
  int Angles = 0;
  // Computes: the current argument looks like an expression, and not a type.
  bool Computes = false, Done = false;
  for (size_t First = ++I;
       Angles >= 0 && !Tokens[I].isOneOf(tok::semi, tok::eof); ++I) {
    const Token &Tok = Tokens[I];
    if (Angles == 0 && Tok.isOneOf(tok::comma, tok::greater)) {
      if (Computes && First + 1 < I && Tokens[First].isNot(tok::kw_decltype))
        Done |= requireConstant(Tokens, {First, I - 1});
      First = I + 1;
      Computes = false;
    } else if (Angles == 0) {
      Computes |= Tok.isLiteral() || Tok.isOneOf(tok::l_paren, tok::l_square,
                                                 tok::lessless, tok::period);
    }
    Angles += Tok.is(tok::less) - Tok.is(tok::greater) -
              2 * Tok.is(tok::greatergreater);
    if (Tok.isOneOf(tok::l_paren, tok::l_square))
      I = Tokens.matchBracket(I).value_or(Tokens.size());
  }
  return Done;
}

bool repairConstant(const RepairSite &Note, std::optional<TokenRange> Whole) {
  if (Note.is({diag::note_constexpr_ltor_non_constexpr,
               diag::note_constexpr_var_init_non_constant}) &&
      makeReadable(Note))
    return true;
  if (Note.is({diag::note_constexpr_large_shift, diag::note_constexpr_overflow,
               diag::note_constexpr_lshift_of_negative,
               diag::note_constexpr_lshift_discards}))
    return useWrappingOperator(Note.Tokens, Note.At);
  if (Note.is({diag::note_constexpr_function_param_value_unknown,
               diag::note_constexpr_var_init_non_constant,
               diag::note_constexpr_this}))
    return nameClassOfObject(Note);
  return Note.is({diag::note_constexpr_invalid_cast,
                  diag::note_constexpr_null_subobject,
                  diag::note_constexpr_float_arithmetic,
                  diag::note_expr_divide_by_zero}) &&
         Whole && Whole->contains(Note.At) && forceFolding(Note.Tokens, *Whole);
}

bool repairConstant(const RepairSite &Error) {
  if (Error.is({wideShiftID(Error.S.Diags)}))
    return useWrappingOperator(Error.Tokens, Error.At);
  // __launch_bounds__((int)Ratio)
  if (std::optional<TokenRange> Argument = Error.range(0);
      Argument && Error.is({diag::err_attribute_argument_n_type}))
    return requireConstant(Error.Tokens, *Argument);
  // A lambda or a local class needs no capture to read a constant.
  return Error.is({diag::err_lambda_impcap,
                   diag::err_reference_to_local_in_enclosing_context}) &&
         makeReadable(Error);
}

static bool isConstantOfTemplate(const VarDecl &Var) {
  return Var.getInstantiatedFromStaticDataMember() && !Var.isConstexpr() &&
         Var.getType().isConstQualified() &&
         !Var.getType().isVolatileQualified() &&
         Var.getType()->isRealFloatingType();
}

void expectConstantMembers(TagDecl &Tag) {
  for (Decl *Member : Tag.noload_decls())
    if (auto *Var = dyn_cast<VarDecl>(Member);
        Var && isConstantOfTemplate(*Var) && !Var->hasAttr<CUDAConstantAttr>())
      Var->addAttr(CUDAConstantAttr::CreateImplicit(Tag.getASTContext()));
}

void rejectDynamicMember(const VarDecl &Var) {
  if (isConstantOfTemplate(Var) && Var.hasInit() && !Var.evaluateValue())
    reportCustom(Var.getASTContext().getDiagnostics(), Var.getLocation(),
                 "device code uses %q0, which the host initialises at run time")
        << &Var;
}

void rejectWideShifts(const TagDecl &Tag) {
  if (Tag.isDependentContext())
    return;
  NonConstantParts Found(Tag.getASTContext());
  for (const Decl *Member : Tag.noload_decls())
    if (const auto *Enumerator = dyn_cast<EnumConstantDecl>(Member))
      Found.search(Enumerator->getInitExpr());
    // Sema does not announce the enumerations of a class that it instantiates.
    else if (const auto *Enum = dyn_cast<EnumDecl>(Member);
             Enum && Enum->getInstantiatedFromMemberEnum())
      rejectWideShifts(*Enum);
  reject(Tag.getASTContext(), Found);
}

void rejectWideShifts(const VarDecl &Var) {
  // CodeGen computes such a variable's value with instructions.
  if (Var.hasLocalStorage() && Var.getType()->isScalarType() &&
      !Var.getType().isConstQualified())
    return;
  NonConstantParts Found(Var.getASTContext());
  Found.search(Var);
  reject(Var.getASTContext(), Found);
}

} // namespace cuda2ir
