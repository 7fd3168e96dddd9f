#include "Emulator/Emulator.h"

#include "Emulator/Checks/Provenance.h"
#include "Emulator/Execution/Scheduler.h"
#include "Target/Limits.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace cuda2ir {
using namespace emulator;
namespace {

/// Checks slow a run down by about this much.
constexpr double CheckingFactor = 4;

struct LoadedModule {
  explicit LoadedModule(const EmulatedModule &Code)
      : Code(Code), Ours(parse(Code.Ours)), Reference(parse(Code.Reference)) {}
  std::unique_ptr<Module> parse(StringRef Bitcode) {
    return cantFail(parseBitcodeFile({Bitcode, ""}, Context));
  }

  const EmulatedModule &Code;
  LLVMContext Context;
  std::unique_ptr<Module> Ours, Reference;
  /// Of the kernel that ran last, by whether they are ours and whether they
  /// fuse.
  std::map<std::pair<bool, bool>, Result<std::unique_ptr<Program>>> Programs;
  std::string Symbol;
};

/// Why a GPU would not make this launch, or nothing.
std::string refusal(const KernelRun &Run, const KernelFacts &Kernel,
                    const Limits &Limit) {
  Sides Block = {Run.Block.X, Run.Block.Y, Run.Block.Z},
        Grid = {Run.Grid.X, Run.Grid.Y, Run.Grid.Z};
  if (!std::ranges::equal(Grid, Limits::GridSides, std::less_equal()))
    return "a grid of " + formatSides(Grid);
  if (!std::ranges::equal(Block, Limits::BlockSides, std::less_equal()) ||
      Kernel.RequiredBlock.value_or(Block) != Block ||
      productOf(Block) > std::min(Kernel.MaxThreads.value_or(UINT64_MAX),
                                  Limits::ThreadsPerBlock))
    return "a block of " + formatSides(Block);
  if (Run.SharedBytes > Limit.OptInSharedPerBlock)
    return std::to_string(Run.SharedBytes) + " bytes of dynamic shared memory";
  return "";
}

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
  Result<std::unique_ptr<Program>> &program(bool IsOurs, bool Fuses);
  Execution launch(LaunchRequest Order);
  void check(Conclusion &Found);

  const BundleModule &Unit;
  const KernelRun &Whole;
  LoadedModule &Loaded;
  const RunSettings &Settings;
  const CpuRunOptions &Options;
  const KernelFacts &Kernel;
  bool ToleratesBadAccesses = false;
};

Result<std::unique_ptr<Program>> &KernelValidator::program(bool IsOurs,
                                                           bool Fuses) {
  auto &Programs = Loaded.Programs;
  if (std::exchange(Loaded.Symbol, Whole.Symbol) != Whole.Symbol)
    Programs.clear();
  auto Found = Programs.find({IsOurs, Fuses});
  if (Found != Programs.end())
    return Found->second;
  auto Made = Program::compile(
      IsOurs ? *Loaded.Ours : *Loaded.Reference, Whole.Symbol,
      {Fuses, !IsOurs && Fuses && Options.Checks, Loaded.Code.LibraryFolders});
  return Programs.emplace(std::pair(IsOurs, Fuses), std::move(Made))
      .first->second;
}

Execution KernelValidator::launch(LaunchRequest Order) {
  const KernelRun &Run = Whole.input(Order.Input);
  // That only clears what a GPU's local memory keeps between launches.
  if (Order.Variant == LaunchRequest::OtherSeed)
    return {};
  if (Kernel.Cluster || Kernel.NeedsCluster)
    return {Execution::Unavailable,
            "uses clusters, which the CPU device does not support"};
  if (std::string Why =
          refusal(Run, Kernel, limitsOf(Loaded.Code.Architecture));
      !Why.empty())
    return {Execution::Refused, "cannot be launched with " + Why};
  bool IsPerturbed = Order.Variant == LaunchRequest::Unoptimized;
  auto &Compiled = program(
      Order.IsOurs, !IsPerturbed && Order.Variant != LaunchRequest::Unfused);
  if (!Compiled)
    return {Compiled.failure().Status == ExitStatus::Error
                ? Execution::NotLoaded
                : Execution::Unavailable,
            Compiled.failure().Message};
  return (*Compiled)->launch(Run, {Settings.secondsFor(Order), Options.Blocks,
                                   IsPerturbed, ToleratesBadAccesses});
}

void KernelValidator::check(Conclusion &Found) {
  const KernelRun &Run = Whole.input(Found.Input);
  auto &Compiled = program(false, true);
  if (!Compiled || Found.Ours.Microseconds.empty())
    return;
  // What made a run hang shows soon or never.
  LaunchRequest Order{.Variant = Found.Ours.Outcome == Execution::TimedOut
                                     ? LaunchRequest::Brief
                                     : LaunchRequest::Plain};
  LaunchSettings How{Settings.secondsFor(Order), Options.Blocks, false, true};
  if (Order.Variant == LaunchRequest::Plain)
    How.Seconds *= CheckingFactor;
  Findings Collected((*Compiled)->sites(), Run, How);
  std::vector<std::unique_ptr<Observer>> Checks;
  for (auto *Make : {checkBounds, checkBarriers, checkRaces, checkSharedReads})
    How.Observers.push_back(Checks.emplace_back(Make(Collected)).get());
  Execution Seen = (*Compiled)->launch(Run, How);

  std::vector<Finding> All = Collected.take();
  weighFindings(All, Run, Kernel, Options.Given, *Loaded.Reference);
  Diagnostics Shown;
  for (const Finding &Each : All)
    if (!isSuppressed(Each.Message))
      Shown.push_back(Each.Message);
  Loaded.Code.ApplyFlags(Shown);
  // A bad access that the user has accepted does not stand in a verdict's way.
  auto IsBadAccess = [](const Diagnostic &D) {
    return D.Rule == allRules()[int(Rule::OutOfBounds)].Name ||
           D.Rule == allRules()[int(Rule::MisalignedAccess)].Name;
  };
  if (!Run.IsSynthetic && none_of(Shown, IsBadAccess) &&
      any_of(All,
             [&](const Finding &Each) { return IsBadAccess(Each.Message); })) {
    ToleratesBadAccesses = true;
    Found = validateRun(Unit, Whole,
                        std::bind_front(&KernelValidator::launch, this));
  }

  RunVerdict &Judged = Found.Judged;
  Judged.Seconds["checks"] = Seen.Microseconds.front() / 1e6;
  if (Seen.Outcome != Execution::Completed)
    Judged.Message += "\nthe checks saw only part of the run";
  else if (All.empty())
    Judged.Message += "\nthe checks found nothing on this input";
  Judged.Findings = std::move(Shown);
}

Conclusion KernelValidator::conclude() {
  Conclusion Found =
      validateRun(Unit, Whole, std::bind_front(&KernelValidator::launch, this));
  if (!Whole.SkipReason.empty())
    return Found;
  if (Options.Checks)
    check(Found);
  RunVerdict &Judged = Found.Judged;
  if (!Found.Ours.Microseconds.empty())
    Judged.Seconds["ours"] = Found.Ours.Microseconds.front() / 1e6;
  if (uint64_t Count = countOf(Whole.input(Found.Input).Grid);
      Options.Blocks && Options.Blocks < Count)
    Judged.Message += "\nonly " + std::to_string(Options.Blocks) + " of " +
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
  CUDA2IR_TRY_VALUE(
      Verdicts, validateAllRuns(Job, Settings, [&](size_t Index, size_t Run) {
        if (!Loaded || &Loaded->Code != &Code[Index])
          Loaded = std::make_unique<LoadedModule>(Code[Index]);
        const BundleModule &Unit = Job.Modules[Index];
        return KernelValidator(Unit, Unit.Runs[Run], *Loaded, Settings, Options)
            .conclude();
      }));
  return ValidationReport{"cpu", "CPU", Job.Modules.front().Architecture,
                          std::move(Verdicts)};
}

} // namespace cuda2ir
