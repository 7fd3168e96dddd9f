#include "Driver/Outputs.h"

#include "Backend/Export/Export.h"
#include "Options/ArchitectureFlags.h"
#include "Options/FlagTable.h"
#include "Support/DeferredStop.h"
#include "Support/Files.h"
#include "Support/InputFiles.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/BuryPointer.h"
#include "llvm/Support/TimeProfiler.h"

#include <map>
#include <set>
#include <unistd.h>

namespace fs = std::filesystem;

namespace cuda2ir {

/// In the order of OutputKind.
static constexpr const char *Extensions[] = {".ll", ".bc", ".ptx", ".cubin"};

static OutputKind kindOf(const CompileOptions &Options) {
  fs::path Extension = fs::path(Options.Output).extension();
  OutputKind Named = OutputKind::Llvm;
  for (size_t I = 0; I < std::size(Extensions); ++I)
    if (Extension == Extensions[I])
      Named = OutputKind(I);
  return Options.Emit.value_or(Named);
}

/// Whether other tools would take a file of this name for one of nvcc's
/// products that we do not make.
static bool namesOtherProduct(const fs::path &Output) {
  return llvm::is_contained<llvm::StringRef>({".o", ".obj", ".lo", ".a", ".lib",
                                              ".so", ".exe", ".fatbin",
                                              ".ltoir", ".optixir"},
                                             Output.extension().string());
}

static Result<Output> outputOf(const Job &Work, bool IsAlone) {
  const CompileOptions &Options = Work.Options;
  OutputKind Kind = kindOf(Options);
  if (!Options.For.isOwn() && Kind != OutputKind::Llvm &&
      (Kind != OutputKind::Bitcode || Options.For.Kind == Consumer::LibNvvm))
    return usageError(
        Kind == OutputKind::Bitcode
            ? "--for=libnvvm writes only text, which libNVVM reads"
            : "--for is for IR, and not for PTX or a cubin");
  if (!Options.Output.empty()) {
    if (!IsAlone || !Options.OutputDirectory.empty())
      return usageError("-o names one output; for several inputs or "
                        "architectures use --output-dir alone");
    if (!Options.Emit && namesOtherProduct(Options.Output))
      return usageError(
          "cuda2ir makes no host objects, libraries or fat "
          "binaries, such as '" +
          Options.Output +
          "'; name a .ll, .bc, .ptx or .cubin file, or give --emit");
    return Output{Kind, Options.Output == "-" ? "" : Options.Output};
  }
  if (Options.OutputDirectory.empty()) {
    if (!IsAlone)
      return usageError("several inputs or architectures need --output-dir");
    if (Kind == OutputKind::Bitcode || Kind == OutputKind::Cubin)
      return usageError("binary output needs -o FILE (or -o - for a pipe)");
    return Output{Kind, ""};
  }
  fs::path Name = Work.Input == "-" ? "stdin" : fs::path(Work.Input).stem();
  Name += "." + Work.gpu().name();
  Name += Extensions[int(Kind)];
  return Output{Kind, Options.OutputDirectory / Name};
}

static Result<std::string> dependencyFileOf(const DependencyOptions &Asked,
                                            const Output &To, bool IsAlone) {
  if (!Asked.Wanted)
    return std::string();
  if (!IsAlone && (!Asked.File.empty() || !Asked.Targets.empty()))
    return usageError(
        "-MF and -MT are for one output; -MD alone writes a file beside each");
  if (To.Path.empty() && (Asked.File.empty() || Asked.Targets.empty()))
    return usageError("-MD needs -o, or else both -MF and -MT");
  return Asked.File.empty() ? fs::path(To.Path).replace_extension(".d").string()
                            : Asked.File;
}

static std::string formatDependencies(const Job &Work, const Output &To,
                                      const std::vector<std::string> &Files) {
  const DependencyOptions &Asked = Work.Options.Dependencies;
  std::string Rule, Phony;
  for (const std::string &Target : Asked.Targets.empty()
                                       ? std::vector{escapeForMake(To.Path)}
                                       : Asked.Targets)
    Rule += (Rule.empty() ? "" : " ") + Target;
  Rule += ":";
  std::set<std::string> Listed;
  for (const std::string &File : Files) {
    std::string Path = escapeForMake(
        (fs::path(Work.Options.WorkingDirectory) / File).string());
    if (!Listed.insert(Path).second)
      continue;
    Rule += " \\\n  " + Path;
    if (Asked.PhonyTargets && File != Work.Input)
      Phony += "\n" + Path + ":\n";
  }
  return Rule + "\n" + Phony;
}

/// As under nvcc, these flags do nothing for some outputs.
static void noteIneffectiveFlags(CompileOptions &Options) {
  OutputKind Kind = kindOf(Options);
  if (Options.ShowPtxasMessages && Kind != OutputKind::Cubin)
    Options.IneffectiveFlags.push_back(
        "ptxas reports only on a cubin; see also 'cuda2ir inspect'");
  if (Options.SourceInPtx &&
      (Kind == OutputKind::Llvm || Kind == OutputKind::Bitcode ||
       (!Options.LineInfo && !Options.DeviceDebug)))
    Options.IneffectiveFlags.push_back(
        "'--source-in-ptx' has an effect only on PTX, with -lineinfo or -G");
}

Result<std::vector<Job>> selectTranslations(const JobSource &From,
                                            CompileOptions Options) {
  if (!Options.Output.empty())
    keepLastArchFlag(Options);
  if (From.Database.empty())
    noteIneffectiveFlags(Options);
  CUDA2IR_TRY_VALUE(Jobs, selectJobs(From, Options));
  if (kindOf(Options) != OutputKind::Cubin)
    return std::move(Jobs);
  std::vector<Job> Split = splitByRealArchitecture(Jobs);
  // -o names one cubin. Take the oldest GPU's, which runs on the most GPUs.
  if (!Options.Output.empty() && Jobs.size() == 1)
    Split.resize(1);
  return Split;
}

Result<std::vector<Output>> planOutputs(const std::vector<Job> &Jobs) {
  std::map<std::string, std::string> Makers;
  std::vector<Output> Outputs;
  for (const Job &Work : Jobs) {
    CUDA2IR_TRY_VALUE(To, outputOf(Work, Jobs.size() == 1));
    CUDA2IR_TRY_VALUE(Rules, dependencyFileOf(Work.Options.Dependencies, To,
                                              Jobs.size() == 1));
    To.DependencyFile = Rules;
    for (const std::string &Path : {To.Path, Rules}) {
      CUDA2IR_TRY(refuseOverwriting(Path));
      if (auto [Maker, IsNew] = Makers.emplace(Path, Work.Input);
          !IsNew && !Path.empty())
        return usageError("'" + Maker->second + "' and '" + Work.Input +
                          "' would both be written to '" + Path + "'");
    }
    Outputs.push_back(To);
  }
  return Outputs;
}

/// Writes the Python module that goes with a library for Triton.
static Status writeTritonModule(const Translation &Translated,
                                const fs::path &Library,
                                Diagnostics &Messages) {
  std::string Text =
      declareToTriton(Translated.module(), Library.filename(), Messages);
  fs::path Path = fs::path(Library).replace_extension(".py");
  if (Result<std::string> Old = readFile(Path);
      Old && !Old->starts_with(Text.substr(0, Text.find('\n'))))
    return usageError(
        "'" + Path.string() +
        "' is not ours to replace; give the library another name");
  return writeFileAtomically(Path, Text);
}

Status translateTo(const Job &Given, const Output &To, Diagnostics &Messages) {
  Job Work = Given;
  // IR as text cannot be read where values have no names.
  if (Work.Linked.empty())
    Work.Options.FirstShown = To.Kind;
  CUDA2IR_TRY_VALUE(Translated, Translation::create(Work, Messages));
  CUDA2IR_TRY_VALUE(Bytes, Translated.emit(To.Kind, Messages));
  llvm::TimeTraceScope Timed("Write", To.Path);
  std::vector<std::string> Dependencies = Translated.dependencies();
  // Check again, since the headers are known as inputs only now.
  CUDA2IR_TRY(refuseOverwriting(To.Path));
  std::error_code Ignored;
  // Delay signals until both files are written, unless a pipe could block us.
  std::optional<DeferredStop> Tidy;
  if (!To.Path.empty() && !fs::is_other(To.Path, Ignored) &&
      !fs::is_other(To.DependencyFile, Ignored))
    Tidy.emplace();
  if (!Work.Options.OutputDirectory.empty())
    fs::create_directories(Work.Options.OutputDirectory, Ignored);
  if (Work.Options.For.Kind == Consumer::Triton && !To.Path.empty() &&
      !fs::is_other(To.Path, Ignored))
    CUDA2IR_TRY(writeTritonModule(Translated, To.Path, Messages));
  llvm::BuryPointer(std::make_unique<Translation>(std::move(Translated)));
  // A new output beside old rules could look up to date when it is not.
  if (!To.DependencyFile.empty())
    CUDA2IR_TRY(writeFileAtomically(
        To.DependencyFile, formatDependencies(Work, To, Dependencies)));
  return To.Path.empty() ? writeAll(STDOUT_FILENO, Bytes, "standard output")
                         : writeFileAtomically(To.Path, Bytes);
}

} // namespace cuda2ir
