// Follows one host function from its start, keeping the local values that are
// certain. Where paths join it keeps what they agree on, and before a loop it
// forgets whatever the loop assigns.

#ifndef CUDA2IR_FRONTEND_LAUNCHES_HOSTINTERPRETER_H
#define CUDA2IR_FRONTEND_LAUNCHES_HOSTINTERPRETER_H

#include "Frontend/Launches/ArchDependence.h"
#include "Frontend/Launches/HostValue.h"
#include "Frontend/Launches/Mutations.h"

#include <set>

namespace clang {
class CXXConstructExpr;
class FunctionDecl;
class IfStmt;
class LambdaExpr;
} // namespace clang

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

  /// Values that an `if` so far has held against a limit that we do not know.
  std::set<uint64_t> Tested;
  /// The dividends whose remainder the function takes, or which it diminishes.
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
  /// How a `case` of the innermost `switch` is entered.
  const State *AtCase = nullptr;
};

} // namespace cuda2ir

#endif
