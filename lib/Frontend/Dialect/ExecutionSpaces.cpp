// To nvcc an execution space is no part of a function's type: the specifiers of
// all its declarations add up, and matter only for what device code reaches.
//
//   int clamp(int);
//   __host__ __device__ int clamp(int v) { ... }   // one function to nvcc,
//                                                  // a bad overload to Clang
//
// So the prelude makes every function `__host__ __device__` for Sema, which
// leaves plain C++ lookup and overloading. This file reads the specifiers.

#include "Frontend/Dialect/Dialect.h"

#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace cuda2ir {
namespace {

ExecutionSpace writtenSpace(const FunctionDecl &F) {
  auto Explicit = [](const Attr *A) { return A && !A->isImplicit(); };
  return {
      hasSpecifier(F, Specifier::Host) || Explicit(F.getAttr<CUDAHostAttr>()),
      hasSpecifier(F, Specifier::Device) ||
          Explicit(F.getAttr<CUDADeviceAttr>()) || F.hasAttr<CUDAGlobalAttr>()};
}

const FunctionDecl *enclosingFunction(const FunctionDecl &F) {
  const auto *Method = dyn_cast<CXXMethodDecl>(&F);
  return Method ? Method->getParent()->isLocalClass() : nullptr;
}

const FunctionDecl *patternOf(const FunctionDecl &F) {
  if (const FunctionTemplateDecl *Template = F.getPrimaryTemplate())
    return Template->getTemplatedDecl();
  if (const FunctionTemplateDecl *Own = F.getDescribedFunctionTemplate())
    if (const auto *Member = Own->getInstantiatedFromMemberTemplate())
      return Member->getTemplatedDecl();
  return F.getInstantiatedFromMemberFunction();
}

/// The parts of the C++ library that nvcc lets device code call.
bool isDeviceLibrary(const FunctionDecl &F) {
  const DeclContext *Scope = F.getDeclContext();
  if (const auto *Class = dyn_cast<CXXRecordDecl>(Scope))
    return Class->isInStdNamespace() && Class->getName() == "initializer_list";
  if (F.isReplaceableGlobalAllocationFunction() ||
      F.isReservedGlobalPlacementOperator())
    return true;
  if (!F.isInStdNamespace() || !F.getIdentifier())
    return false;
  if (F.getName() == "move" || F.getName() == "forward")
    return F.getNumParams() == 1;
  const SourceManager &SM = F.getASTContext().getSourceManager();
  StringRef File = llvm::sys::path::filename(
      SM.getFilename(SM.getFileLoc(F.getFirstDecl()->getLocation())));
  return llvm::is_contained<StringRef>(
      {"cmath", "std_abs.h", "initializer_list"}, File);
}

bool isDeclaredHostOnly(const FunctionDecl &F) {
  if (declaredSpace(F).Device || F.isImplicit() || !F.isUserProvided() ||
      isDeviceLibrary(F))
    return false;
  // A lambda without specifiers runs wherever it is called.
  return !isLambdaMethod(&F) || writtenSpace(F).Host;
}

void auditCalls(const FunctionDecl &Caller, const Stmt *Node) {
  if (!Node || isa<LambdaExpr>(Node))
    return;
  if (const auto *Reference = dyn_cast<DeclRefExpr>(Node))
    if (const auto *Callee = dyn_cast<FunctionDecl>(Reference->getDecl());
        Callee && !Reference->isNonOdrUse() && !Callee->isConstexpr() &&
        isDeclaredHostOnly(*Callee))
      reportLeniency(Caller.getASTContext().getDiagnostics(),
                     Reference->getLocation(),
                     "a __host__ __device__ function refers to host code");
  for (const Stmt *Child : Node->children())
    auditCalls(Caller, Child);
}

/// On this very declaration, and not inherited from another.
bool hasOwnDeviceSpecifier(const FunctionDecl &F) {
  return llvm::any_of(F.specific_attrs<SwiftAttrAttr>(), [](const auto *A) {
    return !A->isInherited() && A->getAttribute().ends_with("device");
  });
}

} // namespace

ExecutionSpace declaredSpace(const FunctionDecl &F) {
  ExecutionSpace Space;
  for (const FunctionDecl *Declaration : F.redecls()) {
    ExecutionSpace Written = writtenSpace(*Declaration);
    Space.Host |= Written.Host;
    Space.Device |= Written.Device;
  }
  if (Space != ExecutionSpace())
    return Space;
  if (const FunctionDecl *Pattern = patternOf(F))
    Space = declaredSpace(*Pattern);
  if (const FunctionDecl *Outer = enclosingFunction(F);
      Outer && Space == ExecutionSpace())
    return declaredSpace(*Outer);
  return Space;
}

bool runsOnDevice(const FunctionDecl &F) {
  return F.isConstexpr() || !isDeclaredHostOnly(F);
}

bool needsRelaxedConstexpr(const FunctionDecl &F,
                           const CompileOptions &Options) {
  return !Options.RelaxedConstexpr && F.isConstexpr() && isDeclaredHostOnly(F);
}

void auditExecutionSpaces(ASTContext &AST,
                          ArrayRef<DeclaratorDecl *> Definitions) {
  for (const DeclaratorDecl *D : Definitions.vec()) {
    const auto *F = dyn_cast<FunctionDecl>(D);
    if (!F || F->hasAttr<CUDAGlobalAttr>() || F->isTemplateInstantiation() ||
        AST.getSourceManager().isInSystemHeader(F->getLocation()))
      continue;
    ExecutionSpace Space = declaredSpace(*F);
    if (Space.Device && !hasOwnDeviceSpecifier(*F) && !enclosingFunction(*F) &&
        !F->isImplicit())
      reportLeniency(AST.getDiagnostics(), F->getLocation(),
                     "this declaration takes its execution space from another");
    if (Space.Host && Space.Device && !F->isInlined() &&
        F->doesThisDeclarationHaveABody())
      auditCalls(*F, F->getBody());
  }
}

} // namespace cuda2ir
