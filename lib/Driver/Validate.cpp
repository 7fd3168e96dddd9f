#include "Check/Checks.h"
#include "Driver/Comparison.h"
#include "Driver/CpuProgram.h"
#include "Driver/DeviceLibrary.h"
#include "Driver/RunPlanner.h"
#include "Driver/RunSupport.h"
#include "Frontend/Frontend.h"
#include "Gpu/Runner.h"
#include "Report/Baseline.h"
#include "Support/Files.h"
#include "Support/InputFiles.h"
#include "Validate/LaunchFile.h"
#include "Validate/Plan.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace cuda2ir {

/// Translates the source at this optimisation level, without the user's passes.
static Result<Translation> translatePlainly(Job Work, const Target &For,
                                            unsigned Level,
                                            Diagnostics *Said = nullptr) {
  Work.Arch = For.Arch;
  Work.Options.Kernels.clear();
  Work.Options.OptLevel = Level;
  Work.Options.Specialize = false;
  Work.Profile.clear();
  Work.Options.Passes.clear();
  Work.Options.PassPlugins.clear();
  Diagnostics Messages;
  return Translation::create(Work, Said ? *Said : Messages);
}

/// Synthetic input varies only along the axes that a kernel reads. If a user's
/// pass wrongly removed such a read, the source still tells us to test the
/// axis.
static void addReadsOfSource(std::vector<KernelFacts> &Kernels, const Job &Work,
                             const Target &For) {
  Result<Translation> Plain = translatePlainly(Work, For, 2);
  if (!Plain)
    return;
  for (const KernelFacts &Source : Plain->facts())
    for (KernelFacts &Kernel : Kernels) {
      if (Kernel.Signature.Symbol != Source.Signature.Symbol)
        continue;
      Kernel.Builtins.insert(Source.Builtins.begin(), Source.Builtins.end());
      Kernel.UsesDynamicShared |= Source.UsesDynamicShared;
      for (unsigned Axis = 0; Axis < 3; ++Axis)
        Kernel.MayStride[Axis] |= Source.MayStride[Axis];
    }
}

static Result<Translation> unoptimized(const Job &Work, const Target &For) {
  Result<Translation> Plain = translatePlainly(Work, For, 0);
  if (!Plain)
    return unavailable("there is no reference, because '" + Work.Input +
                       "' does not translate at -O0");
  return Plain;
}

/// Like addIr, this drops from Variables those that either side lacks.
static Status addPtx(BundleModule &Module, Translation &Ours, const Job &Work,
                     bool AgainstO0, std::vector<ModuleVariable> &Variables,
                     Diagnostics &Messages) {
  CUDA2IR_TRY_VALUE(Ptx, Ours.emit(OutputKind::Ptx, Messages));
  auto Unoptimized = [&]() -> Result<std::string> {
    CUDA2IR_TRY_VALUE(Plain, unoptimized(Work, Ours.target()));
    Diagnostics Repeated;
    return Plain.emit(OutputKind::Ptx, Repeated);
  };
  CUDA2IR_TRY_VALUE(Reference, AgainstO0 ? Unoptimized()
                                         : referencePtx(Work, Ours.target()));
  for (StringRef Text : {StringRef(Ptx), StringRef(Reference)})
    erase_if(Variables, [&](const ModuleVariable &Variable) {
      return !Text.contains(" " + Variable.Symbol + ";") &&
             !Text.contains(" " + Variable.Symbol + "[");
    });
  Module.Ptx = std::move(Ptx);
  Module.ReferencePtx = std::move(Reference);
  return success();
}

static Status addIr(EmulatedModule &Code, Translation &Ours, Job Work,
                    std::vector<ModuleVariable> &Variables,
                    Diagnostics &Messages) {
  Code.Kernels = Ours.facts();
  Code.Architecture = Ours.target().Arch.Number;
  Code.ApplyFlags = [Options = Work.Options](Diagnostics &Found) {
    applyWarningFlags(Found, Options);
  };
  Code.LibraryFolders = libraryFolders(Ours.target().Kit, Work.Options);
  Work.Options.LineInfo = true;
  Work.Options.PrefixMaps.clear();
  CUDA2IR_TRY_VALUE(Plain, unoptimized(Work, Ours.target()));
  erase_if(Variables, [&](const ModuleVariable &Variable) {
    return !Plain.module().getNamedValue(Variable.Symbol);
  });
  for (auto [From, To] :
       {std::pair(&Ours, &Code.Ours), {&Plain, &Code.Reference}}) {
    CUDA2IR_TRY_VALUE(Bitcode, From->emit(OutputKind::Bitcode, Messages));
    *To = std::move(Bitcode);
  }
  return success();
}

static std::string nameOf(const Job &Work) {
  return Work.Input == "-" ? "<stdin>" : Work.Input;
}

/// A path from our command line, for a job that may work in another folder.
static std::string pathFor(const Job &Work, const std::string &Path) {
  return Work.Options.WorkingDirectory.empty()
             ? Path
             : std::filesystem::absolute(Path).string();
}

/// The job for the file that holds the reference.
static Job referenceJob(Job Work, const ValidateRequest &Request) {
  if (Request.ReferenceFile.empty())
    return Work;
  Work.Input = pathFor(Work, Request.ReferenceFile);
  Work.Options.Instantiations.clear();
  return Work;
}

/// Makes the other kernel's unoptimised IR the reference on the CPU.
static Status addCompared(EmulatedModule &Code, const Job &Work,
                          const Target &For,
                          std::vector<ModuleVariable> &Variables) {
  CUDA2IR_TRY_VALUE(Plain, unoptimized(Work, For));
  erase_if(Variables, [&](const ModuleVariable &Variable) {
    return !Plain.module().getNamedValue(Variable.Symbol);
  });
  Diagnostics Repeated;
  CUDA2IR_TRY_VALUE(Bitcode, Plain.emit(OutputKind::Bitcode, Repeated));
  Code.Compared = std::move(Bitcode);
  return success();
}

namespace {
/// What `check` has against the launches of each source's kernels, by symbol.
using LaunchErrors = std::map<std::pair<std::string, std::string>, Diagnostics>;

/// Makes the module of a bundle for each file.
class Planner : RunPlanner {
public:
  Planner(const ValidateRequest &Request, std::vector<LaunchEntry> Entries,
          bool AmongMany, LaunchErrors &Illegal)
      : RunPlanner(Request, std::move(Entries), AmongMany), Illegal(Illegal) {}

  Result<BundleModule> makeModule(const Job &Work, EmulatedModule *ForCpu,
                                  Diagnostics &Messages);
  Status checkAllUsed() const;

private:
  void checkOwnLaunches(const Job &Work, const KernelFacts &Kernel,
                        Architecture Arch);

  LaunchErrors &Illegal;
  std::set<std::string> UsedIgnored;
};
} // namespace

/// A launch that no GPU accepts is run in a legal form, or not at all. That
/// must not pass for a match, unless the user has asked for another launch.
void Planner::checkOwnLaunches(const Job &Work, const KernelFacts &Kernel,
                               Architecture Arch) {
  const RunRequest &Given = Request.Run;
  if (!Request.Cpu.Checks || !Entries.empty() ||
      !(Given.Grid + Given.Block + Given.SharedBytes).empty())
    return;
  Diagnostics Found = checkLaunches(Kernel, Arch);
  applyWarningFlags(Found, Work.Options);
  erase_if(Found, [](const Diagnostic &Each) {
    return Each.Level != Severity::Error;
  });
  Illegal[{nameOf(Work), Kernel.Signature.Symbol}] = std::move(Found);
}

Status Planner::checkAllUsed() const {
  // The kernel may be in another shard.
  if (!Request.From.Shard.empty())
    return success();
  CUDA2IR_TRY(RunPlanner::checkAllUsed());
  for (const std::string &Name : Request.Ignored)
    if (!UsedIgnored.contains(Name))
      return usageError("--ignore " + Name +
                        ": no kernel has such a buffer, and no variable of "
                        "that name holds only numbers and starts as zeros");
  return success();
}

Result<BundleModule> Planner::makeModule(const Job &Work,
                                         EmulatedModule *ForCpu,
                                         Diagnostics &Messages) {
  Job Ours = Work;
  if (!Request.Ir.empty()) {
    Ours.Input = pathFor(Work, Request.Ir);
    Ours.Options.OptLevel = Work.Options.OptLevel.value_or(0);
  }
  if (AmongMany)
    Ours.Options.Kernels.clear();
  CUDA2IR_TRY_VALUE(Translated, Translation::create(Ours, Messages));
  for (const std::string &Path : Request.DeviceLibraries) {
    Job ForLibrary = Work;
    ForLibrary.Arch = Translated.target().Arch;
    CUDA2IR_TRY(linkDeviceLibrary(Translated.module(), ForLibrary,
                                  pathFor(Work, Path), Messages));
  }
  BundleModule Module{nameOf(Work), Translated.target().Arch.name()};
  std::vector<KernelFacts> Kernels = selectedKernels(Translated, Work.Options);
  bool AgainstO0 = Request.Reference == "O0";
  if (Kernels.empty())
    return Module;
  bool IsUsersIr = !Request.Ir.empty() || !Work.Options.Passes.empty() ||
                   !Work.Options.PassPlugins.empty();
  if (ForCpu)
    ForCpu->IsUsersIr = IsUsersIr;
  if (IsUsersIr)
    addReadsOfSource(Kernels, Work, Translated.target());
  std::vector<ModuleVariable> Variables = gatherVariables(Translated.module());
  IgnoredBuffers Ignored(Request, Translated.module());

  Job Theirs = referenceJob(Work, Request);
  std::vector<KernelFacts> Candidates;
  if (Request.comparesKernels()) {
    noteInput(Request.ReferenceFile);
    Diagnostics Said;
    Result<Translation> Plain =
        translatePlainly(Theirs, Translated.target(), 2, &Said);
    if (!Plain) {
      append_range(Messages, Said);
      return Plain.failure();
    }
    Candidates = Plain->facts();
    if (ForCpu)
      CUDA2IR_TRY(addCompared(*ForCpu, Theirs, Translated.target(), Variables));
  }

  CUDA2IR_TRY(ForCpu ? addIr(*ForCpu, Translated, Work, Variables, Messages)
                     : addPtx(Module, Translated, Theirs, AgainstO0, Variables,
                              Messages));
  Ignored.takeFrom(Variables);
  auto Reference = ptx::parse(Module.ReferencePtx, ptx::Syntax::Module);
  std::vector<ptx::Function> Functions = functionsOf(Reference);
  AssemblerOptions Assembler;
  if (!ForCpu)
    Assembler = assemblerOptionsOf(Work.Options.PtxasFlags, Messages);
  for (const KernelFacts &Kernel : Kernels) {
    const KernelFacts *Compared = &Kernel;
    if (Request.comparesKernels()) {
      CUDA2IR_TRY_VALUE(Found,
                        findReferenceKernel(Request, Kernel, Candidates));
      if (!(Compared = Found))
        continue;
    }
    CUDA2IR_TRY_VALUE(
        Runs,
        runsOf(Kernel, Variables, !AmongMany && Kernels.size() == 1, Messages));
    checkOwnLaunches(Work, Kernel, Translated.target().Arch);
    std::string Symbol = referenceSymbol(Compared->Signature.Symbol, Functions);
    if (Symbol.empty() && Compared != &Kernel)
      Symbol = Compared->Signature.Symbol;
    for (KernelRun &Run : Runs) {
      setLaunchAttributes(Run, Kernel, Assembler);
      if (Compared != &Kernel)
        CUDA2IR_TRY(launchReferenceKernel(Request, *Compared, Run));
      Ignored.apply(Run, UsedIgnored);
      Run.LaunchIsKnown =
          !Kernel.Launches.empty() || !Entries.empty() ||
          (!Request.Run.Grid.empty() && !Request.Run.Block.empty());
      Run.ReferenceSymbol = Symbol;
      for (KernelRun &Other : Run.Alternatives)
        Other.ReferenceSymbol = Symbol;
      Module.Runs.push_back(std::move(Run));
    }
  }
  if (AgainstO0 || ForCpu)
    Module.ReferenceName = "cuda2ir -O0";
  if (!Request.comparesKernels())
    return Module;
  std::string Name = Request.ReferenceKernel.empty() ? Request.ReferenceFile
                                                     : Request.ReferenceKernel;
  if (Module.Runs.empty())
    return usageError("'" + Name +
                      "' gives no reference kernel that has the "
                      "parameter types of a kernel to validate");
  Module.ReferenceName = "'" + Name + "' (" + Module.ReferenceName + ")";
  return Module;
}

namespace {
/// One call of `validate`. It runs each file as soon as that is translated,
/// unless something depends on all files.
class Validator {
public:
  Validator(const ValidateRequest &Request, bool OnCpu)
      : Request(Request), Settings(Request.Settings), OnCpu(OnCpu),
        Failed(Request.RunsHere) {}

  Result<RunOutcome<ValidationReport>> run(const CompileOptions &Options);

private:
  Status useBaselines();
  Status translateAll(CompileOptions Options);
  Status runPending();

  const ValidateRequest &Request;
  RunSettings Settings;
  bool OnCpu;
  FailedFiles Failed;
  /// What is translated and has not run. For the CPU the bundle has no PTX, and
  /// the IR of each module is in Code.
  Bundle Pending{"cuda2ir " CUDA2IR_VERSION};
  std::vector<EmulatedModule> Code;
  Diagnostics Messages;
  LaunchErrors Illegal;
  ValidationReport Report;
  CheckReport Accepted; ///< For a new baseline.
};
} // namespace

Status Validator::useBaselines() {
  CUDA2IR_TRY_VALUE(Known, openBaseline(Request.Baseline, Request.NewBaseline));
  Settings.Review = [this, Known](RunVerdict &Run) {
    append_range(Run.Findings,
                 std::exchange(Illegal[{Run.Source, Run.Symbol}], {}));
    if (Request.NewBaseline.empty())
      applyBaseline(Known, Run);
    else
      addToBaseline(Run, Accepted);
  };
  return success();
}

Status Validator::translateAll(CompileOptions Options) {
  const std::vector<std::string> &Inputs = Request.From.Inputs;
  for (StringRef Input : Inputs)
    if (Input.ends_with(".ll") || Input.ends_with(".bc"))
      return usageError(
          "validate needs a CUDA file for nvcc to compile; give IR "
          "with --ir");
  if (count(Inputs, "-") + (Request.Ir == "-") +
          (Request.ReferenceFile == "-") >
      1)
    return usageError("standard input can stand for only one file");
  std::error_code Ignored;
  bool AmongMany =
      Inputs.size() != 1 || (!Request.From.Database.empty() &&
                             std::filesystem::is_directory(Inputs[0], Ignored));
  GpuInfo Gpu;
  Status HasGpu = OnCpu ? success() : targetThisGpu(Request, Options, &Gpu);
  CUDA2IR_TRY_VALUE(Jobs, selectJobs(Request.From, Options));
  for (Job &Work : Jobs)
    Work.GpuName = Gpu.Name;
  if (AmongMany && !Request.Ir.empty())
    return usageError("--ir stands in for one file, which must be named");
  if (AmongMany && Request.comparesKernels())
    return usageError(
        "a reference kernel is for one file, which must be named");

  CUDA2IR_TRY_VALUE(Entries, readEntries(Request));
  // A misspelt name must show before anything runs, and --save numbers all
  // runs.
  bool RunsEachFile = Request.RunsHere && Entries.empty() &&
                      Request.Run.Arguments.empty() &&
                      Request.Run.Expectations.empty() &&
                      Request.Ignored.empty() && Settings.SaveFolder.empty();
  Planner Plan(Request, std::move(Entries), AmongMany, Illegal);
  for (auto [Index, Work] : enumerate(Jobs)) {
    if (RunsEachFile && !Pending.Modules.empty())
      CUDA2IR_TRY(runPending());
    if (Settings.secondsLeft() <= 0) {
      Report.IsOutOfTime = true;
      CUDA2IR_TRY(
          Failed.add(nameOf(Work), unavailable("the time budget ran out")));
      continue;
    }
    Settings.OnRun(Index, Jobs.size(), Work.Input);
    EmulatedModule ForCpu;
    Diagnostics Own; // An earlier file's errors must not fail this one.
    Result<BundleModule> Module =
        Plan.makeModule(Work, OnCpu ? &ForCpu : nullptr, Own);
    append_range(Messages, Own);
    if (!Module && HasGpu) {
      CUDA2IR_TRY(Failed.add(nameOf(Work), Module.failure()));
      continue;
    }
    CUDA2IR_TRY(Module);
    CUDA2IR_TRY(HasGpu);
    if (Module->Runs.empty())
      continue;
    Pending.Modules.push_back(std::move(*Module));
    if (OnCpu)
      Code.push_back(std::move(ForCpu));
  }
  if (Failed.empty() && (Options.Kernels.empty() || Request.LaunchFile.empty()))
    CUDA2IR_TRY(Plan.checkAllUsed());
  if (Pending.Modules.empty() && Report.Verdicts.empty())
    return Failed.explainNoKernels();
  return success();
}

Status Validator::runPending() {
  Request.OnTranslated(std::exchange(Messages, {}));
  if (Pending.Modules.empty())
    return success();
  CpuRunOptions Cpu = Request.Cpu;
  Cpu.Given = optionsOf(Request.Run);
  CUDA2IR_TRY_VALUE(Part, OnCpu ? runBundleOnCpu(Pending, Code, Settings, Cpu)
                                : runBundleOnGpu(Pending, Settings));
  Pending.Modules.clear();
  Code.clear();
  Report.IsOutOfTime |= Part.IsOutOfTime;
  if (Report.Verdicts.empty())
    Report = std::move(Part);
  else
    append_range(Report.Verdicts, Part.Verdicts);
  return success();
}

Result<RunOutcome<ValidationReport>>
Validator::run(const CompileOptions &Options) {
  CUDA2IR_TRY(useBaselines());
  Status Translated = translateAll(Options);
  Request.OnTranslated(std::exchange(Messages, {}));
  CUDA2IR_TRY(Translated);
  for (const std::string &Written : {Options.Output, Request.NewBaseline})
    CUDA2IR_TRY(refuseOverwriting(Written));
  if (!Request.RunsHere) {
    CUDA2IR_TRY(Request.LaunchOutput.empty()
                    ? writeBundle(Pending, Request.BundleFolder)
                    : writeFileAtomically(Request.LaunchOutput,
                                          formatLaunchFile(Pending)));
    return RunOutcome<ValidationReport>();
  }
  CUDA2IR_TRY(runPending());
  ExitStatus Whole = Failed.conclude(Report);
  // A baseline of part of the work would drop what an earlier one accepted.
  if (!Request.NewBaseline.empty() && Failed.empty() && !Report.IsOutOfTime) {
    CUDA2IR_TRY(writeBaseline(Accepted, Request.NewBaseline));
    Whole = ExitStatus::Success;
  }
  return RunOutcome<ValidationReport>{std::move(Report), Whole};
}

static Result<bool> choosesCpu(const ValidateRequest &Request) {
  bool NeedsCpu = !Request.Cpu.Checks || Request.Cpu.Blocks;
  if (NeedsCpu && Request.Device == "gpu")
    return usageError("--no-checks and --blocks are for the CPU");
  NeedsCpu |= Request.Device == "cpu";
  if (NeedsCpu && Request.Reference == "nvcc")
    return usageError("the CPU cannot run nvcc's PTX; its reference is O0");
  if (!Request.comparesKernels() && Request.ReferenceLaunch != RunRequest())
    return usageError("the reference has a launch of its own only with "
                      "--reference-kernel or --reference-file");
  if (NeedsCpu && !Request.BundleFolder.empty())
    return usageError("a bundle runs only on a GPU");
  return NeedsCpu || (Request.Device == "auto" && Request.RunsHere &&
                      Request.Reference != "nvcc" && !queryGpu());
}

Result<RunOutcome<ValidationReport>> validate(const ValidateRequest &Request,
                                              const CompileOptions &Options) {
  CUDA2IR_TRY_VALUE(OnCpu, choosesCpu(Request));
  return Validator(Request, OnCpu).run(Options);
}

} // namespace cuda2ir
