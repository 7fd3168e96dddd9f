// Follows one host function from its start, keeping the local values that are
// certain. Where paths join it keeps what they agree on, and before a loop it
// forgets whatever the loop assigns.

#pragma once

#include "Frontend/ClangFwd.h"
#include "Frontend/Launches/ArchDependence.h"
#include "Frontend/Launches/HostValue.h"
#include "Frontend/Launches/Mutations.h"

#include <set>

namespace cuda2ir {

class HostInterpreter {
public:
  /// Told of each call that may be reached, while `evaluate` gives the values
  /// at that point.
  using Observer =
      llvm::function_ref<void(const clang::CallExpr &, HostInterpreter &)>;

  HostInterpreter(const clang::FunctionDecl &F, ArchDependence &Arch,
                  Observer OnCall = nullptr, unsigned Depth = 0);

  /// Returns the function's value.
  HostValue run(llvm::ArrayRef<HostValue> Arguments = {});
  HostValue evaluate(const clang::Expr *E);

  /// Known values that an earlier `if` compared with an unknown limit.
  std::set<uint64_t> Tested;
  /// Known left operands of `%`, `&` and `-`, which may compute a remainder.
  std::set<uint64_t> Remainders;

private:
  struct State {
    llvm::DenseMap<const clang::VarDecl *, HostValue> Values;
    bool Reachable = true;
  };

  // HostInterpreter.cpp
  void execute(const clang::Stmt *Statement);
  void executeIf(const clang::IfStmt &If);
  void executeUnordered(const clang::Stmt &Statement);
  void executeExpression(const clang::Expr *E);
  void observe(const clang::Stmt *Node);
  void assign(const clang::Expr *Target, HostValue V);
  void set(const clang::VarDecl *Var, HostValue V);
  void forget(const Mutations &Changes);
  void join(const State &Other);
  void noteTested(const clang::Expr *Condition);

  // HostExpressions.cpp
  HostValue evaluateVariable(const clang::VarDecl &Var);
  HostValue evaluateUnary(const clang::UnaryOperator &Unary);
  HostValue evaluateBinary(const clang::BinaryOperator &Binary);
  HostValue evaluateConstruction(const clang::CXXConstructExpr &Construct);
  HostValue evaluateCall(const clang::CallExpr &Call);
  HostValue evaluateConstant(const clang::Expr *E);
  HostValue number(uint64_t N, clang::QualType T) const;

  const clang::FunctionDecl &Function;
  const clang::ASTContext &AST;
  ArchDependence &Arch;
  Observer OnCall;
  unsigned Depth;

  Mutations All;
  State Now;
  /// The `const` variables that were evaluated from their initialisers.
  llvm::DenseMap<const clang::VarDecl *, HostValue> Constants;
  std::optional<HostValue> Returned;
  /// The state on entry to any `case` of the innermost `switch`.
  const State *AtCase = nullptr;
};

} // namespace cuda2ir
