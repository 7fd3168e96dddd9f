#include "Frontend/Definitions.h"

#include "Frontend/Cache/Chain.h"
#include "Frontend/Dialect/Dialect.h"
#include "Frontend/HostOnly.h"
#include "Frontend/Invocation.h"

#include "clang/AST/Attr.h"

using namespace clang;

namespace cuda2ir {

bool DefinitionCollector::HandleTopLevelDecl(DeclGroupRef Group) {
  for (Decl *D : Group)
    collect(D);
  return true;
}

void DefinitionCollector::HandleInterestingDecl(DeclGroupRef Group) {
  for (Decl *D : Group)
    collect(D, /*IsLoaded=*/true);
}

void DefinitionCollector::HandleInlineFunctionDefinition(FunctionDecl *D) {
  collect(D);
}
void DefinitionCollector::HandleCXXStaticMemberVarInstantiation(VarDecl *D) {
  collect(D);
}

void DefinitionCollector::HandleTagDeclDefinition(TagDecl *Tag) {
  if (!Tag->isDependentContext())
    for (Decl *Member : Tag->noload_decls())
      if (isa<VarDecl>(Member))
        collect(Member);
}

void DefinitionCollector::collect(Decl *D, bool IsLoaded) {
  if (isa<NamespaceDecl, LinkageSpecDecl, ExportDecl>(D)) {
    if (!D->isFromASTFile())
      for (Decl *Inner : cast<DeclContext>(D)->noload_decls())
        collect(Inner);
    return;
  }
  if (!isa<FunctionDecl, VarDecl>(D) || D->isTemplated() || D->isInvalidDecl())
    return;
  if (!IsLoaded && D->isFromASTFile())
    MadeHere.insert(D);
  if (Definitions.insert(cast<DeclaratorDecl>(D)))
    onDefinition(cast<DeclaratorDecl>(D));
}

bool mustBeListed(const DeclaratorDecl &D) {
  const auto *F = dyn_cast<FunctionDecl>(&D);
  if (F && !F->doesThisDeclarationHaveABody())
    return false;
  ASTContext &AST = D.getASTContext();
  if (!AST.getSourceManager().isInSystemHeader(D.getLocation()) &&
      !isOfPyTorchHost(D))
    return true;
  if (!F)
    return isDeviceVariable(cast<VarDecl>(D)) ||
           hasSpecifier(D, Specifier::Shared);
  return F->hasAttr<CUDAGlobalAttr>() ||
         (declaredSpace(*F).Device &&
          !isDiscardableGVALinkage(AST.GetGVALinkageForFunction(F)));
}

bool HeaderCollector::sawDependency(StringRef Path, bool FromModule,
                                    bool IsSystem, bool IsModuleFile,
                                    bool IsMissing) {
  return !Path.starts_with(PreludeFolder) && !Path.contains(LayerSourceName) &&
         !IsModuleFile && !IsMissing && Path != "<stdin>" &&
         DependencyCollector::sawDependency(Path, FromModule, IsSystem, false,
                                            false);
}

} // namespace cuda2ir
