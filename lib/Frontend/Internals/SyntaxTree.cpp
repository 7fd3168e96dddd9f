#include "Frontend/Internals/Internals.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/Builtins.h"
#include "clang/Frontend/CompilerInstance.h"

using namespace clang;

namespace cuda2ir {

void dropBody(FunctionDecl &F) { F.setLazyBody(0); }

void forgetEvaluatedValue(VarDecl &Var) {
  Var.getEvaluatedStmt()->WasEvaluated = false;
}

void widenEnum(EnumDecl &Enum) {
  unsigned Width = Enum.getASTContext().getIntWidth(Enum.getIntegerType());
  // Clang asserts that an enumeration is incomplete when it is completed.
  Enum.setCompleteDefinition(false);
  Enum.completeDefinition(Enum.getIntegerType(), Enum.getPromotionType(),
                          Width - 1, Width);
}

void makeNonEmpty(const CXXRecordDecl &Class) {
  auto *Changed = const_cast<CXXRecordDecl *>(&Class);
  ASTContext &AST = Class.getASTContext();
  auto *Field = FieldDecl::Create(AST, Changed, {}, {}, nullptr, AST.CharTy,
                                  nullptr, nullptr, false, ICIS_NoInit);
  Field->setAccess(AS_private);
  Changed->addDecl(Field);
  // The field cannot stay: Clang pairs each field of a closure with a capture.
  Changed->removeDecl(Field);
}

void setFirstEnumerator(CXXRecordDecl &Class, unsigned Value) {
  ASTContext &AST = Class.getASTContext();
  for (Decl *Member : Class.decls())
    if (auto *Enum = dyn_cast<EnumDecl>(Member))
      Enum->enumerator_begin()->setInitVal(AST,
                                           AST.MakeIntValue(Value, AST.IntTy));
}

bool isRecoveredVariadicArgument(const Expr &Argument) {
  const auto *Comma = dyn_cast<BinaryOperator>(&Argument);
  const auto *Trap = Comma ? dyn_cast<CallExpr>(Comma->getLHS()) : nullptr;
  return Trap && Trap->getBuiltinCallee() == Builtin::BI__builtin_trap &&
         Trap->getBeginLoc() == Comma->getRHS()->getBeginLoc();
}

void resetBeforeCodeGen(CompilerInstance &CI) {
  // CodeGen would emit these in an order that changes from run to run. We emit
  // every device variable anyway.
  CI.getASTContext().CUDADeviceVarODRUsedByHost.clear();
  CI.getLangOpts().NoBuiltinFuncs.clear();
  CI.getTargetOpts().SDKVersion = {};
}

} // namespace cuda2ir
