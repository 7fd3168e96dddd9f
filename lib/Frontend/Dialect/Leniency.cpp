// Errors of Clang's that nvcc does not raise, and after which Clang recovers
// with the meaning that nvcc gives the code. They become warnings, which are
// shown only on request.

#include "Frontend/Dialect/Dialect.h"
#include "Frontend/Internals/Internals.h"

#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/DiagnosticLex.h"
#include "clang/Basic/DiagnosticParse.h"
#include "clang/Sema/Sema.h"

using namespace clang;

namespace cuda2ir {

static constexpr unsigned Tolerated[] = {
    // float v[] = {n, d};
    diag::ext_init_list_variable_narrowing,
    diag::ext_init_list_variable_narrowing_const_reference,
    diag::ext_init_list_type_narrowing,
    diag::ext_init_list_type_narrowing_const_reference,
    diag::ext_init_list_constant_narrowing,
    diag::ext_init_list_constant_narrowing_const_reference,
    diag::ext_cce_narrowing,
    // register float a;
    diag::ext_register_storage_class,
    // "v="FMT
    diag::ext_reserved_user_defined_literal,
    // static const float eps = 1e-3f;
    diag::ext_in_class_initializer_float_type_cxx11,
    // int f() { return; }
    diag::ext_return_missing_expr,
    diag::warn_return_missing_expr,
    // T::template run(x)
    diag::missing_template_arg_list_after_template_kw,
    // using V = T::V;
    diag::compat_pre_cxx20_implicit_typename,
    // &make()
    diag::ext_typecheck_addrof_temporary,
    // void f() throw(int);
    diag::ext_dynamic_exception_spec,
    // constexpr int f() { return not_constant(); }
    diag::ext_constexpr_function_never_constant_expr,
    // printf("%d", Object)
    diag::warn_cannot_pass_non_pod_arg_to_vararg,
    diag::warn_non_pod_vararg_with_format_string,
    // struct V { int V::one(); };
    diag::err_member_extra_qualification,
    // A default argument that only a template's definition gives.
    diag::err_param_default_argument_template_redecl,
    diag::err_param_default_argument_member_template_redecl,
    // case 1: int y = 2; ... default:
    diag::err_switch_into_protected_scope,
    // #pragma unroll before something else than a loop, or twice.
    diag::err_pragma_loop_precedes_nonloop,
    diag::err_pragma_loop_compatibility,
    // Pragmas that nvcc does not read.
    diag::err_pragma_loop_invalid_option,
    diag::err_pragma_file_or_compound_scope,
    // 0 <= i < n
    diag::warn_consecutive_comparison,
    diag::warn_comparison_in_fold_expression,
    // __attribute__((init_priority(50)))
    diag::warn_init_priority_reserved,
    // flag++
    diag::ext_increment_bool,
    // void f(int v[__restrict__]);
    diag::err_c99_array_usage_cxx,
    // clean(v), where a dependent base class declares it.
    diag::err_found_in_dependent_base,
    diag::err_found_later_in_class,
    // template <class T> struct S { template <class T> void f(); };
    diag::err_template_param_shadow,
    // [n](int n) {}
    diag::err_parameter_shadow_capture,
    // template <class T, class U> struct S<T *> {};
    diag::ext_partial_specs_not_deducible,
    // template __forceinline__ int f<int>(int);
    diag::err_explicit_instantiation_inline,
    diag::err_explicit_instantiation_storage_class,
    // friend int f(S, int n = 1);
    diag::err_friend_decl_with_def_arg_must_be_def,
    // A later declaration that adds `inline` or an attribute.
    diag::err_inline_decl_follows_def,
    diag::err_attribute_missing_on_first_decl,
    diag::err_mismatched_visibility,
    // Attributes that have no effect where they stand.
    diag::err_alignas_underaligned,
    diag::err_fallthrough_attr_invalid_placement,
    diag::err_decl_attribute_invalid_on_stmt,
    // asm volatile volatile("..." : "=r"((unsigned)x));
    diag::err_asm_duplicate_qual,
    diag::warn_invalid_asm_cast_lvalue,
};

/// Diagnostics that our prelude causes, or that concern only Clang's own CUDA.
static constexpr unsigned Irrelevant[] = {
    diag::err_attributes_are_not_compatible,
    diag::warn_kern_is_inline,
    diag::warn_pragma_unroll_cuda_value_in_parens,
    diag::warn_maybe_capture_bad_target_this_ptr,
};

/// Warnings that an expression is no true constant; their notes say why.
static constexpr unsigned Folding[] = {
    diag::ext_expr_not_ice, diag::ext_vla_cxx, diag::ext_vla_cxx_in_gnu_mode};

static unsigned leniencyID(DiagnosticsEngine &Diags) {
  return Diags.getCustomDiagID(DiagnosticsEngine::Warning,
                               "only nvcc's dialect allows this: %0");
}

void allowNvccExtensions(DiagnosticsEngine &Diags) {
  for (unsigned ID : Tolerated)
    downgradeError(Diags, ID, diag::Severity::Warning);
  for (unsigned ID : Folding)
    Diags.setSeverity(ID, diag::Severity::Warning, SourceLocation());
  for (unsigned ID : Irrelevant)
    downgradeError(Diags, ID, diag::Severity::Ignored);
}

void reportLeniency(DiagnosticsEngine &Diags, SourceLocation Loc,
                    StringRef What) {
  const SourceManager &SM = Diags.getSourceManager();
  if (!SM.isInSystemHeader(Loc) && !SM.isInSystemMacro(Loc))
    Diags.Report(Loc, leniencyID(Diags)) << What;
}

bool isLeniency(DiagnosticsEngine &Diags, unsigned ID) {
  return llvm::is_contained(Tolerated, ID) || ID == leniencyID(Diags);
}

void rejectDroppedDeclarations(const DeclContext &Scope) {
  for (const Decl *D : Scope.noload_decls()) {
    if (const auto *Template = dyn_cast<TemplateDecl>(D);
        Template && Template->getTemplatedDecl())
      D = Template->getTemplatedDecl();
    if (D->isInvalidDecl() && !D->isImplicit())
      reportCustom(D->getASTContext().getDiagnostics(), D->getLocation(),
                   "this declaration cannot be given nvcc's meaning; "
                   "-Wnvcc-dialect shows what is unusual about it");
    else if (isa<DeclContext>(D) && !D->isFromASTFile())
      rejectDroppedDeclarations(*cast<DeclContext>(D));
  }
}

bool explainsFolding(unsigned ID) { return llvm::is_contained(Folding, ID); }

void defineExternVariable(VarDecl &Var) {
  ASTContext &AST = Var.getASTContext();
  if (AST.getLangOpts().GPURelocatableDeviceCode || !Var.isFileVarDecl() ||
      !isDeviceVariable(Var) || Var.hasDefinition() ||
      Var.getType()->isIncompleteType() ||
      AST.getSourceManager().isInSystemHeader(
          Var.getFirstDecl()->getLocation()))
    return;
  Var.setStorageClass(SC_None);
  reportCustom(AST.getDiagnostics(), Var.getLocation(),
               "without -rdc=true, this declaration of %0 "
               "defines a variable of this file's own",
               DiagnosticsEngine::Warning)
      << &Var;
}

void keepTemporaryAlive(VarDecl &Pointer) {
  if (!Pointer.getType()->isPointerType() || !Pointer.hasInit())
    return;
  Expr *E = Pointer.getInit();
  while (isa<FullExpr, ParenExpr, CastExpr>(E) ||
         (isa<UnaryOperator>(E) &&
          cast<UnaryOperator>(E)->getOpcode() == UO_AddrOf))
    E = cast<Expr>(*E->child_begin());
  if (auto *Temporary = dyn_cast<MaterializeTemporaryExpr>(E);
      Temporary && !Temporary->getType().isDestructedType())
    Temporary->setExtendingDecl(&Pointer, 0);
}

/// Whether leaving the variable's scope runs code.
static bool hasCleanup(const VarDecl &Var) {
  const auto *Temporaries = dyn_cast_or_null<ExprWithCleanups>(Var.getInit());
  return Var.hasLocalStorage() &&
         (Var.needsDestruction(Var.getASTContext()) ||
          Var.hasAttr<CleanupAttr>() ||
          (Var.getType()->isReferenceType() && Temporaries &&
           Temporaries->cleanupsHaveSideEffects()));
}

/// A `case` may skip an initialiser, but not one whose destructor would then
/// run, and it may not enter an expression or a discarded statement.
static void checkCases(Sema &S, const Stmt *Node, bool &IsProtected) {
  if (!Node || isa<SwitchStmt, LambdaExpr>(Node))
    return;
  if (isa<SwitchCase>(Node) && IsProtected)
    reportCustom(
        S.Diags, Node->getBeginLoc(),
        "this label is within the scope of an object with a destructor, or "
        "of another statement that cannot be jumped into");
  if (const auto *Declarations = dyn_cast<DeclStmt>(Node))
    for (const Decl *D : Declarations->decls())
      IsProtected |= isa<VarDecl>(D) && hasCleanup(*cast<VarDecl>(D));
  const auto *If = dyn_cast<IfStmt>(Node);
  bool Inside = IsProtected || isa<Expr>(Node) || (If && If->isConstexpr());
  // A label opens no scope.
  bool IsLabel = isa<SwitchCase, LabelStmt, AttributedStmt>(Node);
  for (const Stmt *Child : Node->children())
    checkCases(S, Child, IsLabel ? IsProtected : Inside);
}

void checkToleratedForm(Sema &S, const Stmt &Node) {
  if (const auto *Switch = dyn_cast<SwitchStmt>(&Node)) {
    bool IsProtected = false;
    checkCases(S, Switch->getBody(), IsProtected);
  } else if (const auto *Call = dyn_cast<CallExpr>(&Node)) {
    // Clang would trap there, and nvcc passes the object's bytes.
    for (const Expr *Argument : Call->arguments())
      if (isRecoveredVariadicArgument(*Argument))
        reportCustom(S.Diags, Argument->getBeginLoc(),
                     "passing %0, which is not trivial to copy, through '...' "
                     "is not supported in device code")
            << Argument->getType();
  }
}

} // namespace cuda2ir
