// Follows a host function from its start, and into the functions that it calls.
// Each value is a formula over the function's inputs, and is certain only if it
// is a constant. Where paths join, a value chooses between theirs. A loop is
// walked once, with whatever it assigns unknown.

#pragma once

#include "Frontend/Launches/ArchDependence.h"
#include "Frontend/Launches/HostValue.h"
#include "Frontend/Launches/Mutations.h"

#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/MapVector.h"

#include <set>

namespace cuda2ir {

class HostInterpreter;

class HostObserver {
public:
  virtual ~HostObserver() = default;

  /// Whether running F may launch a kernel or set one's attributes.
  virtual bool leadsToLaunch(const clang::FunctionDecl &F) = 0;
  /// Whether to follow a call of such a function.
  virtual bool follows(const clang::FunctionDecl &F) = 0;
  /// Told of each call that may be reached and is not followed. The arguments
  /// of `<<<...>>>` come after those of the call.
  virtual void onCall(const clang::CallExpr &Call, const HostValue &Callee,
                      llvm::ArrayRef<HostValue> Arguments,
                      HostInterpreter &Host) = 0;
};

class HostInterpreter {
public:
  HostInterpreter(const clang::ASTContext &AST, ArchDependence &Arch,
                  MutationAnalysis &Analysis, HostObserver &Observer)
      : AST(AST), Arch(Arch), Analysis(Analysis), Observer(Observer) {}

  /// Runs F with its parameters as inputs.
  void run(const clang::FunctionDecl &F);

  /// The object that a pointer names, if it is a variable of this call.
  HostValue dereference(const HostValue &Pointer);
  HostValue member(const HostValue &Object, const clang::FieldDecl &Field);
  /// The conditions under which the present point is reached.
  llvm::ArrayRef<FormulaRef> path() const { return Path; }
  /// The calls under way, from the innermost to the first whose caller is not
  /// known.
  llvm::SmallVector<const clang::FunctionDecl *> callStack() const;

  /// Known values that an earlier `if` compared with an unknown limit.
  std::set<uint64_t> Tested;
  /// Known left operands of `%`, `&` and `-`, which may compute a remainder.
  std::set<uint64_t> Remainders;
  uint64_t Steps = 0; ///< How many expressions were evaluated.

private:
  /// A point that the walk can be taken back to.
  struct Mark {
    size_t Changes, Conditions;
  };
  /// What one way from a mark has changed and assumed.
  struct Branch {
    bool IsReachable;
    FormulaRef Condition;
    std::vector<FormulaRef> Assumed;
    llvm::MapVector<const clang::VarDecl *, HostValue> Changed;
  };
  /// A statement that `break` leaves.
  struct BreakTarget {
    Mark Start;
    std::vector<Branch> Exits;
  };
  /// One call. A null variable stands for `*this`.
  struct Frame {
    const clang::FunctionDecl &Function;
    const Mutations &All;
    Frame *Caller;
    bool IsEntry; ///< Whether it was started with unknown arguments.
    unsigned Number;
    size_t FirstCondition;
    llvm::DenseMap<const clang::VarDecl *, HostValue> Values =
        decltype(Values)();
    /// The earlier value of each change, for going back to a mark.
    std::vector<std::pair<const clang::VarDecl *, HostValue>> Trail;
    BreakTarget *Breaks = nullptr;
    bool IsTesting = false; ///< In the condition of an `if`.
    /// Each holds the result, `*this` and the parameters as its fields.
    std::vector<std::pair<Branch, HostValue>> Returns;
  };
  /// A variable, or a field or an element within it.
  struct Location {
    const clang::VarDecl *Var = nullptr;
    /// Each index, and whether it is into a union.
    llvm::SmallVector<std::pair<unsigned, bool>> Indices;
  };

  // HostState.cpp: variables, inputs and paths.
  HostValue input(Formula::KindType Kind, std::string Name, clang::QualType T);
  HostValue freshInput(Formula::KindType Kind, llvm::StringRef Name,
                       clang::QualType T);
  FormulaRef conditionOf(const HostValue &V);
  HostValue read(const clang::VarDecl *Var);
  HostValue readOutside(const clang::VarDecl &Var);
  void store(const clang::VarDecl *Var, HostValue V);
  void set(const clang::VarDecl *Var, HostValue V);
  std::optional<Location> locate(const clang::Expr *E);
  void assign(const clang::Expr *Target, HostValue V);
  void forget(const Mutations &Changes);
  void assume(const FormulaRef &Condition);
  Mark mark() const { return {Top->Trail.size(), Path.size()}; }
  Branch since(Mark Start);
  void goBack(Mark Start);
  Branch explore(const FormulaRef &Condition, llvm::function_ref<void()> Run);
  void join(std::vector<Branch> Branches);
  void branch(const FormulaRef &Condition, llvm::function_ref<void()> Then,
              llvm::function_ref<void()> Else);

  // HostInterpreter.cpp: statements.
  void execute(const clang::Stmt *Statement);
  void declare(const clang::VarDecl &Var);
  void executeSwitch(const clang::SwitchStmt &Switch);
  void executeLoop(const clang::Stmt &Loop);
  void unroll(const clang::Expr *Condition, const clang::Stmt *Body,
              const clang::Expr *Step, unsigned Left, const Mutations &Changes);
  void executeUnordered(const clang::Stmt &Statement);
  void leave(const HostValue &Result);

  // HostExpressions.cpp
  HostValue evaluate(const clang::Expr *E);
  HostValue compute(const clang::Expr *E);
  HostValue evaluateCast(const clang::CastExpr &Cast);
  HostValue evaluateUnary(const clang::UnaryOperator &Unary);
  HostValue evaluateBinary(const clang::BinaryOperator &Binary);
  HostValue evaluateElement(const clang::ArraySubscriptExpr &Element);
  HostValue evaluateList(const clang::InitListExpr &List);
  HostValue evaluateConstant(const clang::Expr *E);
  HostValue number(int64_t N, clang::QualType T) const;

  // HostCalls.cpp
  HostValue evaluateConstruction(const clang::CXXConstructExpr &Construct);
  HostValue evaluateCall(const clang::CallExpr &Call);
  HostValue foldCall(const clang::CallExpr &Call,
                     llvm::ArrayRef<HostValue> Arguments);
  const clang::FunctionDecl *toFollow(const clang::FunctionDecl *Callee);
  HostValue enter(const clang::FunctionDecl &F, HostValue Object,
                  llvm::ArrayRef<HostValue> Arguments, bool IsEntry);
  HostValue call(const clang::Expr &Call, const clang::FunctionDecl *Callee,
                 const clang::FunctionDecl *Definition, const HostValue &Object,
                 llvm::ArrayRef<const clang::Expr *> Written,
                 llvm::MutableArrayRef<HostValue> Arguments);

  // HostLibrary.cpp: functions that are known by their names.
  std::optional<HostValue> callLibrary(const clang::CallExpr &Call,
                                       const HostValue &Object,
                                       llvm::ArrayRef<HostValue> Arguments);
  std::optional<HostValue> callTensor(const clang::CallExpr &Call,
                                      const HostValue &Tensor,
                                      llvm::ArrayRef<HostValue> Arguments);
  HostValue resultOfUnknown(const clang::CallExpr &Call,
                            const HostValue &Object,
                            llvm::ArrayRef<HostValue> Arguments);

  const clang::ASTContext &AST;
  ArchDependence &Arch;
  MutationAnalysis &Analysis;
  HostObserver &Observer;

  Frame *Top = nullptr;
  bool Reachable = true;
  std::vector<FormulaRef> Path;
  unsigned Frames = 0, Depth = 0;
  uint64_t Allocations = 0;
  /// The step at which the outermost helper under way stops following calls.
  uint64_t HelperDeadline = 0;
  /// The values of the variables that no frame holds.
  llvm::DenseMap<const clang::VarDecl *, HostValue> Outside;
  llvm::StringMap<unsigned> NameCounts;
  std::map<size_t, HostValue> Results, Folded; ///< By a hash of the call.
  /// The sides of each tensor that were read, and its number of elements.
  struct TensorShape {
    std::map<int64_t, FormulaRef> Sides;
    FormulaRef Elements;
  };
  llvm::StringMap<TensorShape> Tensors;
};

} // namespace cuda2ir
