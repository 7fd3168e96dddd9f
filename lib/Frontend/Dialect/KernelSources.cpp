#include "Frontend/Dialect/KernelSources.h"

#include "Frontend/Dialect/Dialect.h"
#include "Frontend/HostOnly.h"
#include "Frontend/Invocation.h"

#include "clang/AST/Attr.h"
#include "clang/AST/DeclFriend.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace cuda2ir {

KernelSources::KernelSources(ASTContext &AST) : SM(AST.getSourceManager()) {
  std::vector<const NamedDecl *> Declared;
  collect(*AST.getTranslationUnitDecl(), Declared);
  if (!HasTemplates)
    return;
  for (const NamedDecl *D : Declared)
    if (!isKernelFree(*D))
      Global.insert(D->getIdentifier());
    else if (isa<VarDecl>(D))
      Variables.insert(D->getIdentifier());
}

bool KernelSources::isInPrelude(SourceLocation Loc) const {
  for (Loc = SM.getExpansionLoc(Loc); Loc.isValid();
       Loc = SM.getIncludeLoc(SM.getFileID(Loc)))
    if (SM.isLoadedSourceLocation(Loc) ||
        SM.getFilename(Loc).starts_with(PreludeFolder))
      return true;
  return false;
}

/// The C++ library and the prelude reach a kernel only through arguments.
void KernelSources::collect(const DeclContext &Scope,
                            std::vector<const NamedDecl *> &Found) {
  for (const Decl *D : Scope.noload_decls()) {
    if (D->isImplicit() || isInPrelude(D->getLocation()) || isOfCxxLibrary(*D))
      continue;
    if (isa<NamespaceDecl, LinkageSpecDecl>(D)) {
      collect(*cast<DeclContext>(D), Found);
      continue;
    }
    if (const auto *Named = dyn_cast<NamedDecl>(D))
      Found.push_back(Named);
    if (const auto *Function = dyn_cast<FunctionTemplateDecl>(D)) {
      HasTemplates |= Function->getTemplatedDecl()->hasAttr<CUDAGlobalAttr>();
      HasOperatorTemplates |= !Function->getIdentifier();
    } else if (const auto *Variable = dyn_cast<VarTemplateDecl>(D)) {
      HasTemplates |= isDeviceVariable(*Variable->getTemplatedDecl());
    }
  }
}

bool KernelSources::addLocalNames(const FunctionDecl &F, Names &Found) {
  SmallVector<const DeclContext *> Scopes = {&F};
  while (!Scopes.empty())
    for (const Decl *D : Scopes.pop_back_val()->decls()) {
      if (const auto *Named = dyn_cast<NamedDecl>(D);
          Named && !isKernelFree(*Named))
        Found.insert(Named->getIdentifier());
      if (const auto *Template = dyn_cast<TemplateDecl>(D))
        D = Template->getTemplatedDecl();
      if (const auto *Inner = dyn_cast_or_null<DeclContext>(D))
        Scopes.push_back(Inner);
    }
  const auto *Method = dyn_cast<CXXMethodDecl>(&F);
  return !F.isTemplated() && isKernelFree(F.getReturnType()) &&
         (!Method || isKernelFree(*Method->getParent()));
}

bool KernelSources::isKernelFree(const NamedDecl &Declared) {
  const NamedDecl &D = *Declared.getUnderlyingDecl();
  if (isa<TemplateDecl>(D))
    return isOfCxxLibrary(D) || isInPrelude(D.getLocation());
  if (const auto *Alias = dyn_cast<TypedefNameDecl>(&D))
    return isKernelFree(Alias->getUnderlyingType());
  if (const auto *Class = dyn_cast<CXXRecordDecl>(&D))
    return isKernelFree(*Class);
  const auto *Value = dyn_cast<ValueDecl>(&D);
  return !Value || isKernelFree(Value->getType());
}

bool KernelSources::isKernelFree(QualType T) {
  // A type that was not deduced comes from an initialiser with an error, whose
  // names are looked at in their turn.
  if (T.isNull() || T->isUndeducedType() || T->containsErrors())
    return true;
  T = T.getCanonicalType().getNonReferenceType();
  if (T->isPointerType() || T->isArrayType())
    return isKernelFree(QualType(T->getPointeeOrArrayElementType(), 0));
  if (const auto *Function = T->getAs<FunctionProtoType>())
    return isKernelFree(Function->getReturnType()) &&
           llvm::all_of(Function->param_types(),
                        [&](QualType Each) { return isKernelFree(Each); });
  if (const CXXRecordDecl *Class = T->getAsCXXRecordDecl())
    return isKernelFree(*Class);
  return !T->isDependentType() && !T->isMemberPointerType();
}

bool KernelSources::isKernelFree(const TemplateArgument &Argument) {
  if (Argument.getKind() == TemplateArgument::Pack)
    return llvm::all_of(Argument.pack_elements(),
                        [&](const auto &Each) { return isKernelFree(Each); });
  return Argument.getKind() == TemplateArgument::Integral ||
         (Argument.getKind() == TemplateArgument::Type &&
          isKernelFree(Argument.getAsType()));
}

bool KernelSources::isKernelFree(const CXXRecordDecl &Declared) {
  const CXXRecordDecl *Class = Declared.getDefinitionOrSelf();
  if (isOfCxxLibrary(*Class) || isInPrelude(Class->getLocation())) {
    const auto *Instance = dyn_cast<ClassTemplateSpecializationDecl>(Class);
    const auto *Outer = dyn_cast<CXXRecordDecl>(Class->getDeclContext());
    return (!Outer || isKernelFree(*Outer)) &&
           (!Instance ||
            llvm::all_of(Instance->getTemplateArgs().asArray(),
                         [&](const auto &Each) { return isKernelFree(Each); }));
  }
  if (HasOperatorTemplates || NotKernelFree.contains(Class) ||
      Class->isDependentContext() ||
      isa<ClassTemplateSpecializationDecl>(Class) ||
      Class->getInstantiatedFromMemberClass())
    return false;
  bool IsOutermost = Visited.empty();
  if (!Class->hasDefinition() || !Visited.insert(Class).second)
    return true;
  bool IsKernelFree = llvm::all_of(Class->bases(),
                                   [&](const auto &Base) {
                                     return isKernelFree(Base.getType());
                                   }) &&
                      llvm::all_of(Class->decls(), [&](const Decl *Member) {
                        if (const auto *Friend = dyn_cast<FriendDecl>(Member))
                          Member = Friend->getFriendDecl();
                        const auto *Named = dyn_cast_or_null<NamedDecl>(Member);
                        return !Named || isKernelFree(*Named);
                      });
  // Cache only a no. A yes may rest on a class that is still being examined.
  if (!IsKernelFree)
    NotKernelFree.insert(Class);
  if (IsOutermost)
    Visited.clear();
  return IsKernelFree;
}

} // namespace cuda2ir
