#include "Emulator/Emulator.h"

#include "Emulator/Checks/Checks.h"
#include "Emulator/Execution/Scheduler.h"
#include "Emulator/OwnIr.h"
#include "Emulator/Refusal.h"
#include "Emulator/SyntheticFindings.h"
#include "Emulator/UnwrittenOutput.h"
#include "Validate/TightBuffers.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace cuda2ir {
using namespace emulator;
namespace {

constexpr MakeCheck *AllChecks[] = {checkBounds, checkBarriers, checkRaces,
                                    checkUnfinishedCopies,
                                    checkUndefinedValues};

struct LoadedModule {
  explicit LoadedModule(const EmulatedModule &Code)
      : Code(Code), Ours(parse(Code.Ours)), Reference(parse(Code.Reference)),
        Compared(Code.Compared.empty() ? nullptr : parse(Code.Compared)) {}
  std::unique_ptr<Module> parse(StringRef Bitcode) {
    return cantFail(parseBitcodeFile({Bitcode, ""}, Context));
  }

  const EmulatedModule &Code;
  LLVMContext Context;
  std::unique_ptr<Module> Ours, Reference, Compared;
  /// The builds of the kernel called Symbol, by (IsOurs, Fuses).
  std::map<std::pair<bool, bool>, Result<std::unique_ptr<CompiledKernel>>>
      Builds;
  std::string Symbol;
};

/// All launches of one run.
class KernelValidator {
public:
  KernelValidator(const BundleModule &Unit, const KernelRun &Whole,
                  LoadedModule &Loaded, const RunSettings &Settings,
                  const CpuRunOptions &Options)
      : Unit(Unit), Whole(Whole), Loaded(Loaded), Settings(Settings),
        Options(Options),
        Kernel(*find_if(Loaded.Code.Kernels, [&](const KernelFacts &K) {
          return K.Signature.Symbol == Whole.Symbol;
        })) {}

  Conclusion conclude();

private:
  Result<std::unique_ptr<CompiledKernel>> &build(bool IsOurs, bool Fuses);
  LaunchSettings settingsFor(const KernelRun &Run, LaunchRequest Order) const {
    return {.Seconds = Settings.secondsFor(Order),
            .Blocks = Options.Blocks,
            .Cluster = clusterOf(Run, Kernel),
            .IsCooperative = Run.IsCooperative,
            .SharesCores = SharesCores};
  }
  Execution launch(LaunchRequest Order);
  Execution launchCompared(LaunchRequest Order);
  Conclusion validate() {
    return validateRun(Unit, Whole,
                       std::bind_front(&KernelValidator::launch, this),
                       Settings.TimeoutSeconds);
  }
  void check(Conclusion &Found);
  std::optional<std::vector<Finding>> checkAgain(const KernelRun &Run);
  std::vector<uint64_t> measure(const KernelRun &Sample);
  bool blameHostLaunch(Conclusion &Found, size_t Input);

  const BundleModule &Unit;
  KernelRun Whole;
  LoadedModule &Loaded;
  const RunSettings &Settings;
  const CpuRunOptions &Options;
  const KernelFacts &Kernel;
  bool ToleratesBadAccesses = false;
  bool SharesCores = false;
  /// The builds of a reference kernel, by whether they fuse.
  std::map<bool, Result<std::unique_ptr<CompiledKernel>>> ComparedBuilds;
};

Result<std::unique_ptr<CompiledKernel>> &KernelValidator::build(bool IsOurs,
                                                                bool Fuses) {
  auto &Builds = Loaded.Builds;
  if (std::exchange(Loaded.Symbol, Whole.Symbol) != Whole.Symbol)
    Builds.clear();
  auto Found = Builds.find({IsOurs, Fuses});
  if (Found != Builds.end())
    return Found->second;
  bool IsObserved =
      Fuses && Options.Checks && (!IsOurs || Loaded.Code.IsUsersIr);
  auto Made = CompiledKernel::compile(
      IsOurs ? *Loaded.Ours : *Loaded.Reference, Whole.Symbol,
      {Fuses, IsObserved, Loaded.Code.LibraryFolders, IsOurs});
  return Builds.emplace(std::pair(IsOurs, Fuses), std::move(Made))
      .first->second;
}

/// Launches the reference where that is another kernel.
Execution KernelValidator::launchCompared(LaunchRequest Order) {
  KernelRun Run = Whole.input(Order.Input).referenceSide();
  KernelFacts Other;
  if (const Function *F = Loaded.Compared->getFunction(Run.referenceEntry()))
    Other.Cluster = sidesAttribute(*F, "nvvm.cluster_dim");
  if (auto Why = refusal(Run, Other, limitsOf(Loaded.Code.Architecture)))
    return {Execution::Refused, "cannot be launched with " + *Why};
  bool IsPerturbed = Order.Variant == LaunchRequest::Unoptimized;
  bool Fuses = !IsPerturbed && Order.Variant != LaunchRequest::Unfused;
  if (!ComparedBuilds.contains(Fuses))
    ComparedBuilds.emplace(
        Fuses,
        CompiledKernel::compile(*Loaded.Compared, Run.referenceEntry(),
                                {Fuses, false, Loaded.Code.LibraryFolders}));
  auto &Compiled = ComparedBuilds.at(Fuses);
  if (!Compiled)
    return {Execution::Unavailable, Compiled.failure().Message};
  return (*Compiled)->launch(Run, {.Seconds = Settings.secondsFor(Order),
                                   .IsPerturbed = IsPerturbed,
                                   .Cluster = clusterOf(Run, Other),
                                   .IsCooperative = Run.IsCooperative,
                                   .SharesCores = SharesCores});
}

Execution KernelValidator::launch(LaunchRequest Order) {
  const KernelRun &Run = Whole.input(Order.Input);
  // On a GPU this launch overwrites what earlier ones left in local memory.
  // Nothing is left there on the CPU.
  if (Order.Variant == LaunchRequest::OtherSeed)
    return {};
  if (!Order.IsOurs && Loaded.Compared)
    return launchCompared(Order);
  if (Kernel.GridCountsClusters)
    return {Execution::Unavailable,
            "uses __block_size__, which the CPU device does not support"};
  if (auto Why = refusal(Run, Kernel, limitsOf(Loaded.Code.Architecture)))
    return {Execution::Refused, "cannot be launched with " + *Why};
  bool IsPerturbed = Order.Variant == LaunchRequest::Unoptimized;
  auto &Compiled = build(
      Order.IsOurs, !IsPerturbed && Order.Variant != LaunchRequest::Unfused);
  if (!Compiled)
    return {Compiled.failure().Status == ExitStatus::Error
                ? Execution::NotLoaded
                : Execution::Unavailable,
            Compiled.failure().Message};
  LaunchSettings How = settingsFor(Run, Order);
  How.IsPerturbed = IsPerturbed;
  How.ToleratesBadAccesses = ToleratesBadAccesses;
  return (*Compiled)->launch(Run, How);
}

std::optional<std::vector<Finding>>
KernelValidator::checkAgain(const KernelRun &Run) {
  if (refusal(Run, Kernel, limitsOf(Loaded.Code.Architecture)))
    return std::nullopt;
  CompiledKernel &Compiled = **build(false, true);
  LaunchSettings How = settingsFor(Run, {});
  How.ToleratesBadAccesses = true;
  Findings Collected(Compiled.locations(), Run.geometry(), How);
  auto Checks = addChecks(AllChecks, Collected, How);
  if (Compiled.launch(Run, How).Outcome != Execution::Completed)
    return std::nullopt;
  return Collected.take();
}

void KernelValidator::check(Conclusion &Found) {
  const KernelRun &Run = Whole.input(Found.Input);
  auto &Compiled = build(false, true);
  if (!Compiled || Found.Ours.Microseconds.empty())
    return;
  // The cause of a hang shows early, so such a run gets a short time limit.
  LaunchRequest Order{.Variant = Found.Ours.Outcome == Execution::TimedOut
                                     ? LaunchRequest::Brief
                                     : LaunchRequest::Plain};
  LaunchSettings How = settingsFor(Run, Order);
  How.ToleratesBadAccesses = true;
  Findings Collected((*Compiled)->locations(), Run.geometry(), How);
  auto Checks = addChecks(AllChecks, Collected, How);
  WrittenBytes Written;
  SynchronizationCount Synchronized;
  append_values(How.Observers, &Written, &Synchronized);
  Execution Seen = (*Compiled)->launch(Run, How);
  bool IsComplete = Seen.Outcome == Execution::Completed;
  if (IsComplete && Collected.empty() && !How.Cluster && !How.IsCooperative &&
      How.blocksOf(Run.Grid) == countOf(Run.Grid))
    findUnwrittenOutput(**Compiled, Kernel, Run, Written, How.Seconds,
                        Collected);

  std::vector<Finding> All = Collected.take();
  demoteSyntheticFindings(All, Run, Kernel, Options.Given, *Loaded.Reference,
                          LocationTable(Loaded.Code.LibraryFolders),
                          std::bind_front(&KernelValidator::checkAgain, this));
  if (IsComplete && Loaded.Code.IsUsersIr)
    if (auto &Ours = build(true, true))
      checkOwnIr(**Ours, Run, How, Synchronized,
                 positionOf(*Loaded.Reference->getFunction(Run.Symbol)), All);
  Diagnostics Shown;
  for (const Finding &Each : All)
    if (!Each.IsWithheld && !isSuppressed(Each.Message))
      Shown.push_back(Each.Message);
  Loaded.Code.ApplyFlags(Shown);
  // If the user has suppressed every bad access, validate again past them.
  auto IsBadAccess = [](const Diagnostic &D) {
    return isOf(D, Rule::OutOfBounds) || isOf(D, Rule::MisalignedAccess);
  };
  if (!Run.IsSynthetic && none_of(Shown, IsBadAccess) &&
      any_of(All,
             [&](const Finding &Each) { return IsBadAccess(Each.Message); })) {
    ToleratesBadAccesses = true;
    Found = validate();
  }

  RunVerdict &Judged = Found.Judged;
  Judged.Seconds["checks"] = Seen.Microseconds.front() / 1e6;
  if (!IsComplete)
    Judged.Message += "\nthe checks saw only part of the run";
  else if (All.empty())
    Judged.Message += "\nthe checks found nothing on this input";
  if (any_of(All, std::mem_fn(&Finding::IsWithheld)))
    Judged.Message += "\nthe invented input does not seem to suit the kernel; "
                      "give real input to check its accesses to global memory";
  Judged.Findings = std::move(Shown);
}

std::vector<uint64_t> KernelValidator::measure(const KernelRun &Sample) {
  struct Extents : Observer {
    bool watches(Object::KindType Kind, bool) const override {
      return Kind == Object::Buffer;
    }
    void access(const Access &Current) override {
      uint64_t &End = Ends[Current.Target->Name];
      End = std::max(End, Current.offset() + Current.Size);
    }
    StringMap<uint64_t> Ends;
  } Seen;
  auto &Compiled = build(false, true);
  if (!Compiled || refusal(Sample, Kernel, limitsOf(Loaded.Code.Architecture)))
    return {};
  LaunchSettings How = settingsFor(Sample, {.Variant = LaunchRequest::Brief});
  How.ToleratesBadAccesses = true;
  How.Observers = {&Seen};
  if ((*Compiled)->launch(Sample, How).Outcome != Execution::Completed)
    return {};
  std::vector<uint64_t> Ends;
  for (const BufferSpec &Buffer : Sample.Buffers)
    Ends.push_back(Seen.Ends.lookup(Buffer.Name));
  return Ends;
}

/// An input on which the kernel misbehaves is dropped as unsuitable. But if it
/// is the host's own launch, and the checks can tell why, that is the result.
bool KernelValidator::blameHostLaunch(Conclusion &Found, size_t Input) {
  const KernelRun &Run = Whole.input(Input);
  if (!Run.IsSynthetic || Kernel.Launches.empty() ||
      isFailure(Found.Judged.Kind) || (Input && Run.Samples.empty()) ||
      (Found.Input <= Input && Found.Judged.Kind == Verdict::Match) ||
      !is_contained(make_first_range(Run.FromHost), "--grid"))
    return false;
  KernelRun Alone = Run;
  Alone.Alternatives.clear();
  SaveAndRestore Instead(Whole, Alone);
  Conclusion Own = validate();
  check(Own);
  if (!std::ranges::count(Own.Judged.Findings, Severity::Error,
                          &Diagnostic::Level))
    return false;
  Whole.IsSynthetic = false;
  Found = Own.Ours.Outcome == Execution::TimedOut ? Own : validate();
  Found.Input = Input;
  Found.Judged.Findings = std::move(Own.Judged.Findings);
  Found.Judged.Options = std::move(Own.Judged.Options);
  return true;
}

Conclusion KernelValidator::conclude() {
  for (size_t I = 0; Options.Checks && I <= Whole.Alternatives.size(); ++I)
    tightenBuffers(I ? Whole.Alternatives[I - 1] : Whole, Kernel.Signature,
                   std::bind_front(&KernelValidator::measure, this));
  // The checks take most of the time, on one core. Without them all cores run,
  // but only a match counts, since blocks that race would differ by chance.
  SharesCores = !Options.Checks;
  Conclusion Found = validate();
  if (std::exchange(SharesCores, false) &&
      Found.Judged.Kind != Verdict::Match &&
      Found.Ours.Outcome == Execution::Completed && countCores() > 1)
    Found = validate();
  if (!Whole.SkipReason.empty())
    return Found;
  if (Options.Checks && !blameHostLaunch(Found, 0) &&
      (Whole.Alternatives.empty() || !blameHostLaunch(Found, 1)))
    check(Found);
  RunVerdict &Judged = Found.Judged;
  if (!Found.Ours.Microseconds.empty())
    Judged.Seconds["ours"] = Found.Ours.Microseconds.front() / 1e6;
  const KernelRun &Run = Whole.input(Found.Input);
  if (uint64_t Count = countOf(Run.Grid),
      Ran = settingsFor(Run, {}).blocksOf(Run.Grid);
      Ran < Count)
    Judged.Message += "\nonly " + std::to_string(Ran) + " of " +
                      std::to_string(Count) + " blocks ran";
  Judged.Printed = Found.Ours.Printed;
  return Found;
}

} // namespace

Result<ValidationReport> runBundleOnCpu(const Bundle &Job,
                                        const std::vector<EmulatedModule> &Code,
                                        const RunSettings &Settings,
                                        const CpuRunOptions &Options) {
  CUDA2IR_TRY(checkRunnable(Job, Settings));
  for (const BundleModule &Unit : Job.Modules)
    for (const KernelRun &Run : Unit.Runs)
      if (Options.Blocks && Options.Blocks < countOf(Run.Grid) &&
          any_of(
              Run.Buffers,
              [](auto &Buffer) { return !Buffer.Expected.empty(); }))
        return usageError(
            "--expect needs the whole grid, so leave out --blocks");
  std::unique_ptr<LoadedModule> Loaded;
  return validateAllRuns(
      Job, Settings, {"cpu", "CPU", Job.Modules.front().Architecture},
      [&](size_t Index, size_t Run) {
        if (!Loaded || &Loaded->Code != &Code[Index])
          Loaded = std::make_unique<LoadedModule>(Code[Index]);
        const BundleModule &Unit = Job.Modules[Index];
        return KernelValidator(Unit, Unit.Runs[Run], *Loaded, Settings, Options)
            .conclude();
      });
}

} // namespace cuda2ir
