// Collects the functions, variables and headers that a parse sees, in order.

#pragma once

#include "Frontend/ClangFwd.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/Frontend/Utils.h"
#include "llvm/ADT/SetVector.h"

namespace cuda2ir {

class DefinitionCollector : public clang::ASTConsumer {
public:
  llvm::SetVector<clang::DeclaratorDecl *> Definitions;

  /// Whether this parse instantiated or defined D, though a layer declares it.
  bool isMadeHere(const clang::Decl *D) const { return MadeHere.contains(D); }

  bool HandleTopLevelDecl(clang::DeclGroupRef Group) override;
  void HandleInterestingDecl(clang::DeclGroupRef Group) override;
  void HandleInlineFunctionDefinition(clang::FunctionDecl *D) override;
  void HandleCXXStaticMemberVarInstantiation(clang::VarDecl *D) override;
  void HandleTagDeclDefinition(clang::TagDecl *Tag) override;

protected:
  /// Called for each new definition. Precompiled ones arrive when they are
  /// first needed, which may be while CodeGen runs.
  virtual void onDefinition(clang::DeclaratorDecl *) {}

private:
  void collect(clang::Decl *D, bool IsLoaded = false);

  llvm::DenseSet<const clang::Decl *> MadeHere;
};

/// Whether a layer must load D eagerly, because the order of emission depends
/// on it or it may hold a launch. Other definitions are loaded when first used.
bool mustBeListed(const clang::DeclaratorDecl &D);

/// Collects the headers that a parse reads, except those inside its layers.
class HeaderCollector : public clang::DependencyCollector {
public:
  explicit HeaderCollector(bool SystemHeaders) : SystemHeaders(SystemHeaders) {}

private:
  void attachToASTReader(clang::ASTReader &) override {}
  bool needSystemDependencies() override { return SystemHeaders; }
  bool sawDependency(llvm::StringRef Path, bool FromModule, bool IsSystem,
                     bool IsModuleFile, bool IsMissing) override;

  bool SystemHeaders;
};

} // namespace cuda2ir
