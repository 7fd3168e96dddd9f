// The rules that make an unpatched Clang take CUDA as nvcc does. Each family
// of rules has a file of its own; this header is all that they share.

#ifndef CUDA2IR_FRONTEND_DIALECT_DIALECT_H
#define CUDA2IR_FRONTEND_DIALECT_DIALECT_H

#include "Options/CompileOptions.h"
#include "Support/Diagnostic.h"

#include "clang/Basic/Diagnostic.h"
#include "llvm/ADT/StringMap.h"

#include <map>
#include <set>

namespace llvm {
class Function;
class GlobalValue;
} // namespace llvm

namespace clang {
class ASTConsumer;
class ASTContext;
class CompilerInstance;
class Decl;
class DeclContext;
class DeclaratorDecl;
class FunctionDecl;
class GCCAsmStmt;
class Preprocessor;
class Sema;
class Stmt;
class TagDecl;
class Token;
class VarDecl;
} // namespace clang

namespace cuda2ir {

class Repairs;

// Dialect.cpp: attaches the rules to a parse.

std::unique_ptr<clang::ASTConsumer>
createDialectConsumer(clang::CompilerInstance &CI, Repairs &Fixes);

// Marks.cpp: the attributes behind `__host__`, `__device__` and `__shared__`.

enum class Mark { Host, Device, Shared, Managed };
void registerMarks();
bool hasMark(const clang::Decl &D, Mark Which);

// ExecutionSpaces.cpp

struct ExecutionSpace {
  bool Host = false, Device = false;
  bool operator==(const ExecutionSpace &) const = default;
};
/// The marks of all declarations together. Neither is set when there are none.
ExecutionSpace declaredSpace(const clang::FunctionDecl &F);
/// Whether device code that calls F gets F's own body.
bool runsOnDevice(const clang::FunctionDecl &F);
bool needsRelaxedConstexpr(const clang::FunctionDecl &F,
                           const CompileOptions &Options);
/// Until the returned flag is cleared, Sema defers all device-only errors.
bool &deferDeviceErrors(clang::ASTContext &AST);
void keepDestructorOnHost(clang::TagDecl &Tag);
/// Reports the marks that only nvcc's rules make right.
void auditExecutionSpaces(clang::ASTContext &AST,
                          llvm::ArrayRef<clang::DeclaratorDecl *> Definitions);

// MemorySpaces.cpp

bool isDeviceVariable(const clang::VarDecl &Var);
bool isManaged(const clang::VarDecl &Var);
/// Gives a `__shared__` variable Clang's own attribute, if it is one.
void settleShared(clang::VarDecl &Var);
/// That, and the checks on a variable that device code uses.
void settleMemorySpace(clang::Sema &S, clang::VarDecl &Var);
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

// LateLookup.cpp

void findOperatorsLate(clang::Sema &S);
/// Checks a template whose body was parsed at its first instantiation.
void rejectLaterDeclarations(const clang::FunctionDecl &Template);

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
/// Such a warning is on only for its notes, which the repairs read.
bool explainsFolding(unsigned ID);
/// Without -rdc=true, nvcc takes `extern __device__ int v;` for a definition if
/// the file has no other.
void defineExternVariable(clang::VarDecl &Var);
/// Gives the rest of the block to a temporary that a pointer starts out with.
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

#endif
