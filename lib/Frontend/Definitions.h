// The functions and variables of a parse, in the order that they arrive.

#ifndef CUDA2IR_FRONTEND_DEFINITIONS_H
#define CUDA2IR_FRONTEND_DEFINITIONS_H

#include "clang/AST/ASTConsumer.h"
#include "clang/Frontend/Utils.h"
#include "llvm/ADT/SetVector.h"

namespace clang {
class DeclaratorDecl;
} // namespace clang

namespace cuda2ir {

class DefinitionCollector : public clang::ASTConsumer {
public:
  llvm::SetVector<clang::DeclaratorDecl *> Definitions;

  /// As opposed to merely being loaded from a precompiled header.
  bool isMadeHere(const clang::Decl *D) const { return MadeHere.contains(D); }

  bool HandleTopLevelDecl(clang::DeclGroupRef Group) override;
  void HandleInterestingDecl(clang::DeclGroupRef Group) override;
  void HandleInlineFunctionDefinition(clang::FunctionDecl *D) override;
  void HandleCXXStaticMemberVarInstantiation(clang::VarDecl *D) override;
  void HandleTagDeclDefinition(clang::TagDecl *Tag) override;

protected:
  /// Those of a precompiled header arrive when they are first needed, which may
  /// be while CodeGen runs.
  virtual void onDefinition(clang::DeclaratorDecl *) {}

private:
  void collect(clang::Decl *D, bool IsLoaded = false);

  llvm::DenseSet<const clang::Decl *> MadeHere;
};

/// Whether a layer must keep its place among the definitions: it may be emitted
/// in that order, or hold a launch. The others are loaded when they are used.
bool mustBeListed(const clang::DeclaratorDecl &D);

/// The files that a parse itself reads. Layers list their own.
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

#endif
