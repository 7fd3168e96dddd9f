#include "Driver/Outputs.h"

#include "Core/DeferredStop.h"
#include "Core/Files.h"
#include "Core/InputFiles.h"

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

static Result<Output> outputOf(const Job &Work, bool IsAlone) {
  const CompileOptions &Options = Work.Options;
  OutputKind Kind = kindOf(Options);
  if (!Options.Output.empty()) {
    if (!IsAlone || !Options.OutputDirectory.empty())
      return usageError("-o names one output; for several inputs or "
                        "architectures use --output-dir alone");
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
  Name += "." + Work.Arch.value_or(defaultArchitecture(Work.Kit.Cuda)).name();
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

static std::string escapeForMake(const std::string &Path) {
  std::string Escaped;
  for (char C : Path) {
    if (C == ' ' || C == '#' || C == '$')
      Escaped += C == '$' ? '$' : '\\';
    Escaped += C;
  }
  return Escaped;
}

static std::string formatDependencies(const Job &Work, const Output &To,
                                      const std::vector<std::string> &Files) {
  const DependencyOptions &Asked = Work.Options.Dependencies;
  std::string Rule, Phony;
  for (const std::string &Target :
       Asked.Targets.empty() ? std::vector{To.Path} : Asked.Targets)
    Rule += (Rule.empty() ? "" : " ") +
            (Target.find('\\') == Target.npos ? escapeForMake(Target) : Target);
  Rule += ":";
  std::set<std::string> Listed;
  for (const std::string &File : Files) {
    std::string Path =
        escapeForMake(fs::path(Work.Options.WorkingDirectory) / File);
    if (!Listed.insert(Path).second)
      continue;
    Rule += " \\\n  " + Path;
    if (Asked.PhonyTargets && File != Work.Input)
      Phony += "\n" + Path + ":\n";
  }
  return Rule + "\n" + Phony;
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

Status translateTo(const Job &Work, const Output &To, Diagnostics &Messages) {
  CUDA2IR_TRY_VALUE(Translated, Translation::create(Work, Messages));
  CUDA2IR_TRY_VALUE(Bytes, Translated.emit(To.Kind, Messages));
  llvm::TimeTraceScope Timed("Write", To.Path);
  std::vector<std::string> Dependencies = Translated.dependencies();
  llvm::BuryPointer(std::make_unique<Translation>(std::move(Translated)));
  // Only now are the headers known.
  CUDA2IR_TRY(refuseOverwriting(To.Path));
  std::error_code Ignored;
  // Both files are written, or neither. A pipe may keep us waiting.
  std::optional<DeferredStop> Tidy;
  if (!To.Path.empty() && !fs::is_other(To.Path, Ignored) &&
      !fs::is_other(To.DependencyFile, Ignored))
    Tidy.emplace();
  if (!Work.Options.OutputDirectory.empty())
    fs::create_directories(Work.Options.OutputDirectory, Ignored);
  // A new output beside old rules could look up to date when it is not.
  if (!To.DependencyFile.empty())
    CUDA2IR_TRY(writeFileAtomically(
        To.DependencyFile, formatDependencies(Work, To, Dependencies)));
  return To.Path.empty() ? writeAll(STDOUT_FILENO, Bytes, "standard output")
                         : writeFileAtomically(To.Path, Bytes);
}

} // namespace cuda2ir
