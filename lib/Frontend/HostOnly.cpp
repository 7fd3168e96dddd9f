#include "Frontend/HostOnly.h"

#include "Frontend/Dialect/Dialect.h"
#include "Frontend/Internals/Internals.h"

#include "clang/AST/DeclTemplate.h"
#include "clang/Frontend/CompilerInstance.h"

using namespace clang;

namespace cuda2ir {
namespace {

/// This one is known by its folders, since users add to its namespaces.
constexpr StringRef PyTorch = "<PyTorch>";
constexpr StringRef CxxLibrary[] = {"std", "__gnu_cxx"},
                    HostLibraries[] = {"std", "__gnu_cxx", PyTorch};

bool isOfLibrary(const Decl &D, ArrayRef<StringRef> Libraries) {
  if (llvm::is_contained(Libraries, PyTorch) && isOfPyTorchHost(D))
    return true;
  const DeclContext *Outermost = D.getDeclContext()->getRedeclContext();
  if (Outermost->isTranslationUnit())
    return false;
  while (!Outermost->getParent()->getRedeclContext()->isTranslationUnit())
    Outermost = Outermost->getParent()->getRedeclContext();
  const auto *Namespace = dyn_cast<NamespaceDecl>(Outermost);
  return Namespace && llvm::is_contained(Libraries, Namespace->getName()) &&
         D.getASTContext().getSourceManager().isInSystemHeader(D.getLocation());
}

bool isLibraryOnly(const TemplateArgument &Argument,
                   ArrayRef<StringRef> Libraries) {
  switch (Argument.getKind()) {
  case TemplateArgument::Integral:
    return isLibraryOnly(Argument.getIntegralType(), Libraries);
  case TemplateArgument::Pack:
    return llvm::all_of(Argument.pack_elements(),
                        [&](const TemplateArgument &Each) {
                          return isLibraryOnly(Each, Libraries);
                        });
  case TemplateArgument::Type: {
    const Type *T = Argument.getAsType().getNonReferenceType().getTypePtr();
    while (T->isPointerType() || T->isArrayType())
      T = T->getPointeeOrArrayElementType();
    if (const auto *Function = T->getAs<FunctionProtoType>())
      return isLibraryOnly(Function->getReturnType(), Libraries) &&
             llvm::all_of(Function->param_types(), [&](QualType Each) {
               return isLibraryOnly(Each, Libraries);
             });
    return T->isBuiltinType() ||
           (T->getAsTagDecl() &&
            namesOnlyLibraryCode(*T->getAsTagDecl(), Libraries));
  }
  default:
    return false;
  }
}

class HostOnlyConsumer : public ASTConsumer {
public:
  explicit HostOnlyConsumer(CompilerInstance &CI) : CI(CI) {
    CI.getFrontendOpts().SkipFunctionBodies = true;
  }

  bool shouldSkipFunctionBody(Decl *D) override {
    const auto *F = dyn_cast<FunctionDecl>(D);
    return F && !F->isTemplated() && isOfLibrary(*F, HostLibraries) &&
           !runsOnDevice(*F);
  }

  void HandleCXXImplicitFunctionInstantiation(FunctionDecl *F) override {
    cancelInstantiationIf(CI.getSema(), *F, [&] {
      return namesOnlyLibraryCode(*F, HostLibraries) && !runsOnDevice(*F);
    });
  }

private:
  CompilerInstance &CI;
};

} // namespace

bool isOfPyTorchHost(const Decl &D) {
  const SourceManager &SM = D.getASTContext().getSourceManager();
  StringRef Inside = SM.getFilename(SM.getExpansionLoc(D.getLocation()))
                         .split("/torch/include/")
                         .second;
  return Inside.ends_with(".h") && !Inside.contains("/native/") &&
         !Inside.contains("/test/") && !Inside.contains("cuda/") &&
         !Inside.contains("CUDA");
}

bool isOfCxxLibrary(const Decl &D) { return isOfLibrary(D, CxxLibrary); }

bool namesOnlyLibraryCode(const Decl &D, ArrayRef<StringRef> Libraries) {
  if (!isOfLibrary(D, Libraries))
    return false;
  for (const Decl *Part = &D; !isa<NamespaceDecl, TranslationUnitDecl>(Part);
       Part = cast<Decl>(Part->getDeclContext()->getRedeclContext())) {
    const TemplateArgumentList *Arguments = nullptr;
    if (const auto *F = dyn_cast<FunctionDecl>(Part))
      Arguments = F->getTemplateSpecializationArgs();
    else if (const auto *Class =
                 dyn_cast<ClassTemplateSpecializationDecl>(Part))
      Arguments = &Class->getTemplateArgs();
    else if (const auto *Var = dyn_cast<VarTemplateSpecializationDecl>(Part))
      Arguments = &Var->getTemplateArgs();
    if (Arguments &&
        !llvm::all_of(Arguments->asArray(), [&](const TemplateArgument &Each) {
          return isLibraryOnly(Each, Libraries);
        }))
      return false;
  }
  // A friend that a class template defines has that class's arguments.
  return D.getLexicalDeclContext()->isFileContext() ||
         D.getLexicalDeclContext()->Equals(D.getDeclContext()) ||
         !isa<RecordDecl>(D.getLexicalDeclContext()) ||
         namesOnlyLibraryCode(*cast<Decl>(D.getLexicalDeclContext()),
                              Libraries);
}

std::unique_ptr<ASTConsumer> createHostOnlyConsumer(CompilerInstance &CI) {
  return std::make_unique<HostOnlyConsumer>(CI);
}

} // namespace cuda2ir
