#include "Frontend/Frontend.h"

#include "Frontend/Cache/HeaderCache.h"
#include "Frontend/Definitions.h"
#include "Frontend/DeviceCode.h"
#include "Frontend/Dialect/Dialect.h"
#include "Frontend/HostOnly.h"
#include "Frontend/Invocation.h"
#include "Frontend/Library.h"
#include "Frontend/MessageCollector.h"
#include "Frontend/NvccWarnings.h"
#include "Support/InputFiles.h"

#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Frontend/MultiplexConsumer.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/TimeProfiler.h"

using namespace clang;

namespace cuda2ir {
namespace {

/// Each repair needs another parse, which may uncover the need for another.
constexpr unsigned MaxParses = 16;
constexpr unsigned MaxErrors = 20;

/// Runs a step when the whole file has been parsed.
struct AtEndOfFile : ASTConsumer {
  std::function<void(ASTContext &)> Step;
  explicit AtEndOfFile(decltype(Step) Step) : Step(std::move(Step)) {}
  void HandleTranslationUnit(ASTContext &AST) override { Step(AST); }
};

class TranslateAction : public ASTFrontendAction {
public:
  TranslateAction(const CompileOptions &Options, const Chain &Headers,
                  Repairs &Fixes, MessageCollector &Collector,
                  llvm::LLVMContext &Context, ParsedUnit &Unit)
      : Options(Options), Headers(Headers), Fixes(Fixes), Collector(Collector),
        Context(Context), Unit(Unit) {}

private:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &CI,
                                                 StringRef) override {
    Arch = &ArchDependence::attach(CI.getPreprocessor());
    std::vector<std::unique_ptr<ASTConsumer>> Consumers;
    Consumers.push_back(createDialectConsumer(CI, Fixes));
    Consumers.push_back(createHostOnlyConsumer(CI));
    Consumers.push_back(std::make_unique<AtEndOfFile>([this](ASTContext &AST) {
      if (Headers.Layers.size() <= 1)
        downgradeHostErrors(AST, Fixes, Collector, *Arch);
      reportOptionalWarnings(AST, Options);
    }));
    Consumers.push_back(
        createDeviceCodeConsumer(CI, Options, Headers, *Arch, Context, Unit));
    return std::make_unique<MultiplexConsumer>(std::move(Consumers));
  }

  void ExecuteAction() override {
    Headers.restore(getCompilerInstance(), *Arch);
    ASTFrontendAction::ExecuteAction();
  }

  const CompileOptions &Options;
  const Chain &Headers;
  Repairs &Fixes;
  MessageCollector &Collector;
  llvm::LLVMContext &Context;
  ParsedUnit &Unit;
  ArchDependence *Arch = nullptr;
};

struct Attempt {
  ParsedUnit Unit;
  Diagnostics Messages;
  bool HasTriedRepairs = false;
};

/// Parses, and repairs and parses again for as long as that helps.
Attempt parse(CompilerInvocation Invocation, const Source &Input,
              const Chain &Headers, const CompileOptions &Options,
              llvm::LLVMContext &Context) {
  auto Files = createFileSystem(Options);
  addSource(Invocation, Input.Path, Options);
  Headers.attach(Invocation, *Files);
  Repairs Fixes;
  for (unsigned Parses = 1;; ++Parses) {
    llvm::TimeTraceScope Scope("Parse", Input.Path);
    CompilerInstance CI(std::make_shared<CompilerInvocation>(Invocation));
    CI.getPreprocessorOpts().addRemappedFile(
        Input.Path,
        llvm::MemoryBuffer::getMemBufferCopy(Input.Text, Input.Path).release());
    MessageCollector Collector(CI, Fixes);
    CI.setVirtualFileSystem(Files);
    CI.createDiagnostics(&Collector, false);
    auto Read =
        std::make_shared<HeaderCollector>(Options.Dependencies.SystemHeaders);
    CI.addDependencyCollector(Read);

    Attempt Made;
    TranslateAction Action(Options, Headers, Fixes, Collector, Context,
                           Made.Unit);
    if (!CI.ExecuteAction(Action) && Parses < MaxParses && Fixes.advance())
      continue;
    for (Diagnostic Repaired :
         Made.Unit.Module ? Fixes.Repaired : Diagnostics()) {
      Repaired.Level = Severity::Warning;
      if (Repaired.Rule != RemovedApiRule)
        Repaired.Rule = LeniencyRule;
      Made.Messages.push_back(std::move(Repaired));
    }
    std::set<std::string> Paths(Read->getDependencies().begin(),
                                Read->getDependencies().end());
    for (const Layer &Each : Headers.Layers)
      for (const std::string &Path : Options.Dependencies.SystemHeaders
                                         ? Each.AllHeaders
                                         : Each.UserHeaders)
        Paths.insert(Path);
    llvm::append_range(Made.Messages, Headers.messagesWith(Collector));
    Made.HasTriedRepairs = Parses > 1;
    for (const std::string &Path : Paths)
      noteInput(std::filesystem::path(Options.WorkingDirectory) / Path);
    Made.Unit.Headers.assign(Paths.begin(), Paths.end());
    return Made;
  }
}

/// Makes leniency silent, a warning or an error, as the options ask.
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
    // The host compiler may accept such code, so it must pass under -Werror.
    if (Message.Rule == HostErrorRule && Options.Language == Dialect::Clang)
      Message.Level = Severity::Error;
    else if (Message.Rule == HostErrorRule && Options.WarningsAsErrors)
      Message.Level = Severity::Note;
    if (Message.Level == Severity::Error && ++Errors > MaxErrors) {
      Messages.push_back({Severity::Error, {}, "too many errors to show"});
      return;
    }
    Messages.push_back(std::move(Message));
  }
}

} // namespace

std::string preludeFolder() { return PreludeFolder.str(); }

std::string instantiationsOf(const std::vector<std::string> &Kernels,
                             bool MayReturn) {
  std::string Text;
  for (auto [Index, Given] : llvm::enumerate(Kernels)) {
    // Parameter types choose among overloads: `k<float>(float *, int)`.
    StringRef Whole = StringRef(Given).trim();
    size_t End = Whole.size();
    for (int Depth = 0;
         Whole.ends_with(")") && End && (Depth || End == Whole.size());) {
      --End;
      Depth += (Whole[End] == ')') - (Whole[End] == '(');
    }
    // Two newlines, because the file's last line may end in a backslash.
    Text += llvm::formatv("\n\n#line {0} \"--instantiate\"\n", Index + 1);
    Text += End == Whole.size()
                ? llvm::formatv("auto {0}{1} = &{2};\n", InstancePrefix, Index,
                                Whole)
                      .str()
                : llvm::formatv("{4} (*{0}{1}){2} = &{3};\n", InstancePrefix,
                                Index, Whole.substr(End), Whole.take_front(End),
                                MayReturn ? "auto" : "void")
                      .str();
  }
  return Text;
}

Result<ParsedUnit> parseCuda(Source Input, const CompileOptions &Options,
                             const Target &For, llvm::LLVMContext &Context,
                             Diagnostics &Messages) {
  CUDA2IR_TRY_VALUE(Invocation, createPreludeInvocation(Options, For));
  Input.Text += instantiationsOf(Options.Instantiations, Options.Library);
  auto [Headers, Rest] = loadHeaders(*Invocation, Input, Options);
  Attempt Made =
      parse(*Invocation, {Input.Path, Rest}, Headers, Options, Context);
  // Repairs cannot edit precompiled text, and messages cannot point into a
  // layer's own source. So on failure parse again with only the prelude cached.
  if (Headers.Layers.size() > 1 &&
      (!Made.Unit.Module || mentionsLayerSource(Made.Messages))) {
    Headers.Layers.resize(1);
    Made = {};
    Made = parse(*Invocation, Input, Headers, Options, Context);
  }
  // A repair may have to apply to the prelude too, so try with no cache at all.
  if (!Headers.Layers.empty() && !Made.Unit.Module && Made.HasTriedRepairs)
    Made = parse(*Invocation, Input, {{}, Options.Macros}, Options, Context);
  report(std::move(Made.Messages), Options, Messages);
  if (hasErrors(Messages))
    return diagnosedError();
  if (!Made.Unit.Module)
    return internalError("Clang made no module and gave no reason");
  Made.Unit.IsCuda = true;
  return std::move(Made.Unit);
}

} // namespace cuda2ir
