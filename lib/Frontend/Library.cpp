#include "Frontend/Library.h"

#include "Frontend/DeviceCode.h"
#include "Frontend/Dialect/Dialect.h"

#include "clang/AST/Attr.h"

using namespace clang;

namespace cuda2ir {

static const FunctionDecl *instanceIn(const VarDecl &Variable) {
  if (!Variable.getIdentifier() ||
      !Variable.getName().starts_with(InstancePrefix) || !Variable.hasInit())
    return nullptr;
  const auto *Address =
      dyn_cast<UnaryOperator>(Variable.getInit()->IgnoreCasts());
  const auto *Name =
      Address ? dyn_cast<DeclRefExpr>(Address->getSubExpr()) : nullptr;
  return Name ? dyn_cast<FunctionDecl>(Name->getDecl()) : nullptr;
}

static bool isWanted(const FunctionDecl &F, const CompileOptions &Options) {
  ASTContext &AST = F.getASTContext();
  if (AST.getSourceManager().isInSystemHeader(F.getLocation()))
    return false;
  return !isDiscardableGVALinkage(AST.GetGVALinkageForFunction(&F)) ||
         llvm::any_of(Options.Kernels, [&](const std::string &Selector) {
           return selects(Selector, describeKernel(F));
         });
}

llvm::DenseSet<const Decl *>
findLibraryFunctions(ArrayRef<DeclaratorDecl *> Definitions,
                     const CompileOptions &Options) {
  llvm::DenseSet<const Decl *> Found;
  for (const DeclaratorDecl *D : Definitions) {
    const auto *Variable = dyn_cast<VarDecl>(D);
    const FunctionDecl *F =
        Variable ? instanceIn(*Variable) : cast<FunctionDecl>(D);
    if (F && F->hasBody() && !F->hasAttr<CUDAGlobalAttr>() &&
        declaredSpace(*F).Device && (Variable || isWanted(*F, Options)))
      Found.insert(F->getCanonicalDecl());
  }
  return Found;
}

} // namespace cuda2ir
