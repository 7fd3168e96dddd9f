#include "Frontend/DeviceCode.h"

#include "Frontend/Definitions.h"
#include "Frontend/Dialect/Dialect.h"
#include "Frontend/Internals/Internals.h"
#include "Frontend/Invocation.h"
#include "Frontend/Launches/LaunchReader.h"
#include "Frontend/Library.h"
#include "Frontend/Positions.h"
#include "Kernel/LaunchRecipe.h"
#include "Kernel/Metadata.h"

#include "clang/AST/Attr.h"
#include "clang/AST/GlobalDecl.h"
#include "clang/CodeGen/ModuleBuilder.h"
#include "clang/Frontend/CompilerInstance.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

#include "Support/Assert.h"

using namespace clang;

namespace cuda2ir {
namespace {

/// All that a fast path needs. Whole recipes can be large and slow to store.
std::shared_ptr<LaunchRecipe> constantArgumentsOf(const LaunchRecipe &Whole) {
  auto Few = std::make_shared<LaunchRecipe>();
  llvm::copy_if(Whole.Arguments, std::back_inserter(Few->Arguments),
                [](const RecipeArgument &Each) {
                  return constantOf(Each.Value).has_value();
                });
  return Few;
}

class DeviceCodeConsumer : public DefinitionCollector {
public:
  DeviceCodeConsumer(CompilerInstance &CI, const CompileOptions &Options,
                     const Chain &Headers, ArchDependence &Arch,
                     llvm::LLVMContext &Context, ParsedUnit &Unit)
      : CI(CI), Options(Options), Headers(Headers), Context(Context),
        Unit(Unit), CodeGenOpts(CI.getCodeGenOpts()), Arch(Arch) {}

  void HandleTranslationUnit(ASTContext &AST) override {
    if (CI.getDiagnostics().hasErrorOccurred())
      return;
    llvm::TimeTraceScope Scope("Device code");
    // The layers' definitions come first, as in a parse without the cache.
    llvm::SetVector<DeclaratorDecl *> Ordered(llvm::from_range,
                                              Headers.definitions(CI));
    Ordered.insert_range(Definitions);
    Definitions = std::move(Ordered);
    for (DeclaratorDecl *D : Definitions.getArrayRef().vec())
      if (auto *Var = dyn_cast<VarDecl>(D);
          Var && Var->hasExternalStorage() && Var->isUsed(false))
        defineExternVariable(*Var);
    if (Options.WarnDialect || Options.Language == Dialect::Clang)
      auditExecutionSpaces(AST, Definitions.getArrayRef());
    if (Options.showsIr() || Options.Specialize || Options.optLevel() == 3)
      Launches = readLaunches(Definitions.getArrayRef().vec(), Arch);
    std::vector<DeclaratorDecl *> Roots = roots();
    Reached = reachDeviceCode(CI.getSema(), Roots, Options);
    if (CI.getDiagnostics().hasErrorOccurred() ||
        Headers.reachesDeferredErrors(CI, Reached))
      return;
    if (llvm::none_of(Roots, definesKernel))
      listTemplates(*AST.getTranslationUnitDecl());
    generate(AST, Roots);
    if (Generator->GetModule() && !CI.getDiagnostics().hasErrorOccurred())
      finish(*Generator->GetModule(), Roots);
    if (!CI.getDiagnostics().hasErrorOccurred())
      Unit.Module = Generator->ReleaseModule();
  }

private:
  void onDefinition(DeclaratorDecl *D) override {
    if (Generator)
      offer(D);
  }

  void listTemplates(const DeclContext &Scope) {
    const SourceManager &SM = CI.getSourceManager();
    // Looking through precompiled headers would load them whole.
    for (const Decl *D : Scope.noload_decls())
      if (D->isFromASTFile() || !SM.isInMainFile(D->getLocation()))
        continue;
      else if (isa<NamespaceDecl, LinkageSpecDecl>(D))
        listTemplates(*cast<DeclContext>(D));
      else if (const FunctionDecl *F = D->getAsFunction();
               F && definesKernel(F))
        Unit.KernelTemplates.emplace_back(F->getQualifiedNameAsString(),
                                          positionOf(SM, F->getLocation()));
  }

  bool isDiscardable(const FunctionDecl *F) const {
    return isDiscardableGVALinkage(
        CI.getASTContext().GetGVALinkageForFunction(F));
  }

  static bool definesKernel(const Decl *D) {
    const auto *F = dyn_cast<FunctionDecl>(D);
    return F && F->hasAttr<CUDAGlobalAttr>() &&
           F->doesThisDeclarationHaveABody();
  }

  /// What is checked and emitted whether or not anything uses it, in the order
  /// of the source, which does not depend on what was precompiled.
  std::vector<DeclaratorDecl *> roots() {
    const SourceManager &SM = CI.getSourceManager();
    KeepsFunctions =
        Options.KeepDeviceFunctions ||
        (!Options.Library && llvm::none_of(Definitions, definesKernel));
    if (Options.Library)
      LibraryFunctions =
          findLibraryFunctions(Definitions.getArrayRef(), Options);
    std::vector<DeclaratorDecl *> Roots;
    for (size_t I = 0; I < Definitions.size(); ++I) {
      DeclaratorDecl *D = Definitions[I];
      if (auto *Var = dyn_cast<VarDecl>(D)) {
        if (isDeviceVariable(*Var) && Var->isThisDeclarationADefinition() &&
            !(Var->isInline() && !Var->isUsed()))
          Roots.push_back(Var);
        continue;
      }
      auto *F = cast<FunctionDecl>(D);
      if (!F->doesThisDeclarationHaveABody())
        continue;
      ExecutionSpace Space = declaredSpace(*F);
      if (definesKernel(F) ||
          LibraryFunctions.contains(F->getCanonicalDecl()) ||
          (Space.Device && KeepsFunctions &&
           SM.isInMainFile(F->getLocation())) ||
          (Space.Device && (!Space.Host || Options.Relocatable) &&
           !isDiscardable(F) && !SM.isInSystemHeader(F->getLocation())))
        Roots.push_back(F);
    }
    llvm::DenseMap<const Decl *, size_t> Arrival;
    for (const Decl *Root : Roots)
      Arrival.try_emplace(Root, Arrival.size());
    llvm::sort(Roots, [&](const Decl *A, const Decl *B) {
      return A->getLocation() == B->getLocation()
                 ? Arrival[A] < Arrival[B]
                 : Headers.isBefore(CI, A->getLocation(), B->getLocation());
    });
    return Roots;
  }

  /// Lets CodeGen emit a definition if something turns out to use it.
  void offer(DeclaratorDecl *D) {
    if (auto *F = dyn_cast<FunctionDecl>(D)) {
      if (!F->doesThisDeclarationHaveABody() ||
          !(Reached.count(F->getCanonicalDecl()) ||
            (isDiscardable(F) && runsOnDevice(*F))))
        return;
    }
    Generator->HandleTopLevelDecl(DeclGroupRef(D));
  }

  static GlobalDecl globalFor(const FunctionDecl *F) {
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(F))
      return {Constructor, Ctor_Complete};
    if (const auto *Destructor = dyn_cast<CXXDestructorDecl>(F))
      return {Destructor, Dtor_Complete};
    return F;
  }

  void generate(ASTContext &AST, ArrayRef<DeclaratorDecl *> Roots) {
    configureCodeGen(CodeGenOpts, Options);
    // With nvcc a variable keeps its value after the end of its block.
    CodeGenOpts.DisableLifetimeMarkers = true;
    // Names cost time. PTX would have them only in comments.
    CodeGenOpts.DiscardValueNames =
        !Options.showsIr() && !Options.Remarks.any();
    if (Options.DeviceDebug)
      Headers.markRequiredTypes(CI);
    resetBeforeCodeGen(CI);
    Generator = CreateLLVMCodeGen(
        CI.getDiagnostics(),
        Options.shownPath(CI.getFrontendOpts().Inputs[0].getFile().str()),
        CI.getVirtualFileSystemPtr(), CI.getHeaderSearchOpts(),
        CI.getPreprocessorOpts(), CodeGenOpts, Context);
    Generator->Initialize(AST);
    for (const auto &[Used, Loc] : Reached)
      if (auto *F = dyn_cast<FunctionDecl>(Used))
        Attributes.take(const_cast<FunctionDecl &>(*F));

    llvm::SmallPtrSet<const Decl *, 32> IsRoot(Roots.begin(), Roots.end());
    auto IsStrong = [&](const Decl *D) {
      return isa<FunctionDecl>(D) && !isDiscardable(cast<FunctionDecl>(D));
    };
    // Offer the other definitions before the roots, and the discardable ones
    // first. CodeGen then emits those in the order of use, with or without the
    // cache.
    size_t Count = Definitions.size();
    for (bool Strong : {false, true})
      for (size_t I = 0; I < Count; ++I)
        if (!IsRoot.count(Definitions[I]) && IsStrong(Definitions[I]) == Strong)
          offer(Definitions[I]);
    for (DeclaratorDecl *Root : Roots) {
      Generator->HandleTopLevelDecl(DeclGroupRef(Root));
      auto *F = dyn_cast<FunctionDecl>(Root);
      RootValues.emplace_back(Generator->GetAddrOfGlobal(
          F ? globalFor(F) : GlobalDecl(cast<VarDecl>(Root)), false));
    }
    Generator->HandleTranslationUnit(AST);
  }

  /// nvcc compiles a `__host__ __device__` function that calls host code, with
  /// a warning, and leaves the call undefined. Here it stops the kernel.
  static void defineAsTrap(llvm::Function &F) {
    F.deleteBody();
    F.setComdat(nullptr);
    F.setLinkage(llvm::GlobalValue::InternalLinkage);
    llvm::IRBuilder<> Builder(
        llvm::BasicBlock::Create(F.getContext(), "host.only", &F));
    Builder.CreateIntrinsic(llvm::Intrinsic::trap, {});
    Builder.CreateUnreachable();
  }

  void finishFunction(llvm::Function &F, const FunctionDecl &D) {
    Attributes.apply(D, F);
    bool IsOfLibrary = LibraryFunctions.contains(D.getCanonicalDecl());
    if (IsOfLibrary) {
      attachResultType(F, describeResult(D));
      F.setLinkage(F.hasExternalLinkage() || F.hasLocalLinkage()
                       ? llvm::GlobalValue::ExternalLinkage
                       : llvm::GlobalValue::WeakODRLinkage);
    }
    if (isKernel(F) || IsOfLibrary) {
      KernelSignature Signature = describeKernel(D);
      Signature.Position.File = Options.shownPath(Signature.Position.File);
      attachSignature(F, Signature);
    } else if (D.hasAttr<CUDAGlobalAttr>()) {
      // Clang marks only the kernels that it defines.
      F.setCallingConv(llvm::CallingConv::PTX_Kernel);
    } else if (!runsOnDevice(D)) {
      defineAsTrap(F);
    }
    if (F.isDeclaration() && !D.getFirstDecl()->isImplicit() &&
        !CI.getSourceManager().isInSystemHeader(
            D.getFirstDecl()->getLocation()) &&
        !StringRef(D.getNameAsString()).starts_with("__"))
      F.addFnAttr(UserExternalAttribute);
  }

  void finishVariable(llvm::GlobalVariable &Variable, const VarDecl &D) const {
    // Only an array of unknown size is the dynamic shared memory. Without -rdc,
    // nvcc takes any other `extern __shared__` variable for a definition.
    if (llvm::Type *T = Variable.getValueType();
        D.hasAttr<CUDASharedAttr>() && Variable.isDeclaration() &&
        !Options.Relocatable && T->isSized() && !T->isEmptyTy())
      Variable.setInitializer(llvm::UndefValue::get(T));
    if (isManaged(D))
      markManaged(Variable);
    // Host code that we do not see may write the variable, even a static one.
    if (isDeviceVariable(D) &&
        (!D.isStaticLocal() || D.hasAttr<CUDAConstantAttr>()) &&
        !D.getType().isConstQualified() && !Variable.isDeclaration())
      Variable.setExternallyInitialized(true);
  }

  void attachLaunches(llvm::Function &Kernel, const FunctionDecl &D) {
    KernelUses &Uses = Launches[D.getCanonicalDecl()];
    setHostUse(Kernel, Uses.Host);
    for (LaunchSite &Site : Uses.Launches) {
      Site.Symbol = Kernel.getName();
      for (SourcePosition *At :
           {&Site.Position, &Site.Grid.Origin, &Site.Block.Origin})
        At->File = At->Line ? Options.shownPath(At->File) : "";
      if (!Options.showsIr() && !Options.Specialize)
        Site.Recipe = constantArgumentsOf(*Site.Recipe);
      addLaunch(*Kernel.getParent(), Site);
    }
  }

  void finish(llvm::Module &M, ArrayRef<DeclaratorDecl *> Roots) {
    std::vector<std::pair<llvm::GlobalValue *, const NamedDecl *>> Known;
    for (llvm::GlobalObject &Global : M.global_objects())
      if (const Decl *D = Generator->GetDeclForMangledName(Global.getName()))
        Known.emplace_back(&Global, cast<NamedDecl>(D));
    for (auto [Global, D] : Known) {
      if (auto *F = dyn_cast<llvm::Function>(Global); F && isa<FunctionDecl>(D))
        finishFunction(*F, *cast<FunctionDecl>(D));
      if (auto *Variable = dyn_cast<llvm::GlobalVariable>(Global);
          Variable && isa<VarDecl>(D))
        finishVariable(*Variable, *cast<VarDecl>(D));
      if (Global->isDeclaration())
        Unit.ExternalUses[Global->getName().str()] =
            positionOf(CI.getSourceManager(),
                       Reached.lookup(cast<NamedDecl>(D->getCanonicalDecl())));
    }

    // These hold raw source locations, which precompiling changes.
    for (llvm::Function &F : M)
      for (llvm::Instruction &I : llvm::instructions(F))
        I.setMetadata("srcloc", nullptr);

    // The back end keeps what is external or in this list, and nothing else.
    llvm::removeFromUsedLists(M, [](llvm::Constant *) { return true; });
    std::vector<llvm::GlobalValue *> Kept;
    llvm::SmallPtrSet<const llvm::Value *, 32> Exported;
    assert(Roots.size() == RootValues.size() && "every root was emitted");
    for (auto [Root, Value] : llvm::zip(Roots, RootValues)) {
      auto *Global = cast<llvm::GlobalValue>(Value->stripPointerCasts());
      if (isa<VarDecl>(Root) || definesKernel(Root))
        exportUnderNvccName(*Global, *Root, Options.Relocatable);
      else if (!KeepsFunctions &&
               !LibraryFunctions.contains(Root->getCanonicalDecl()))
        continue;
      if (definesKernel(Root))
        attachLaunches(*cast<llvm::Function>(Global),
                       *cast<FunctionDecl>(Root));
      Exported.insert(Global);
      if (Global->isDiscardableIfUnused())
        Kept.push_back(Global);
    }
    llvm::appendToCompilerUsed(M, Kept);
    if (!Options.Relocatable)
      for (llvm::GlobalObject &Global : M.global_objects())
        if (!Global.isDeclaration() && !Exported.count(&Global) &&
            !Global.hasLocalLinkage() && !Global.hasAppendingLinkage()) {
          Global.setLinkage(llvm::GlobalValue::InternalLinkage);
          Global.setComdat(nullptr);
        }
  }

  CompilerInstance &CI;
  const CompileOptions &Options;
  const Chain &Headers;
  llvm::LLVMContext &Context;
  ParsedUnit &Unit;

  CodeGenOptions CodeGenOpts;
  ArchDependence &Arch;
  LaunchMap Launches;
  std::unique_ptr<CodeGenerator> Generator;
  std::vector<llvm::WeakTrackingVH> RootValues;
  ReachedCode Reached;
  KernelAttributes Attributes;
  llvm::DenseSet<const Decl *> LibraryFunctions;
  bool KeepsFunctions = false;
};

} // namespace

std::unique_ptr<ASTConsumer>
createDeviceCodeConsumer(CompilerInstance &CI, const CompileOptions &Options,
                         const Chain &Headers, ArchDependence &Arch,
                         llvm::LLVMContext &Context, ParsedUnit &Unit) {
  return std::make_unique<DeviceCodeConsumer>(CI, Options, Headers, Arch,
                                              Context, Unit);
}

} // namespace cuda2ir
