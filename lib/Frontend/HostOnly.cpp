#include "Frontend/HostOnly.h"

#include "Frontend/Dialect/Dialect.h"

#include "clang/AST/DeclTemplate.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Sema/Sema.h"

using namespace clang;

namespace cuda2ir {
namespace {

bool isOfLibrary(const Decl &D) {
  const DeclContext *Outermost = D.getDeclContext()->getRedeclContext();
  if (Outermost->isTranslationUnit())
    return false;
  while (!Outermost->getParent()->getRedeclContext()->isTranslationUnit())
    Outermost = Outermost->getParent()->getRedeclContext();
  const auto *Namespace = dyn_cast<NamespaceDecl>(Outermost);
  return Namespace &&
         (Namespace->getName() == "std" ||
          Namespace->getName() == "__gnu_cxx") &&
         D.getASTContext().getSourceManager().isInSystemHeader(D.getLocation());
}

bool isClosed(const Decl &D);

bool isClosed(const TemplateArgument &Argument) {
  switch (Argument.getKind()) {
  case TemplateArgument::Integral:
    return true;
  case TemplateArgument::Pack:
    return llvm::all_of(
        Argument.pack_elements(),
        [](const TemplateArgument &Each) { return isClosed(Each); });
  case TemplateArgument::Type: {
    const Type *T = Argument.getAsType().getNonReferenceType().getTypePtr();
    while (T->isPointerType() || T->isArrayType())
      T = T->getPointeeOrArrayElementType();
    return T->isBuiltinType() ||
           (T->getAsTagDecl() && isClosed(*T->getAsTagDecl()));
  }
  default:
    return false;
  }
}

/// Whether it can name nothing but the library's own code.
bool isClosed(const Decl &D) {
  if (!isOfLibrary(D))
    return false;
  for (const Decl *Part = &D; !isa<NamespaceDecl>(Part);
       Part = cast<Decl>(Part->getDeclContext()->getRedeclContext())) {
    const TemplateArgumentList *Arguments = nullptr;
    if (const auto *F = dyn_cast<FunctionDecl>(Part))
      Arguments = F->getTemplateSpecializationArgs();
    else if (const auto *Class =
                 dyn_cast<ClassTemplateSpecializationDecl>(Part))
      Arguments = &Class->getTemplateArgs();
    if (Arguments &&
        !llvm::all_of(Arguments->asArray(), [](const TemplateArgument &Each) {
          return isClosed(Each);
        }))
      return false;
  }
  // A friend that a class template defines has that class's arguments.
  return D.getLexicalDeclContext()->isFileContext() ||
         D.getLexicalDeclContext()->Equals(D.getDeclContext()) ||
         !isa<RecordDecl>(D.getLexicalDeclContext()) ||
         isClosed(*cast<Decl>(D.getLexicalDeclContext()));
}

class HostOnlyConsumer : public ASTConsumer {
public:
  explicit HostOnlyConsumer(CompilerInstance &CI) : CI(CI) {
    CI.getFrontendOpts().SkipFunctionBodies = true;
  }

  bool shouldSkipFunctionBody(Decl *D) override {
    const auto *F = dyn_cast<FunctionDecl>(D);
    return F && !F->isTemplated() && isOfLibrary(*F) && !runsOnDevice(*F);
  }

  void HandleCXXImplicitFunctionInstantiation(FunctionDecl *F) override {
    auto &Pending = CI.getSema().PendingInstantiations;
    if (!Pending.empty() && Pending.back().first == F && isClosed(*F) &&
        !runsOnDevice(*F))
      Pending.pop_back();
  }

private:
  CompilerInstance &CI;
};

} // namespace

std::unique_ptr<ASTConsumer> createHostOnlyConsumer(CompilerInstance &CI) {
  return std::make_unique<HostOnlyConsumer>(CI);
}

} // namespace cuda2ir
