// Which local variables a piece of code changes, and which it lets escape to
// where anything could change them. A null variable stands for `*this`.

#pragma once

#include "Frontend/ClangFwd.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringRef.h"

#include <map>

namespace cuda2ir {

struct Mutations {
  llvm::SmallSetVector<const clang::VarDecl *, 8> Assigned, Escaped;
  unsigned Nodes = 0, Loops = 0;
  bool HasJumps = false, HasLabels = false, HasErrors = false;
};

/// What the code around an expression does with the object that it names.
enum class Access { Read, Write, Any };

class MutationAnalysis {
public:
  const Mutations &of(const clang::Stmt *Code);
  const Mutations &of(const clang::FunctionDecl &Definition);
  /// What a call does with the object that this argument names or points to.
  Access accessOf(const clang::FunctionDecl *Callee, unsigned Index);

private:
  std::map<const void *, Mutations> Known;
  llvm::SmallSetVector<const clang::FunctionDecl *, 16> Open;
};

/// Empty for an indirect call or an operator.
llvm::StringRef calleeName(const clang::CallExpr &Call);
/// Whether this is one of the runtime's `cudaLaunch...Kernel...` functions.
bool isLaunchFunction(const clang::CallExpr &Call);
/// Whether it is `std::move`, `std::forward` or the like.
bool returnsItsArgument(const clang::CallExpr &Call);
/// Whether this operator call gives its left side the value of its right.
bool isPlainAssignment(const clang::CallExpr &Call);
/// A `std::pair` of numbers or plain structs.
bool isPlainPair(const clang::CXXRecordDecl &Class);
bool isTensor(clang::QualType T);
bool isFromLibrary(const clang::FunctionDecl &F);
/// The body that a call certainly runs, if the file has it.
const clang::FunctionDecl *definitionOf(const clang::FunctionDecl *Callee);

} // namespace cuda2ir
