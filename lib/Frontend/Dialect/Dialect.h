// The rules that make an unpatched Clang take CUDA as nvcc does. Each family
// of rules has a file of its own; this header is all that they share.

#ifndef CUDA2IR_FRONTEND_DIALECT_DIALECT_H
#define CUDA2IR_FRONTEND_DIALECT_DIALECT_H

#include "Frontend/SourceEdits.h"
#include "Options/CompileOptions.h"

#include "clang/Basic/Diagnostic.h"
#include "llvm/ADT/StringMap.h"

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
class DeclaratorDecl;
class FunctionDecl;
class GCCAsmStmt;
class Preprocessor;
class Sema;
class TagDecl;
class Token;
class VarDecl;
} // namespace clang

namespace cuda2ir {

// Repairs.cpp: what a failed parse teaches the next one.

class Repairs {
public:
  /// Looks at a diagnostic while Sema is still where it was raised.
  void consider(clang::Sema &S, clang::DiagnosticsEngine::Level Level,
                const clang::Diagnostic &Info, const Diagnostic &Message);
  /// Whether the parse that just failed found anything new to try.
  bool advance();
  void onToken(clang::Sema &S, const clang::Token &Tok);
  void onTagDefinition(clang::TagDecl &Tag);

  SourceEdits Edits;
  /// The errors that were repaired.
  Diagnostics Repaired;

private:
  bool Progress = false;
  bool WidenEnums = false;
  Diagnostic LastError;
  clang::SourceLocation LastErrorLoc;
  std::map<Place, Diagnostic> DelayCandidates;
  std::set<Place> Delayed;
};

// RemovedApi.cpp: host functions and members that the toolkit no longer has.

inline constexpr const char *RemovedApiRule = "-Wremoved-cuda-api";
/// If the error is about one, puts a stand-in there, and returns the warning.
std::optional<std::string> replaceRemovedApi(const clang::Diagnostic &Error,
                                             clang::SourceLocation Spelled,
                                             SourceEdits &Edits);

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

// PragmaMacros.cpp

void allowPragmaMacros(clang::Preprocessor &PP);

// Leniency.cpp

void allowNvccExtensions(clang::DiagnosticsEngine &Diags);
void reportLeniency(clang::DiagnosticsEngine &Diags, clang::SourceLocation Loc,
                    llvm::StringRef What);
bool isLeniency(clang::DiagnosticsEngine &Diags, unsigned ID);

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
