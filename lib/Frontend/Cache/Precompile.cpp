// Makes one layer, by parsing its text on top of the layers below.

#include "Frontend/Cache/Chain.h"

#include "Frontend/Cache/StepSource.h"
#include "Frontend/Definitions.h"
#include "Frontend/HostOnly.h"
#include "Frontend/Internals/Internals.h"
#include "Frontend/Invocation.h"
#include "Frontend/MessageCollector.h"

#include "clang/Frontend/MultiplexConsumer.h"
#include "clang/Serialization/ASTWriter.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Support/xxhash.h"

using namespace clang;

namespace cuda2ir {
namespace {

/// A layer ends once it has this many bytes of source text and macro
/// expansions, which is somewhat less than <iostream> adds.
constexpr unsigned LayerSizeGoal = 512 << 10;

/// Follows the preprocessor through the steps.
class StepWatcher : public PPCallbacks {
public:
  StepWatcher(Preprocessor &PP, std::span<const PreambleStep> Steps,
              const RecordingFileSystem &Files)
      : PP(PP), SM(PP.getSourceManager()), Steps(Steps), Files(Files) {}

  std::set<std::string> Names;
  /// How many steps were parsed, or up to the first that cannot be precompiled.
  std::optional<size_t> Stopped;
  bool ExpandsFileMacro = false, ExpandsIncludeLevel = false;
  std::optional<std::string> FirstHeader;
  /// Whether another parse of this text, in any file, would give the same.
  bool isRepeatable() const { return IsRepeatable && Files.IsRepeatable; }

private:
  void InclusionDirective(SourceLocation, const Token &, StringRef Name, bool,
                          CharSourceRange, OptionalFileEntryRef File, StringRef,
                          StringRef, const Module *, bool,
                          SrcMgr::CharacteristicKind) override {
    // A quoted name may be found through the search path too.
    if (!File || !File->getName().starts_with(PreludeFolder))
      Names.insert(Name.str());
  }
  void HasInclude(SourceLocation, StringRef Name, bool, OptionalFileEntryRef,
                  SrcMgr::CharacteristicKind) override {
    Names.insert(Name.str());
  }

  void MacroExpands(const Token &Name, const MacroDefinition &Macro,
                    SourceRange Range, const MacroArgs *) override {
    if (!Macro.getMacroInfo()->isBuiltinMacro())
      return;
    StringRef Which = Name.getIdentifierInfo()->getName();
    auto IsOneOf = [&](ArrayRef<StringRef> Names) {
      return llvm::is_contained(Names, Which);
    };
    ExpandsFileMacro |= IsOneOf({"__FILE__", "__FILE_NAME__"});
    ExpandsIncludeLevel |= Which == "__INCLUDE_LEVEL__";
    if (IsOneOf({"__DATE__", "__TIME__", "__TIMESTAMP__", "__BASE_FILE__"}) ||
        (IsOneOf({"__LINE__", "__FILE__", "__FILE_NAME__"}) &&
         SM.isInMainFile(Range.getBegin())))
      IsRepeatable = false;
  }

  void FileChanged(SourceLocation At, FileChangeReason Why,
                   SrcMgr::CharacteristicKind Kind, FileID Left) override {
    auto [File, Offset] = SM.getDecomposedLoc(At);
    if (Why == EnterFile && !FirstHeader && Left == SM.getMainFileID())
      if (OptionalFileEntryRef Header = SM.getFileEntryRefForID(File))
        FirstHeader = SrcMgr::isSystem(Kind) ? "" : Header->getName();
    if (Why != ExitFile || File != SM.getMainFileID() ||
        !SM.getFileEntryRefForID(Left) || Steps.empty() || Stopped)
      return;
    size_t Count = stepsUpTo(Offset, Steps);
    bool HasFailed = PP.getDiagnostics().hasErrorOccurred() || !isRepeatable();
    if (HasFailed || (!Steps[Count - 1].Header.empty() &&
                      SM.getNextLocalOffset() > LayerSizeGoal)) {
      Stopped = Count;
      skipRestOfFile(PP);
    }
  }

  Preprocessor &PP;
  const SourceManager &SM;
  std::span<const PreambleStep> Steps;
  const RecordingFileSystem &Files;
  bool IsRepeatable = true;
};

/// The lambdas of this parse that took a number from their namespace.
llvm::SetVector<const TagDecl *> numberedLambdas(const ASTContext &AST) {
  llvm::SetVector<const TagDecl *> Found;
  for (const Type *Each : AST.getTypes())
    if (const auto *Tag = dyn_cast<TagType>(Each);
        Tag && !Tag->getDecl()->isFromASTFile() &&
        isNumberedInNamespace(*Tag->getDecl()))
      Found.insert(Tag->getDecl());
  return Found;
}

struct Writer : PCHGenerator {
  using PCHGenerator::getWriter;
  using PCHGenerator::PCHGenerator;

  void InitializeSema(Sema &Given) override {
    PCHGenerator::InitializeSema(*(S = &Given));
  }
  void HandleTagDeclRequiredDefinition(const TagDecl *Tag) override {
    if (Tag->isFromASTFile())
      RequiredTypes.push_back(Tag);
  }
  void HandleTranslationUnit(ASTContext &AST) override {
    // Every parse would load these, for a warning that system headers never
    // get.
    auto &Unused = S->UnusedFileScopedDecls;
    if (auto Own = Unused.begin(nullptr, /*LocalOnly=*/true);
        Own != Unused.end())
      Unused.erase(
          std::remove_if(Own, Unused.end(),
                         [&](const Decl *D) {
                           return AST.getSourceManager().isInSystemHeader(
                               D->getLocation());
                         }),
          Unused.end());
    if ((Pragmas = PragmaState::take(*S)))
      PCHGenerator::HandleTranslationUnit(AST);
  }

  Sema *S = nullptr;
  std::optional<PragmaState> Pragmas;
  std::vector<const TagDecl *> RequiredTypes;
};

class PrecompileAction : public ASTFrontendAction {
public:
  PrecompileAction(const Chain &Below, std::span<const PreambleStep> Steps,
                   const UserFolders &Searched,
                   const RecordingFileSystem &Files, Repairs &Fixes)
      : Below(Below), Steps(Steps), Searched(Searched), Files(Files),
        Fixes(Fixes) {}

  std::shared_ptr<PCHBuffer> Buffer = std::make_shared<PCHBuffer>();
  Layer Made;
  std::optional<size_t> Stopped;
  bool IsWhole = false;

private:
  TranslationUnitKind getTranslationUnitKind() override { return TU_Prefix; }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &CI,
                                                 StringRef) override {
    Preprocessor &PP = CI.getPreprocessor();
    PP.addPPCallbacks(std::unique_ptr<PPCallbacks>(
        Watcher = new StepWatcher(PP, Steps, Files)));
    recordInitialDiagnostics(PP);
    Arch = &ArchDependence::attach(PP);
    std::vector<std::unique_ptr<ASTConsumer>> Consumers;
    Consumers.push_back(createDialectConsumer(CI, Fixes));
    Consumers.push_back(createHostOnlyConsumer(CI));
    Consumers.push_back(createInstantiationPostponer());
    Consumers.emplace_back(Collector = new DefinitionCollector);
    Consumers.emplace_back(Generator =
                               new Writer(PP, CI.getModuleCache(), "", "",
                                          Buffer, CI.getCodeGenOpts(), {}));
    return std::make_unique<MultiplexConsumer>(std::move(Consumers));
  }

  void ExecuteAction() override {
    CompilerInstance &CI = getCompilerInstance();
    Below.restore(CI, *Arch);
    ASTFrontendAction::ExecuteAction();
    Stopped = Watcher->Stopped;
    for (const std::string &Name : Watcher->Names)
      Made.Names.emplace_back(Name, Searched.holding(Name));
    if (!Buffer->IsComplete || !Watcher->isRepeatable())
      return;
    Made.Pragmas = std::move(*Generator->Pragmas);
    Made.ExpandsFileMacro = Watcher->ExpandsFileMacro;
    Made.ExpandsIncludeLevel = Watcher->ExpandsIncludeLevel;
    Made.FirstHeader = Watcher->FirstHeader.value_or("");
    Made.Paths = WrittenPaths::save(CI.getPreprocessor());
    describe(CI);
  }

  void describe(CompilerInstance &CI) {
    auto Number = [&](const Decl *D) {
      return precompiledID(Generator->getWriter(), D);
    };
    // A copy, since looking at one may load more of the layers below.
    for (const DeclaratorDecl *D : Collector->Definitions.getArrayRef().vec())
      if (mustBeListed(*D) && (!D->isFromASTFile() || Collector->isMadeHere(D)))
        Made.Definitions.push_back(Number(D));
    for (const auto &[Function, Errors] : CI.getSema().DeviceDeferredDiags)
      if (!Errors.empty())
        Made.WithDeferredErrors.push_back(Number(Function));
    for (const TagDecl *Closure : numberedLambdas(CI.getASTContext()))
      Made.Lambdas.push_back(Number(Closure));
    for (const TagDecl *Tag : Generator->RequiredTypes)
      Made.RequiredTypes.push_back(Number(Tag));
    llvm::sort(Made.WithDeferredErrors);
    IsWhole = !llvm::is_contained(Made.Definitions, 0) &&
              !llvm::is_contained(Made.Lambdas, 0);
    Made.Arch = Arch->save();
    for (const auto &Identifier : CI.getPreprocessor().getIdentifierTable())
      Made.Identifiers.push_back(llvm::xxh3_64bits(Identifier.first()));
    llvm::sort(Made.Identifiers);
  }

  const Chain &Below;
  std::span<const PreambleStep> Steps;
  const UserFolders &Searched;
  const RecordingFileSystem &Files;
  Repairs &Fixes;
  // The parse owns these.
  StepWatcher *Watcher = nullptr;
  ArchDependence *Arch = nullptr;
  DefinitionCollector *Collector = nullptr;
  Writer *Generator = nullptr;
};

} // namespace

Precompiled precompile(const CompilerInvocation &Invocation, const Chain &Below,
                       std::span<const PreambleStep> Steps,
                       const std::string &Folder, const UserFolders &Searched,
                       const CompileOptions &Options) {
  llvm::TimeTraceScope Scope(
      "Precompile", Below.Layers.empty() ? "the prelude" : textOf(Steps));
  CompilerInstance CI(std::make_shared<CompilerInvocation>(Invocation));
  RecordingFileSystem &Files = openSteps(CI, Below, Steps, Folder, Options);
  Repairs Unused;
  MessageCollector Collector(CI, Unused);
  CI.createDiagnostics(&Collector, false);
  CI.getLangOpts().CompilingPCH = true;
  auto All = std::make_shared<HeaderCollector>(true),
       Users = std::make_shared<HeaderCollector>(false);
  CI.addDependencyCollector(All);
  CI.addDependencyCollector(Users);

  PrecompileAction Action(Below, Steps, Searched, Files, Unused);
  bool IsGood = CI.ExecuteAction(Action) && Action.IsWhole &&
                !mentionsLayerSource(Collector.Messages);
  Layer &Made = Action.Made;
  Made.Files.assign(Files.Seen.begin(), Files.Seen.end());
  if (IsGood) {
    Made.Pch = {Action.Buffer->Data.data(), Action.Buffer->Data.size()};
    Made.Messages = std::move(Collector.Messages);
    Made.FromPreprocessor = Collector.FromPreprocessor;
    Made.AllHeaders = All->getDependencies();
    Made.UserHeaders = Users->getDependencies();
  }
  size_t Count = Action.Stopped.value_or(Steps.size());
  if (!Collector.Errors.empty() && CI.hasSourceManager())
    if (size_t Failing = stepsUpTo(
            offsetInSteps(Collector.Errors.front().Loc, CI.getSourceManager())
                .value_or(0),
            Steps))
      Count = std::min(Count, Failing);
  return {Made.encode(), Count, !IsGood};
}

} // namespace cuda2ir
