// HostErrors.cpp must know whether host code that Clang dropped could have
// instantiated a kernel or a device variable. This finds the names that may
// lead to one. It errs towards yes: any template of the user's may launch a
// kernel, and so may the members and operators of its instances.

#pragma once

#include "clang/AST/Decl.h"

namespace cuda2ir {

class KernelSources {
public:
  using Names = llvm::DenseSet<const clang::IdentifierInfo *>;

  explicit KernelSources(clang::ASTContext &AST);

  /// Without a template of a kernel or device variable, nothing is at risk.
  bool hasTemplates() const { return HasTemplates; }
  /// Goes by the identifier alone, whichever namespace declares it.
  bool mayInstantiate(const clang::IdentifierInfo &Name) const {
    return Global.contains(&Name);
  }
  bool isGlobalVariable(const clang::IdentifierInfo &Name) const {
    return Variables.contains(&Name);
  }
  /// Adds F's local names that may instantiate one. Returns false if F can
  /// reach a template with no name at all, through `this` or `return`.
  bool addLocalNames(const clang::FunctionDecl &F, Names &Found);

private:
  bool isInPrelude(clang::SourceLocation Loc) const;
  void collect(const clang::DeclContext &Scope,
               std::vector<const clang::NamedDecl *> &Found);
  bool isKernelFree(const clang::NamedDecl &D);
  bool isKernelFree(clang::QualType T);
  bool isKernelFree(const clang::CXXRecordDecl &Class);
  bool isKernelFree(const clang::TemplateArgument &Argument);

  const clang::SourceManager &SM;
  bool HasTemplates = false, HasOperatorTemplates = false;
  Names Global, Variables;
  llvm::DenseSet<const clang::Decl *> Visited, NotKernelFree;
};

} // namespace cuda2ir
