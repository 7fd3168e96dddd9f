#include "Frontend/Launches/Mutations.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cuda2ir {
namespace {

bool isReadOnly(QualType Parameter) {
  return Parameter->isPointerOrReferenceType() &&
         Parameter->getPointeeType().isConstQualified();
}

/// A launch's configuration, through whose pointers the launch only reads.
bool isLaunchConfig(QualType T) {
  const RecordDecl *Record = T->getAsRecordDecl();
  return Record && Record->getName() == "cudaLaunchConfig_st";
}

bool isLaunchAttributes(const Expr *E) {
  const auto *Member = dyn_cast<MemberExpr>(E);
  return Member && isLaunchConfig(Member->getBase()->getType());
}

class MutationFinder {
public:
  explicit MutationFinder(MutationAnalysis &Analysis) : Analysis(Analysis) {}

  Mutations Found;

  void visit(const Stmt *Node, Access How = Access::Any) {
    if (!Node || isa<UnaryExprOrTypeTraitExpr>(Node))
      return;
    count(*Node);
    if (const auto *Reference = dyn_cast<DeclRefExpr>(Node)) {
      if (const auto *Var = dyn_cast<VarDecl>(Reference->getDecl());
          Var && !Var->getType().getNonReferenceType().isConstQualified())
        note(Var, How, Reference->refersToEnclosingVariableOrCapture());
      return;
    }
    if (isa<CXXThisExpr>(Node))
      return note(nullptr, How, InLambda);
    if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Node)) {
      visit(Element->getIdx());
      return visit(Element->getBase(), How);
    }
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
                         Unary->getOpcode() == UO_AddrOf ? How : Access::Any);
    if (const auto *Binary = dyn_cast<BinaryOperator>(Node);
        Binary && Binary->isAssignmentOp()) {
      write(Binary->getLHS(), Binary, How);
      return visit(Binary->getRHS(), isLaunchAttributes(Binary->getLHS())
                                         ? Access::Read
                                         : Access::Any);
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
  void count(const Stmt &Node) {
    ++Found.Nodes;
    Found.Loops += isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(Node);
    Found.HasJumps |= isa<BreakStmt, ContinueStmt, GotoStmt>(Node);
    Found.HasLabels |= isa<LabelStmt>(Node);
    Found.HasErrors |= isa<Expr>(Node) && cast<Expr>(Node).containsErrors();
  }

  void note(const VarDecl *Var, Access How, bool IsCaptured) {
    if (How == Access::Read)
      return;
    // A lambda may run at any time.
    if (How == Access::Any || IsCaptured)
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
      visit(Var->getInit(),
            isReadOnly(T) || isLaunchConfig(T) ? Access::Read : Access::Any);
  }

  void visitLambda(const LambdaExpr *Lambda) {
    for (auto [Capture, Init] :
         llvm::zip(Lambda->captures(), Lambda->capture_inits()))
      visit(Init, Lambda->isInitCapture(&Capture) ? Access::Any : Access::Read);
    llvm::SaveAndRestore Inside(InLambda, true);
    if (!Lambda->isGenericLambda())
      return visit(Lambda->getBody());
    for (const FunctionDecl *Instance :
         Lambda->getDependentCallOperator()->specializations())
      visit(Instance->getBody());
  }

  void visitArguments(const FunctionDecl *Callee,
                      ArrayRef<const Expr *> Arguments) {
    for (auto [Index, Argument] : llvm::enumerate(Arguments))
      visit(Argument, Analysis.accessOf(Callee, Index));
  }

  void visitCall(const CallExpr *Call, Access How) {
    ArrayRef<const Expr *> Arguments(Call->getArgs(), Call->getNumArgs());
    if (returnsItsArgument(*Call))
      return visit(Arguments[0], How);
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
    if (isPlainAssignment(*Call))
      write(Arguments.consume_front(), Call, How);
    else if (Method && isa<CXXOperatorCallExpr>(Call))
      visit(Arguments.consume_front(),
            KeepsObject ? Access::Read : Access::Any);
    visit(Call->getCallee(), KeepsObject ? Access::Read : Access::Any);
    visitArguments(Call->getDirectCallee(), Arguments);
  }

  MutationAnalysis &Analysis;
  SmallVector<const VarDecl *> ArgumentArrays;
  bool InLambda = false;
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

bool returnsItsArgument(const CallExpr &Call) {
  return Call.getNumArgs() == 1 && Call.isGLValue() &&
         llvm::is_contained<StringRef>({"forward", "move", "as_const"},
                                       calleeName(Call)) &&
         isFromLibrary(*Call.getDirectCallee());
}

bool isTensor(QualType T) {
  const auto *Class = T->getAsCXXRecordDecl();
  return Class &&
         (Class->getName() == "Tensor" || Class->getName() == "TensorBase");
}

bool isPlainPair(const CXXRecordDecl &Class) {
  return Class.getName() == "pair" && Class.isInStdNamespace() &&
         llvm::all_of(Class.fields(), [&](const FieldDecl *Field) {
           QualType T = Field->getType();
           return !T->isPointerOrReferenceType() &&
                  T.isTriviallyCopyableType(Class.getASTContext());
         });
}

bool isPlainAssignment(const CallExpr &Call) {
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Call.getCalleeDecl());
  return Method && isa<CXXOperatorCallExpr>(Call) &&
         Method->getOverloadedOperator() == OO_Equal &&
         (Method->isTrivial() ||
          (isFromLibrary(*Method) && isTensor(Call.getArg(0)->getType()) &&
           isTensor(Call.getArg(1)->getType())));
}

bool isFromLibrary(const FunctionDecl &F) {
  const SourceManager &SM = F.getASTContext().getSourceManager();
  SourceLocation Declared = F.getFirstDecl()->getLocation();
  // PyTorch's folders are usually given with -I.
  for (const DeclContext *In = F.getDeclContext(); In; In = In->getParent())
    if (const auto *Space = dyn_cast<NamespaceDecl>(In);
        Space && Space->getParent()->isTranslationUnit() &&
        llvm::is_contained<StringRef>({"at", "c10", "torch"},
                                      Space->getName()) &&
        !SM.isInMainFile(Declared))
      return true;
  return F.getBuiltinID() || SM.isInSystemHeader(Declared);
}

const FunctionDecl *definitionOf(const FunctionDecl *Callee) {
  const FunctionDecl *Definition = Callee ? Callee->getDefinition() : nullptr;
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Definition);
  return Definition && Definition->getBody() && !Callee->isWeak() &&
                 !(Method && Method->isVirtual())
             ? Definition
             : nullptr;
}

const Mutations &MutationAnalysis::of(const Stmt *Code) {
  if (auto Found = Known.find(Code); Found != Known.end())
    return Found->second;
  MutationFinder Finder(*this);
  Finder.visit(Code, Access::Read);
  Finder.finish();
  return Known[Code] = std::move(Finder.Found);
}

const Mutations &MutationAnalysis::of(const FunctionDecl &Definition) {
  if (auto Found = Known.find(&Definition); Found != Known.end())
    return Found->second;
  Open.insert(&Definition);
  MutationFinder Finder(*this);
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Definition))
    for (const CXXCtorInitializer *Initializer : Constructor->inits())
      Finder.visit(Initializer->getInit());
  Finder.visit(Definition.getBody(), Access::Read);
  Finder.finish();
  Open.pop_back();
  return Known[&Definition] = std::move(Finder.Found);
}

Access MutationAnalysis::accessOf(const FunctionDecl *Callee, unsigned Index) {
  if (!Callee || Index >= Callee->getNumParams())
    return Access::Any;
  QualType T = Callee->getParamDecl(Index)->getType();
  const auto *Constructor = dyn_cast<CXXConstructorDecl>(Callee);
  if (isReadOnly(T) || Callee->isTrivial() ||
      (Constructor &&
       (Constructor->isCopyOrMoveConstructor() ||
        isPlainPair(*Constructor->getParent())) &&
       isFromLibrary(*Callee)))
    return Access::Read;
  if (isFromLibrary(*Callee)) {
    // These store a result, and do not keep its address.
    StringRef Name = Callee->getIdentifier() ? Callee->getName() : "";
    for (StringRef Prefix : {"cudaMalloc", "cudaHostAlloc", "cudaGet",
                             "cudaDeviceGet", "cudaOccupancy", "cudaFuncGet"})
      if (Name.starts_with(Prefix))
        return Access::Write;
    return Access::Any;
  }
  constexpr unsigned MaxDepth = 16;
  const FunctionDecl *Definition = definitionOf(Callee);
  if (!T->isReferenceType() || !Definition || Open.contains(Definition) ||
      Open.size() > MaxDepth)
    return Access::Any;
  const Mutations &Inside = of(*Definition);
  const VarDecl *Parameter = Definition->getParamDecl(Index);
  return Inside.HasErrors || Inside.Escaped.contains(Parameter) ? Access::Any
         : Inside.Assigned.contains(Parameter)                  ? Access::Write
                                                                : Access::Read;
}

} // namespace cuda2ir
