#include "Frontend/Launches/Mutations.h"

#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace cuda2ir {
namespace {

/// What the code around an expression does with the object that it names.
enum class Access { Read, Write, Any };

bool isReadOnly(QualType Parameter) {
  return Parameter->isPointerOrReferenceType() &&
         Parameter->getPointeeType().isConstQualified();
}

class MutationFinder {
public:
  Mutations Found;

  void visit(const Stmt *Node, Access How = Access::Any) {
    if (!Node || isa<UnaryExprOrTypeTraitExpr>(Node))
      return;
    if (const auto *Reference = dyn_cast<DeclRefExpr>(Node))
      return note(Reference, How);
    if (const auto *Member = dyn_cast<MemberExpr>(Node))
      return visit(Member->getBase(), How);
    if (const auto *Cast = dyn_cast<CastExpr>(Node)) {
      bool Reads = Cast->getCastKind() == CK_LValueToRValue ||
                   Cast->getCastKind() == CK_ToVoid;
      return visit(Cast->getSubExpr(), Reads ? Access::Read : How);
    }
    if (const auto *Unary = dyn_cast<UnaryOperator>(Node))
      return Unary->isIncrementDecrementOp()
                 ? write(Unary->getSubExpr(), Unary, How)
                 : visit(Unary->getSubExpr(),
                         Unary->getOpcode() == UO_AddrOf && How == Access::Read
                             ? How
                             : Access::Any);
    if (const auto *Binary = dyn_cast<BinaryOperator>(Node);
        Binary && Binary->isAssignmentOp()) {
      write(Binary->getLHS(), Binary, How);
      return visit(Binary->getRHS());
    }
    if (const auto *Call = dyn_cast<CallExpr>(Node))
      return visitCall(Call, How);
    if (const auto *Construct = dyn_cast<CXXConstructExpr>(Node))
      return visitArguments(Construct->getConstructor(),
                            {Construct->getArgs(), Construct->getNumArgs()});
    if (const auto *Lambda = dyn_cast<LambdaExpr>(Node))
      return visitLambda(Lambda);
    if (const auto *Declarations = dyn_cast<DeclStmt>(Node)) {
      for (const Decl *D : Declarations->decls())
        if (const auto *Var = dyn_cast<VarDecl>(D))
          visitInitializer(Var);
      return;
    }

    // Some expressions yield their operand itself. Statements discard values.
    bool Passes =
        isa<ParenExpr, ConditionalOperator, FullExpr, MaterializeTemporaryExpr,
            InitListExpr>(Node) ||
        (isa<BinaryOperator>(Node) && cast<BinaryOperator>(Node)->isCommaOp());
    bool Drops = !isa<Expr, ReturnStmt, AsmStmt>(Node);
    for (const Stmt *Child : Node->children())
      visit(Child, Passes ? How : Drops ? Access::Read : Access::Any);
  }

  /// An array of addresses that only launch functions see changes nothing.
  void finish() {
    for (const VarDecl *Array : ArgumentArrays)
      visit(Array->getInit(),
            Found.Escaped.contains(Array) || Found.Assigned.contains(Array)
                ? Access::Any
                : Access::Read);
  }

private:
  void note(const DeclRefExpr *Reference, Access How) {
    const auto *Var = dyn_cast<VarDecl>(Reference->getDecl());
    if (!Var || How == Access::Read || Var->getType().isConstQualified())
      return;
    // A lambda may run at any time.
    if (How == Access::Any || Reference->refersToEnclosingVariableOrCapture())
      Found.Escaped.insert(Var);
    Found.Assigned.insert(Var);
  }

  void write(const Expr *Target, const Expr *Whole, Access How) {
    visit(Target,
          Whole->isGLValue() && How == Access::Any ? How : Access::Write);
  }

  void visitInitializer(const VarDecl *Var) {
    QualType T = Var->getType();
    if (T->isArrayType() &&
        T->getPointeeOrArrayElementType()->isVoidPointerType())
      ArgumentArrays.push_back(Var);
    else
      visit(Var->getInit(), isReadOnly(T) ? Access::Read : Access::Any);
  }

  void visitLambda(const LambdaExpr *Lambda) {
    for (auto [Capture, Init] :
         llvm::zip(Lambda->captures(), Lambda->capture_inits()))
      visit(Init, Lambda->isInitCapture(&Capture) || Lambda->isGenericLambda()
                      ? Access::Any
                      : Access::Read);
    visit(Lambda->getBody());
  }

  void visitArguments(const FunctionDecl *Callee,
                      ArrayRef<const Expr *> Arguments) {
    for (auto [Index, Argument] : llvm::enumerate(Arguments))
      visit(Argument, Callee && Index < Callee->getNumParams() &&
                              isReadOnly(Callee->getParamDecl(Index)->getType())
                          ? Access::Read
                          : Access::Any);
  }

  void visitCall(const CallExpr *Call, Access How) {
    ArrayRef<const Expr *> Arguments(Call->getArgs(), Call->getNumArgs());
    if (isLaunchFunction(*Call)) {
      // They copy what they are given, and a kernel cannot reach our stack.
      for (const Expr *Argument : Arguments)
        visit(Argument, Access::Read);
      return;
    }
    if (const auto *Launch = dyn_cast<CUDAKernelCallExpr>(Call))
      visit(Launch->getConfig());
    const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Call->getCalleeDecl());
    bool KeepsObject = Method && Method->isConst();
    if (Method && isa<CXXOperatorCallExpr>(Call) && Method->isTrivial())
      write(Arguments.consume_front(), Call, How);
    else if (Method && isa<CXXOperatorCallExpr>(Call))
      visit(Arguments.consume_front(),
            KeepsObject ? Access::Read : Access::Any);
    visit(Call->getCallee(), KeepsObject ? Access::Read : Access::Any);
    visitArguments(Call->getDirectCallee(), Arguments);
  }

  SmallVector<const VarDecl *> ArgumentArrays;
};

} // namespace

StringRef calleeName(const CallExpr &Call) {
  const FunctionDecl *Callee = Call.getDirectCallee();
  return Callee && Callee->getIdentifier() ? Callee->getName() : "";
}

bool isLaunchFunction(const CallExpr &Call) {
  StringRef Name = calleeName(Call);
  Name.consume_back("_ptsz");
  return llvm::is_contained<StringRef>(
      {"cudaLaunchKernel", "cudaLaunchCooperativeKernel", "cudaLaunchKernelEx",
       "cudaLaunchKernelExC"},
      Name);
}

Mutations findMutations(const Stmt *Code) {
  MutationFinder Finder;
  Finder.visit(Code, Access::Read);
  Finder.finish();
  return std::move(Finder.Found);
}

} // namespace cuda2ir
