// nvcc lets a `__shared__` object have a constructor, which never runs:
//
//   __shared__ cuda::barrier<cuda::thread_scope_block> Barrier;
//
// Clang refuses that while it parses. So Sema sees a `__device__` variable,
// which gets Clang's `shared` attribute only just before CodeGen.

#include "Frontend/Dialect/Dialect.h"

#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Sema/Sema.h"
#include "clang/Sema/SemaCUDA.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"

using namespace clang;

namespace cuda2ir {
namespace {

bool anyDeclarationHas(const VarDecl &Var, Specifier Which) {
  return llvm::any_of(
      Var.redecls(), [&](const VarDecl *D) { return hasSpecifier(*D, Which); });
}

void checkShared(Sema &S, const VarDecl &Var) {
  const Expr *Init = Var.getInit();
  const auto *Construct = dyn_cast_or_null<CXXConstructExpr>(Init);
  if (Init && (!Construct || (Construct->getParenOrBraceRange().isValid() &&
                              Construct->getNumArgs())))
    reportCustom(S.Diags, Var.getLocation(),
                 "a __shared__ variable cannot have an initializer");
  else if (Var.hasExternalStorage() && !Var.getType()->isIncompleteArrayType())
    reportLeniency(
        S.Diags, Var.getLocation(),
        "an extern __shared__ variable that is no array of unknown size");
  else if (Construct && (!runsOnDevice(*Construct->getConstructor()) ||
                         !S.CUDA().isEmptyConstructor(
                             Var.getLocation(), Construct->getConstructor())))
    reportLeniency(S.Diags, Var.getLocation(),
                   "the constructor of a __shared__ object does not run");
}

} // namespace

bool isDeviceVariable(const VarDecl &Var) {
  const auto *Constant = Var.getAttr<CUDAConstantAttr>();
  return !anyDeclarationHas(Var, Specifier::Shared) &&
         (Var.hasAttr<CUDADeviceAttr>() ||
          (Constant && !Constant->isImplicit()));
}

bool isManaged(const VarDecl &Var) {
  return anyDeclarationHas(Var, Specifier::Managed);
}

void addSharedAttribute(VarDecl &Var) {
  if (Var.isTemplated() || Var.hasAttr<CUDASharedAttr>() ||
      !anyDeclarationHas(Var, Specifier::Shared))
    return;
  for (VarDecl *Declaration : Var.redecls()) {
    Declaration->dropAttrs<CUDADeviceAttr, CUDAConstantAttr>();
    Declaration->addAttr(CUDASharedAttr::Create(Var.getASTContext()));
  }
}

void finishMemorySpace(Sema &S, VarDecl &Var) {
  addSharedAttribute(Var);
  if (Var.hasAttr<CUDASharedAttr>())
    return checkShared(S, Var);
  if (Var.hasLocalStorage()) {
    if (Var.hasAttr<CUDADeviceAttr>())
      reportCustom(S.Diags, Var.getLocation(),
                   "a local variable in device memory must be static");
    return;
  }
  // A static local of device code is in device memory without saying so.
  if (Var.isStaticLocal() && Var.hasInit() && !Var.hasAttr<CUDADeviceAttr>() &&
      !Var.hasAttr<CUDAConstantAttr>())
    Var.addAttr(CUDADeviceAttr::CreateImplicit(S.Context));
  if (Var.isStaticLocal() || isDeviceVariable(Var))
    S.CUDA().checkAllowedInitializer(&Var);
  // Sema puts `__device__ const` in constant memory, and nvcc in global memory.
  if (Var.hasAttr<CUDADeviceAttr>())
    for (VarDecl *Declaration : Var.redecls())
      if (const auto *Constant = Declaration->getAttr<CUDAConstantAttr>();
          Constant && Constant->isImplicit())
        Declaration->dropAttr<CUDAConstantAttr>();
}

void markManaged(llvm::GlobalValue &Variable) {
  llvm::LLVMContext &Context = Variable.getContext();
  Variable.getParent()
      ->getOrInsertNamedMetadata("nvvm.annotations")
      ->addOperand(llvm::MDNode::get(
          Context, {llvm::ValueAsMetadata::get(&Variable),
                    llvm::MDString::get(Context, "managed"),
                    llvm::ValueAsMetadata::get(llvm::ConstantInt::get(
                        llvm::Type::getInt32Ty(Context), 1))}));
}

} // namespace cuda2ir
