#include "Frontend/Cache/Chain.h"

#include "Frontend/Internals/Internals.h"
#include "Frontend/Invocation.h"
#include "Frontend/MessageCollector.h"

#include "clang/Lex/PreprocessorOptions.h"
#include "clang/Serialization/ASTReader.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace cuda2ir {

static std::string pathOf(size_t Index) {
  return (PreludeFolder + "/" + Twine(Index) + ".pch").str();
}

static serialization::ModuleFile &loaded(CompilerInstance &CI, size_t Index) {
  return *CI.getASTReader()->getModuleManager().lookupByFileName(pathOf(Index));
}

template <class T>
static T *load(CompilerInstance &CI, size_t Index, uint64_t Id) {
  ASTReader &Reader = *CI.getASTReader();
  serialization::ModuleFile &File = loaded(CI, Index);
  return Reader.GetLocalDeclAs<T>(File, LocalDeclID::get(Reader, File, Id));
}

namespace {

/// The lines that the layers hold are blank in the file that we parse, so it
/// cannot include itself. The error leads to a parse without those layers.
class SelfInclusionWatcher : public PPCallbacks {
public:
  explicit SelfInclusionWatcher(Preprocessor &PP) : PP(PP) {}

  void InclusionDirective(SourceLocation At, const Token &, StringRef, bool,
                          CharSourceRange, OptionalFileEntryRef File, StringRef,
                          StringRef, const Module *, bool,
                          SrcMgr::CharacteristicKind) override {
    if (File && PP.getSourceManager().isMainFile(File->getFileEntry()))
      reportCustom(PP.getDiagnostics(), At,
                   "a partly precompiled file includes itself",
                   DiagnosticsEngine::Fatal);
  }

private:
  Preprocessor &PP;
};

} // namespace

void Chain::attach(CompilerInvocation &Invocation,
                   llvm::vfs::OverlayFileSystem &Files) const {
  PreprocessorOptions &Preprocessor = Invocation.getPreprocessorOpts();
  if (Layers.empty()) {
    addMacros(Invocation, LateMacros);
    Preprocessor.Includes.insert(Preprocessor.Includes.begin(),
                                 PreludePath.str());
    return;
  }
  // Do not repeat the layers' -D and -include: a header may have undone them.
  Preprocessor.Macros.clear();
  Preprocessor.MacroIncludes.clear();
  if (Layers.size() == 1)
    addMacros(Invocation, LateMacros);
  else
    Preprocessor.Includes.clear();
  Preprocessor.ImplicitPCHInclude = pathOf(Layers.size() - 1);
  Preprocessor.DisablePCHOrModuleValidation =
      DisableValidationForModuleKind::PCH;
  auto Memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  for (auto [Index, Each] : llvm::enumerate(Layers))
    Memory->addFile(pathOf(Index), 0,
                    llvm::MemoryBuffer::getMemBuffer(
                        Each.Pch, "", /*RequiresNullTerminator=*/false));
  Files.pushOverlay(Memory);
}

bool Chain::holds(StringRef Header) const {
  StringRef Name = llvm::sys::path::filename(Header);
  return llvm::any_of(Layers, [&](const Layer &Each) {
    return llvm::any_of(Each.AllHeaders, [&](StringRef Path) {
      return llvm::sys::path::filename(Path) == Name;
    });
  });
}

Diagnostics Chain::messagesWith(const MessageCollector &Rest) const {
  Diagnostics First, Last;
  auto Add = [&](const auto &Part) {
    ArrayRef<Diagnostic> All = Part.Messages;
    llvm::append_range(First, All.take_front(Part.FromPreprocessor));
    llvm::append_range(Last, All.drop_front(Part.FromPreprocessor));
  };
  llvm::for_each(Layers, Add);
  Add(Rest);
  llvm::append_range(First, Last);
  return First;
}

void Chain::restore(CompilerInstance &CI, ArchDependence &Arch) const {
  for (size_t Index = 0; Index < Layers.size(); ++Index) {
    auto Translate = [&](uint32_t Raw) {
      return CI.getASTReader()->TranslateSourceLocation(
          loaded(CI, Index), SourceLocation::getFromRawEncoding(Raw));
    };
    Arch.restore(Layers[Index].Arch, Translate);
    Layers[Index].Paths.restore(CI.getSourceManager(), Translate);
    for (uint64_t Id : Layers[Index].Lambdas)
      takeLambdaNumber(*load<CXXRecordDecl>(CI, Index, Id));
  }
  Preprocessor &PP = CI.getPreprocessor();
  if (!Layers.empty())
    Layers.back().Pragmas.restore(PP);
  if (Layers.size() > 1)
    PP.addPPCallbacks(std::make_unique<SelfInclusionWatcher>(PP));
}

std::vector<DeclaratorDecl *> Chain::definitions(CompilerInstance &CI) const {
  std::vector<DeclaratorDecl *> All;
  for (auto [Index, Each] : llvm::enumerate(Layers))
    for (uint64_t Id : Each.Definitions)
      All.push_back(load<DeclaratorDecl>(CI, Index, Id));
  return All;
}

void Chain::markRequiredTypes(CompilerInstance &CI) const {
  for (auto [Index, Each] : llvm::enumerate(Layers))
    for (uint64_t Id : Each.RequiredTypes)
      load<TagDecl>(CI, Index, Id)->setCompleteDefinitionRequired();
}

bool Chain::isBefore(CompilerInstance &CI, SourceLocation A,
                     SourceLocation B) const {
  const SourceManager &SM = CI.getSourceManager();
  auto LayerOf = [&](SourceLocation At) {
    size_t Index = 0;
    while (Index < Layers.size() &&
           isAfterLayer(SM, At, loaded(CI, Index).SLocEntryBaseOffset))
      ++Index;
    return Index;
  };
  size_t OfA = LayerOf(A), OfB = LayerOf(B);
  return OfA == OfB ? SM.isBeforeInTranslationUnit(A, B) : OfA < OfB;
}

bool Chain::reachesDeferredErrors(CompilerInstance &CI,
                                  const ReachedCode &Reached) const {
  // Compare IDs, because loading all of these functions would be slow.
  llvm::DenseSet<GlobalDeclID> WithDeferredErrors;
  for (size_t Index = 1; Index < Layers.size(); ++Index) {
    ASTReader &Reader = *CI.getASTReader();
    serialization::ModuleFile &File = loaded(CI, Index);
    for (uint64_t Id : Layers[Index].WithDeferredErrors)
      WithDeferredErrors.insert(
          Reader.getGlobalDeclID(File, LocalDeclID::get(Reader, File, Id)));
  }
  return llvm::any_of(Reached, [&](const auto &Use) {
    return Use.first->isFromASTFile() &&
           WithDeferredErrors.contains(Use.first->getGlobalID());
  });
}

} // namespace cuda2ir
