// The rules that make an unpatched Clang take CUDA as nvcc does. Each family
// of rules has a file of its own; this header is all that they share.

#pragma once

#include "Frontend/ClangFwd.h"
#include "Options/CompileOptions.h"
#include "Support/Diagnostic.h"

#include "clang/Basic/Diagnostic.h"

#include <map>

namespace llvm {
class Function;
class GlobalValue;
} // namespace llvm

namespace cuda2ir {

class ArchDependence;
class MessageCollector;
class Repairs;

/// Reports a diagnostic of our own. Stream Format's arguments into the result.
template <unsigned N>
clang::DiagnosticBuilder reportCustom(
    clang::DiagnosticsEngine &Diags, clang::SourceLocation Loc,
    const char (&Format)[N],
    clang::DiagnosticsEngine::Level Level = clang::DiagnosticsEngine::Error) {
  return Diags.Report(Loc, Diags.getCustomDiagID(Level, Format));
}

// Dialect.cpp: attaches the rules to a parse.

std::unique_ptr<clang::ASTConsumer>
createDialectConsumer(clang::CompilerInstance &CI, Repairs &Fixes);

// Specifiers.cpp: the attributes behind `__host__`, `__device__` and so on.

enum class Specifier { Host, Device, Shared, Managed };
void registerSpecifiers();
bool hasSpecifier(const clang::Decl &D, Specifier Which);

// ExecutionSpaces.cpp

struct ExecutionSpace {
  bool Host = false, Device = false;
  bool isDeviceOnly() const { return Device && !Host; }
  bool operator==(const ExecutionSpace &) const = default;
};
/// The union over all declarations of F; empty if none has a specifier.
ExecutionSpace declaredSpace(const clang::FunctionDecl &F);
/// Whether device code that calls F gets F's own body.
bool runsOnDevice(const clang::FunctionDecl &F);
bool needsRelaxedConstexpr(const clang::FunctionDecl &F,
                           const CompileOptions &Options);
/// Reports, as leniency, uses of the specifiers that Clang alone would refuse.
void auditExecutionSpaces(clang::ASTContext &AST,
                          llvm::ArrayRef<clang::DeclaratorDecl *> Definitions);

// MemorySpaces.cpp

bool isDeviceVariable(const clang::VarDecl &Var);
bool isManaged(const clang::VarDecl &Var);
/// Gives a `__shared__` variable Clang's own attribute, if it is one.
void addSharedAttribute(clang::VarDecl &Var);
/// Sets the final memory space of a variable in device code, and checks it.
void finishMemorySpace(clang::Sema &S, clang::VarDecl &Var);
void markManaged(llvm::GlobalValue &Variable);

// InlinePtx.cpp

class InlinePtxRewriter {
public:
  void onToken(clang::Preprocessor &PP, clang::Token &Tok);

private:
  enum { Outside, Keyword, Template, Operands } State = Outside;
  unsigned Depth = 0;
  bool AfterPercent = false; ///< The last string ended in a single one.
};
void spliceConstantOperands(clang::Sema &S, clang::GCCAsmStmt &Asm);

// ConstantOperands.cpp

/// Gives nvcc's result to a shift or a conversion of a constant that C++ leaves
/// undefined, by rewriting Node in place. Does not visit its children.
void defineConstantOperation(clang::ASTContext &AST, clang::Stmt &Node);

// ExtendedLambdas.cpp

/// Clang asks this source for the layout of each class before making its own.
llvm::IntrusiveRefCntPtr<clang::ExternalSemaSource> createLambdaLayouts();
/// Call for each completed class. A closure that has members only for nvcc
/// stops being empty, so that it takes room as a base class too.
void fixLambdaEmptiness(const clang::TagDecl &Tag);
/// The prelude builds nvcc's lambda traits on `__cuda2ir_lambda<T>::kind`,
/// which is filled in here as each specialisation is completed.
void fillLambdaTrait(clang::TagDecl &Tag);

// Gcc.cpp

/// Gives a literal such as `1.5f128` the suffix that Clang has for its format.
void respellFloatSuffix(clang::Preprocessor &PP, clang::Token &Tok);
/// Clang's own headers need `__has_feature` and `__has_extension`, which GCC
/// lacks before version 14. This defines them within those headers alone.
void scopeFeatureTests(clang::Preprocessor &PP);
/// The `std::string` of GCC 12.1 and 12.2 starts to use its local buffer
/// through a reference. GCC allows that in a constant expression, and Clang
/// wants the union's member named, so this adds a statement that names it.
class StringBufferActivator {
public:
  void onToken(clang::Preprocessor &PP, const clang::Token &Tok);

private:
  bool IsBeforeBody = false;
};

// HostErrors.cpp

inline constexpr const char *HostErrorRule = "-Whost-error";
/// At the end of a parse that has no repair left to try, turns its errors into
/// warnings if all are harmless. Only the prelude may have been precompiled.
void downgradeHostErrors(clang::ASTContext &AST, Repairs &Fixes,
                         MessageCollector &Collector, ArchDependence &Arch);

// PragmaMacros.cpp

void allowPragmaMacros(clang::Preprocessor &PP);

// Leniency.cpp

void allowNvccExtensions(clang::DiagnosticsEngine &Diags);
void reportLeniency(clang::DiagnosticsEngine &Diags, clang::SourceLocation Loc,
                    llvm::StringRef What);
bool isLeniency(clang::DiagnosticsEngine &Diags, unsigned ID);
/// Clang may give up a declaration over an error that we tolerate, and would
/// then drop each statement that uses it without a word.
void rejectDroppedDeclarations(const clang::DeclContext &Scope);
/// Whether we enable this warning only so that the repairs can read its notes.
bool explainsFolding(unsigned ID);
/// Without -rdc=true, nvcc takes `extern __device__ int v;` for a definition if
/// the file has no other.
void defineExternVariable(clang::VarDecl &Var);
/// For `T *p = &make();`, keeps the temporary alive to the end of the block.
void keepTemporaryAlive(clang::VarDecl &Pointer);
/// Refuses the forms in device code to which Clang's recovery from a tolerated
/// error gives another meaning than nvcc's.
void checkToleratedForm(clang::Sema &S, const clang::Stmt &Node);

// Symbols.cpp

/// `__maxnreg__` and its kin, carried from the AST to the IR.
class KernelAttributes {
public:
  void take(clang::FunctionDecl &F);
  void apply(const clang::FunctionDecl &F, llvm::Function &Emitted) const;

private:
  std::map<const clang::Decl *, std::map<std::string, std::string>> Taken;
};
void exportUnderNvccName(llvm::GlobalValue &Global,
                         const clang::DeclaratorDecl &D, bool Relocatable);

} // namespace cuda2ir
