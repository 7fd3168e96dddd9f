#include "Frontend/Frontend.h"

#include "Frontend/DeviceCode.h"
#include "Frontend/HeaderCache.h"
#include "Frontend/Invocation.h"
#include "Frontend/MessageCollector.h"

#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Frontend/MultiplexConsumer.h"
#include "clang/Frontend/Utils.h"
#include "clang/Lex/PreprocessorOptions.h"

using namespace clang;

namespace cuda2ir {
namespace {

/// One repair can uncover the need for another, but not without end.
constexpr unsigned MaxParses = 10;
constexpr unsigned MaxErrors = 20;

class TranslateAction : public ASTFrontendAction {
public:
  TranslateAction(const CompileOptions &Options, Repairs &Fixes,
                  llvm::LLVMContext &Context, ParsedUnit &Unit)
      : Options(Options), Fixes(Fixes), Context(Context), Unit(Unit) {}

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &CI,
                                                 StringRef) override {
    std::vector<std::unique_ptr<ASTConsumer>> Consumers;
    Consumers.push_back(createDialectConsumer(CI, Fixes));
    Consumers.push_back(
        createDeviceCodeConsumer(CI, Options, Fixes.Edits, Context, Unit));
    return std::make_unique<MultiplexConsumer>(std::move(Consumers));
  }

private:
  const CompileOptions &Options;
  Repairs &Fixes;
  llvm::LLVMContext &Context;
  ParsedUnit &Unit;
};

class HeaderCollector : public DependencyCollector {
public:
  explicit HeaderCollector(bool SystemHeaders) : SystemHeaders(SystemHeaders) {}

  bool needSystemDependencies() override { return SystemHeaders; }
  bool sawDependency(StringRef Path, bool FromModule, bool IsSystem,
                     bool IsModuleFile, bool IsMissing) override {
    return !Path.starts_with(PreludeFolder) && !IsModuleFile && !IsMissing &&
           Path != "<stdin>" &&
           DependencyCollector::sawDependency(Path, FromModule, IsSystem, false,
                                              false);
  }

private:
  bool SystemHeaders;
};

void includePrelude(PreprocessorOptions &Preprocessor,
                    llvm::vfs::OverlayFileSystem &Files,
                    const std::optional<PrecompiledPrelude> &Prelude) {
  if (!Prelude) {
    Preprocessor.Includes.insert(Preprocessor.Includes.begin(),
                                 PreludePath.str());
    return;
  }
  // They are in it already, and the headers may since have redefined them.
  Preprocessor.Macros.clear();
  Preprocessor.ImplicitPCHInclude = PreludePath.str() + ".pch";
  Preprocessor.DisablePCHOrModuleValidation =
      DisableValidationForModuleKind::PCH;
  auto Memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  Memory->addFile(Preprocessor.ImplicitPCHInclude, 0,
                  llvm::MemoryBuffer::getMemBuffer(
                      Prelude->Bytes, "", /*RequiresNullTerminator=*/false));
  Files.pushOverlay(Memory);
}

/// Leniency is silent, a warning or an error, as the options ask.
void report(Diagnostics Found, const CompileOptions &Options,
            Diagnostics &Messages) {
  unsigned Errors = 0;
  for (Diagnostic &Message : Found) {
    if (Message.Rule == LeniencyRule && Message.Level != Severity::Error) {
      if (Options.Language == Dialect::Clang)
        Message.Level = Severity::Error;
      else if (!Options.WarnDialect)
        continue;
    }
    if (Message.Level == Severity::Error && ++Errors > MaxErrors) {
      Messages.push_back({Severity::Error, {}, "too many errors to show"});
      return;
    }
    Messages.push_back(std::move(Message));
  }
}

} // namespace

std::string preludeFolder() { return PreludeFolder.str(); }

Result<ParsedUnit> parseCuda(const Source &Input, const CompileOptions &Options,
                             const Target &For, llvm::LLVMContext &Context,
                             Diagnostics &Messages) {
  CUDA2IR_TRY_VALUE(Invocation, createPreludeInvocation(Options, For));
  std::optional<PrecompiledPrelude> Prelude =
      precompiledPrelude(*Invocation, Options);
  auto Files = createFileSystem(Options);
  addSource(*Invocation, Input.Path, Options);
  includePrelude(Invocation->getPreprocessorOpts(), *Files, Prelude);

  Repairs Fixes;
  for (unsigned Parses = 1;; ++Parses) {
    CompilerInstance CI(std::make_shared<CompilerInvocation>(*Invocation));
    std::map<std::string, std::string> Texts = Fixes.Edits.commit();
    Texts.try_emplace(Input.Path, Input.Text);
    for (const auto &[Name, Text] : Texts)
      CI.getPreprocessorOpts().addRemappedFile(
          Name, llvm::MemoryBuffer::getMemBufferCopy(Text, Name).release());
    MessageCollector Collector(CI, Fixes);
    CI.setVirtualFileSystem(Files);
    CI.createDiagnostics(&Collector, false);

    auto Headers =
        std::make_shared<HeaderCollector>(Options.Dependencies.SystemHeaders);
    if (Options.Dependencies.Wanted)
      CI.addDependencyCollector(Headers);

    ParsedUnit Unit;
    TranslateAction Action(Options, Fixes, Context, Unit);
    if (!CI.ExecuteAction(Action) && Parses < MaxParses && Fixes.advance())
      continue;
    for (Diagnostic Repaired : Fixes.Repaired) {
      Repaired.Level = Severity::Warning;
      Repaired.Rule = LeniencyRule;
      if (Unit.Module)
        report({Repaired}, Options, Messages);
    }
    report(std::move(Collector.Messages), Options, Messages);
    if (hasErrors(Messages))
      return inputError("");
    if (!Unit.Module)
      return internalError("Clang made no module and gave no reason");
    Unit.IsCuda = true;
    Unit.Headers = Headers->getDependencies();
    llvm::sort(Unit.Headers);
    return Unit;
  }
}

} // namespace cuda2ir
