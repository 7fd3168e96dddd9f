// This folder holds what relies on how Clang works inside: private members,
// state that Clang offers no way to change, and the order of its callbacks.
//
// A new Clang can break any of it without a compile error. So each comment says
// what the function assumes, and each group names the test that then fails.
// PrecompiledState.h does the same for the header cache. The one assumption
// kept elsewhere is at `LastDependentEnd` in Launches/ArchDependence.h.

#pragma once

#include "Frontend/ClangFwd.h"

#include "clang/Basic/Diagnostic.h"

namespace cuda2ir {

// PreprocessorState.cpp, tested by test/internals/preprocessor.test.

/// Shows Watch each token just before the parser gets it. Assumes that Clang
/// passes the parser's own token and no copy, so that Watch can change it.
void watchTokens(clang::Preprocessor &PP,
                 std::function<void(clang::Token &)> Watch);
/// Returns First and all later tokens of the file, ahead of the parser. Assumes
/// that the parser affects preprocessing only by demoting keywords.
std::vector<clang::Token> preprocessRest(clang::Preprocessor &PP,
                                         const clang::Token &First);
/// Assumes that nothing has copied an object-like macro at `MacroDefined`.
void replaceMacroBody(clang::Preprocessor &PP, const clang::MacroInfo &Macro,
                      llvm::ArrayRef<clang::Token> Body);
/// Assumes that Sema declares a built-in only when its name is first looked up.
void forgetBuiltin(clang::Preprocessor &PP, llvm::StringRef Name);

// SemaState.cpp, tested by test/internals/sema.test.

/// Clang asserts against this for a hard error, so the build refuses an LLVM
/// with assertions. Assumes that Sema recovers and leaves the code valid.
void downgradeError(clang::DiagnosticsEngine &Diags, unsigned ID,
                    clang::diag::Severity Level);
/// Until the returned flag is cleared, Sema keeps all device-only errors in
/// `DeviceDeferredDiags`. Assumes that it reports them at once only in a
/// function that it will emit, and not in one that is "available externally".
/// Also installs Layouts, since the AST has room for one external source.
bool &
deferDeviceErrors(clang::ASTContext &AST,
                  llvm::IntrusiveRefCntPtr<clang::ExternalSemaSource> Layouts);
/// Call after each top-level declaration. Assumes that Sema's own search for
/// deferred errors starts only from a list that it fills while parsing.
void skipDeferredErrorSearch(clang::Sema &S);
/// Call for each completed class. Assumes that Sema takes an explicit
/// instantiation's virtual destructor for emitted only if it has `__device__`.
void keepDestructorOnHost(clang::TagDecl &Tag);
/// Sema's implicit operators come in a host and a device version, which <new>
/// could not redeclare. Assumes that one flag says whether they exist.
void suppressImplicitNewAndDelete(clang::Sema &S);
/// Call for each token. Has the templates whose name IsChosen parsed only when
/// instantiated. Assumes that the parser reads the language option anew for
/// each function, after its name and before the first `;` or `}`.
void delayTemplateParsing(clang::Sema &S, const clang::Token &Tok,
                          llvm::function_ref<bool()> IsChosen);
/// The function that the diagnostic being reported at Loc is about, or null.
/// Assumes that flow-based warnings come just after Sema has left the function.
const clang::FunctionDecl *functionBeingDiagnosed(clang::Sema &S,
                                                  clang::SourceLocation Loc);

// SyntaxTree.cpp, tested by test/internals/syntax-tree.test.

/// Keeps CodeGen from emitting F. Assumes that a lazy body at offset 0 is none.
void dropBody(clang::FunctionDecl &F);
/// Assumes that one flag makes Clang evaluate the initialiser again.
void forgetEvaluatedValue(clang::VarDecl &Var);
/// Lets constants of Enum hold any value of the underlying type. Assumes that
/// an enumeration can be completed again, with another range.
void widenEnum(clang::EnumDecl &Enum);
/// Assumes that a class stays non-empty after its only field is removed.
void makeNonEmpty(const clang::CXXRecordDecl &Class);
/// Assumes that, when Sema announces an instantiated class, its enumerators
/// exist and nothing has read them.
void setFirstEnumerator(clang::CXXRecordDecl &Class, unsigned Value);
/// Assumes that Sema recovers from passing a non-trivial object through `...`
/// by passing `(__builtin_trap(), Object)`.
bool isRecoveredVariadicArgument(const clang::Expr &Argument);
/// Clears what only Sema needed, and what would clutter the IR or make its
/// order vary. Assumes that CodeGen reads these options when it is created.
void resetBeforeCodeGen(clang::CompilerInstance &CI);

// LateOperators.cpp, tested by test/internals/late-operators.cu.

/// Assumes that Sema announces an instantiation before it reads the template's
/// body, and takes an operator's candidates from the expression there.
void findOperatorsLate(clang::Sema &S);

// Instantiations.cpp, tested by test/cache/templates.test and, for the first,
// test/internals/sema.test.

/// Assumes that Sema queues F last, just before it announces the instantiation.
void cancelInstantiationIf(clang::Sema &S, const clang::FunctionDecl &F,
                           llvm::function_ref<bool()> Condition);
/// Must precede the consumer that writes a precompiled header. Assumes that
/// Sema empties its queue after the last declaration, and that the writer saves
/// what is queued after that.
std::unique_ptr<clang::ASTConsumer> createInstantiationPostponer();

// LambdaNumbers.cpp, tested by test/internals/lambda-numbers.cu.

/// Whether Tag is a lambda outside any function or class.
bool isNumberedInNamespace(const clang::TagDecl &Tag);
/// The next number for such a lambda, from one counter for its whole namespace.
unsigned takeLambdaNumber(const clang::CXXRecordDecl &Closure);
/// Call for each completed class. Assumes that Clang has by then numbered such
/// a lambda, with one counter for each block of a namespace, and not mangled
/// it.
void renumberLambda(const clang::TagDecl &Tag);

} // namespace cuda2ir
