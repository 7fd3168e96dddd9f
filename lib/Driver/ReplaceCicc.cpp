// nvcc's step for the device code of one source and one architecture. The real
// cicc still checks the source and writes the stub. The PTX is ours, made from
// the original source with the flags that nvcc was given.

#include "Driver/DropIn.h"

#include "Backend/Backend.h"
#include "Backend/UndefinedValues.h"
#include "Driver/ApplyProfile.h"
#include "Driver/CpuProgram.h"
#include "Driver/DeviceLibrary.h"
#include "Driver/Translate.h"
#include "Host/Bind.h"
#include "Host/Request.h"
#include "Host/SavedIr.h"
#include "Support/Files.h"
#include "Support/Process.h"

#include "llvm/IR/Module.h"

#include <unistd.h>

using namespace llvm;
namespace fs = std::filesystem;

namespace cuda2ir {
namespace {

/// What we need of cicc's command line.
struct CiccStep {
  std::string Source, Architecture, Stub, Preprocessed, Output;
  /// The arguments with which the real cicc writes the stub, and not Output.
  std::vector<std::string> ForStub;
};

Result<CiccStep> readStep(std::vector<std::string> Words,
                          const fs::path &Folder) {
  std::string Scratch = Folder / ("cicc-" + std::to_string(::getpid()));
  // With -ptx there is no host code, but the stub still gives nvcc's symbols.
  if (!is_contained(Words, "--stub_file_name"))
    append_values(Words, "--stub_file_name", Scratch + ".stub.c",
                  "--gen_c_file_name", Scratch + ".c", "--gen_device_file_name",
                  Scratch + ".gpu");
  auto Unknown = [](const std::string &Lacks) {
    return inputError("nvcc runs cicc without " + Lacks +
                      ", in a way that cuda2ir-nvcc does not know");
  };
  CiccStep Step;
  for (auto [Flag, Value] : {std::pair("--orig_src_file_name", &Step.Source),
                             {"-arch", &Step.Architecture},
                             {"--stub_file_name", &Step.Stub},
                             {"-o", &Step.Output}}) {
    auto At = find(Words, Flag);
    if (Words.end() - At < 2)
      return Unknown(Flag);
    *Value = At[1];
  }
  auto Input = find_if(reverse(Words),
                       [](StringRef Word) { return Word.ends_with(".ii"); });
  if (Input == Words.rend())
    return Unknown("a preprocessed source");
  Step.Preprocessed = *Input;
  find(Words, "-o")[1] = Scratch + ".ptx";
  Step.ForStub = std::move(Words);
  return Step;
}

Result<Job> makeJob(const CiccStep &Step, const CiccRequest &Request,
                    const NvccCommand &Command) {
  CUDA2IR_TRY_VALUE(Options, Command.compileOptions());
  Options.ToolkitPath = Request.Toolkit;
  // nvcc has settled the architectures. It also applies -e, -MD and -Werror.
  Options.NativeArchitecture = Options.AllArchitectures = false;
  Options.Architectures.clear();
  for (const std::string &Name : Request.Architectures) {
    CUDA2IR_TRY_VALUE(Arch, parseArchitecture(Name));
    if (!is_contained(Options.Architectures, Arch))
      Options.Architectures.push_back(Arch);
  }
  Options.Kernels = Options.Errors = {};
  Options.Dependencies = {};
  Options.WarningsAsErrors = false;
  CUDA2IR_TRY_VALUE(Jobs, makeJobs({Step.Source}, Options));
  CUDA2IR_TRY_VALUE(Arch, parseArchitecture(Step.Architecture));
  Jobs[0].Arch = Arch;
  return Jobs[0];
}

Status compile(const CiccStep &Step, const CiccRequest &Request,
               const fs::path &Folder, Diagnostics &Messages) {
  CUDA2IR_TRY_VALUE(Command, NvccCommand::parse(Request.Words));
  CUDA2IR_TRY_VALUE(Work, makeJob(Step, Request, Command));
  CUDA2IR_TRY_VALUE(StubText, readFile(Step.Stub));
  CUDA2IR_TRY_VALUE(Host, readStub(StubText));
  if (Command.isForCpu()) {
    if (Step.Architecture == Request.HostArchitecture) {
      CUDA2IR_TRY_VALUE(ForCpu, compileForCpu(Work, Host, Request, Messages));
      CUDA2IR_TRY(writeFileAtomically(Step.Stub, ForCpu));
    }
    Work.Input = Folder / "empty.ll";
    CUDA2IR_TRY(writeFileAtomically(Work.Input, ""));
    CUDA2IR_TRY_VALUE(Empty, Translation::create(Work, Messages));
    CUDA2IR_TRY_VALUE(Ptx, Empty.emit(OutputKind::Ptx, Messages));
    return writeFileAtomically(Step.Output, Ptx);
  }

  std::optional<SavedIr> Saved;
  std::optional<std::string> UsedIr;
  if (!Command.SaveIr.empty() || !Command.UseIr.empty()) {
    CUDA2IR_TRY_VALUE(Preprocessed, readFile(Step.Preprocessed));
    std::error_code Ignored;
    Saved.emplace(fs::canonical(Step.Source, Ignored), Preprocessed,
                  Work.Options, Work.gpu());
  }
  if (Saved && !Command.UseIr.empty()) {
    CUDA2IR_TRY_VALUE(Found, Saved->find(Command.UseIr));
    UsedIr = Found;
  }
  Job Main = Work;
  if (!Saved)
    Main.Options.FirstShown = OutputKind::Ptx;
  // Saved IR holds the variants that it was made with.
  if (!UsedIr)
    Main.Profile = Command.Profile;
  if (UsedIr) {
    Main.Input = *UsedIr;
    CUDA2IR_TRY(recordEvent(Folder, CiccEvent::UsedIr, *UsedIr));
    // Saved IR has been optimised, and an edit should arrive as it was written.
    if (Command.Passes.empty() && Command.PassPlugins.empty())
      Main.Options.Passes = "no-op-module";
  } else if (Host.Kernels.empty() && Host.Variables.empty() && !Saved &&
             !Work.Options.Relocatable && !Work.Options.KeepDeviceFunctions) {
    // Nothing can reach this file's device code, so it need not be parsed.
    Main.Input = Folder / "empty.ll";
    CUDA2IR_TRY(writeFileAtomically(Main.Input, ""));
  }

  CUDA2IR_TRY_VALUE(Made, Translation::create(Main, Messages));
  if (Saved && UsedIr)
    CUDA2IR_TRY(Saved->checkFresh(Made.module(), *UsedIr));
  for (const std::string &Path : Command.DeviceLibraries)
    CUDA2IR_TRY(linkDeviceLibrary(Made.module(), Work, Path, Messages));
  // With both options on one folder, the user's edits stay.
  std::error_code Ignored;
  if (Saved && !Command.SaveIr.empty() &&
      !(UsedIr && fs::equivalent(Command.SaveIr, Command.UseIr, Ignored)))
    CUDA2IR_TRY(Saved->save(Made.module(), Command.SaveIr));

  Result<std::string> Amended = bindToStub(Made.module(), Host);
  if (!Amended) {
    Messages.push_back(
        {Severity::Error, {Main.Input}, Amended.failure().Message});
    return diagnosedError();
  }
  CUDA2IR_TRY_VALUE(Ptx, Made.emit(OutputKind::Ptx, Messages));
  CUDA2IR_TRY(writeFileAtomically(Step.Stub, *Amended));
  return Step.Output == "-" ? writeAll(STDOUT_FILENO, Ptx, "standard output")
                            : writeFileAtomically(Step.Output, Ptx);
}

/// nvcc has given its own warnings about the source, so Clang's would only
/// repeat them. Whether a file has kernels is of no interest in a build.
void dropSourceWarnings(Diagnostics &Messages) {
  erase_if(Messages, [](const Diagnostic &Message) {
    if (Message.Level == Severity::Note)
      return !Message.Position.File.empty();
    return Message.Level == Severity::Warning && !Message.Rule.empty() &&
           Message.Rule != UndefinedValueRule &&
           Message.Rule != StaleProfileRule;
  });
}

} // namespace

Result<int> replaceCicc(const std::vector<std::string> &Words,
                        Diagnostics &Messages) {
  const char *Folder = std::getenv(RequestVariable);
  if (!Folder)
    return usageError(
        "only cuda2ir-nvcc may run cuda2ir under the name 'cicc'");
  // The host compiler's answers are cached for each $PATH, so take our folder,
  // which is new in every build, off it again.
  if (StringRef Path = std::getenv("PATH");
      Path.consume_front(std::string(Folder) + ":"))
    ::setenv("PATH", Path.str().c_str(), /*replace=*/1);
  CUDA2IR_TRY_VALUE(Request, CiccRequest::read(Folder));
  CUDA2IR_TRY_VALUE(Step, readStep(Words, Folder));
  std::vector<std::string> Cicc = Request.Cicc;
  if (is_contained(Request.LeftToNvcc, Step.Source)) {
    Cicc.resize(1);
    append_range(Cicc, Words);
    return runInForeground({.Argv = Cicc});
  }
  CUDA2IR_TRY(recordEvent(Folder, CiccEvent::Started, Step.Source));
  append_range(Cicc, Step.ForStub);
  CUDA2IR_TRY_VALUE(ExitCode, runInForeground({.Argv = Cicc}));
  if (ExitCode)
    return ExitCode;

  Status Compiled = compile(Step, Request, Folder, Messages);
  dropSourceWarnings(Messages);
  CUDA2IR_TRY(Compiled);
  CUDA2IR_TRY(recordEvent(Folder, CiccEvent::Finished, Step.Source));
  return 0;
}

} // namespace cuda2ir
