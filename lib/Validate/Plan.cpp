#include "Validate/Plan.h"

#include "Validate/Values.h"

#include <algorithm>

namespace cuda2ir {

/// A kernel that the file launches in more ways than this gets no more runs.
static constexpr size_t MaxHostLaunches = 4;

static void markSynthetic(KernelRun &Run, const OptionList &Known) {
  Run.IsSynthetic = Run.SkipReason.empty();
  for (const auto &Setting : Run.Options)
    if (Setting.first == "--kernel" || std::ranges::count(Known, Setting))
      Run.FromHost.push_back(Setting);
}

/// The options that a launch in the file states, if its block is the run's.
static OptionList statedOptions(const KernelFacts &Kernel,
                                const KernelRun &Run) {
  OptionList Stated;
  for (const LaunchSite &Site : Kernel.Launches) {
    std::optional<Sides> Block = Site.Block.sides(), Grid = Site.Grid.sides();
    if (Block && Block != Sides{Run.Block.X, Run.Block.Y, Run.Block.Z})
      continue;
    Stated.emplace_back("--block", Block ? formatOption(*Block) : "");
    Stated.emplace_back("--grid", Grid ? formatOption(*Grid) : "");
    if (Site.SharedBytes)
      Stated.emplace_back("--shared-bytes", std::to_string(*Site.SharedBytes));
    for (size_t I = 0; I < Site.Arguments.size() && I < Run.Parameters.size();
         ++I)
      Stated.emplace_back("--arg", Run.Parameters[I].Name + "=" +
                                       Site.Arguments[I].Value);
  }
  return Stated;
}

static Result<KernelRun>
makeHostRun(const KernelFacts &Kernel, const LaunchSite &Site,
            const HostLaunch &Launch, OptionList Known,
            const std::vector<ModuleVariable> &Variables) {
  CUDA2IR_TRY_VALUE(Whole, completeLaunch(Kernel, Site, Launch, Variables));
  CUDA2IR_TRY_VALUE(Run, makeKernelRun(Kernel.Signature, Whole, Variables));
  Known.insert(Known.end(), Launch.FromHost.begin(), Launch.FromHost.end());
  for (const std::string &Text : Whole.Arguments)
    if (Launch.Lengths.contains(Text.substr(0, Text.find('='))))
      Known.emplace_back("--arg", Text);
  markSynthetic(Run, Known);
  if (auto Cluster = Launch.Cluster)
    Run.Cluster = {uint32_t((*Cluster)[0]), uint32_t((*Cluster)[1]),
                   uint32_t((*Cluster)[2])};
  for (const HostLaunch &Sample : Launch.Samples)
    if (auto Made = makeHostRun(Kernel, Site, Sample, {}, Variables))
      Run.Samples.push_back(std::move(*Made));
  return Run;
}

static std::vector<KernelRun>
makeHostRuns(const KernelFacts &Kernel, const RunRequest &Request,
             const std::vector<ModuleVariable> &Variables) {
  std::vector<KernelRun> Runs;
  for (const LaunchSite &Site : Kernel.Launches) {
    auto Follow = [&](bool KeepsSmall) -> std::optional<KernelRun> {
      if (auto Launch = followLaunch(Kernel, Site, Request, KeepsSmall))
        if (auto Run = makeHostRun(Kernel, Site, *Launch, optionsOf(Request),
                                   Variables))
          return std::move(*Run);
      return std::nullopt;
    };
    std::optional<KernelRun> Run = Follow(false);
    if (!Run || std::ranges::count(Runs, Run->Options, &KernelRun::Options))
      continue;
    // A size such as a filter's width may have to fit one of the kernel's
    // arrays.
    if (auto Small = Follow(true); Small && Small->Options != Run->Options)
      Run->Alternatives.push_back(std::move(*Small));
    Run->Label = "line " + std::to_string(Site.Position.Line);
    Runs.push_back(std::move(*Run));
    if (Runs.size() == MaxHostLaunches || !Request.Expectations.empty())
      break;
  }
  if (Runs.size() == 1)
    Runs[0].Label.clear();
  return Runs;
}

/// The same run with other values in the buffers that were made up, which shows
/// whether an expected result depends on them.
static KernelRun refilled(KernelRun Run) {
  for (BufferSpec &Buffer : Run.Buffers)
    for (auto &[Option, Value] : Run.Options)
      if (Value.starts_with(Buffer.Name + "=[") &&
          !std::ranges::count(Run.FromHost, std::pair(Option, Value))) {
        Buffer.Fill = {FillRecipe::Iota};
        Value = Buffer.Name + "=[" + std::to_string(Buffer.Count) + "]:iota";
      }
  Run.IsProbe = true;
  return Run;
}

/// Guesses need only what is certain of each launch, and its clusters.
static KernelFacts resolveLaunches(KernelFacts Kernel,
                                   const RunRequest &Request) {
  std::vector<LaunchSite> Sites;
  for (const LaunchSite &Site : Kernel.Launches)
    if (auto Resolved = resolveLaunch(Kernel, Site, Request))
      Sites.push_back(std::move(*Resolved));
  Kernel.Cluster = clusterOf(Kernel);
  if (!Sites.empty())
    Kernel.Launches = std::move(Sites);
  return Kernel;
}

Result<std::vector<KernelRun>>
planRuns(const KernelFacts &Kernel, const RunRequest &Request,
         const std::vector<ModuleVariable> &Variables, Diagnostics &Messages) {
  // If the user gave nothing, always synthesise: even a fully known launch does
  // not tell what the host stored in device variables.
  if (!Request.Grid.empty() || !Request.Block.empty() ||
      !Request.SharedBytes.empty() || !Request.Arguments.empty()) {
    Diagnostics Notes;
    if (auto Runs = makeKernelRuns(Kernel, Request, Notes, Variables)) {
      Messages.insert(Messages.end(), Notes.begin(), Notes.end());
      return Runs;
    }
  }
  std::vector<KernelRun> Runs = makeHostRuns(Kernel, Request, Variables);
  // Options that are wrong, and not just incomplete, fail again below.
  KernelFacts Resolved = resolveLaunches(Kernel, Request);
  RunRequest Given = withoutHostInputs(Kernel, Request);
  auto Requests = synthesizeRequests(Resolved, Given, Variables);
  if (!Requests)
    Requests = std::vector{SyntheticRequest{Given}};
  for (const auto &[Whole, IsProbe] : *Requests) {
    if (!Runs.empty() && (!Given.Expectations.empty() || !Runs[0].IsSynthetic))
      break;
    Result<KernelRun> Run = makeKernelRun(Kernel.Signature, Whole, Variables);
    // If the user gave no option, skip this kernel and go on with the others.
    if (!Run && Runs.empty() && Request == RunRequest())
      return std::vector<KernelRun>{{Kernel.Signature.Name,
                                     Kernel.Signature.Symbol, "",
                                     Run.failure().Message}};
    if (!Run && Runs.empty())
      return Run.failure();
    if (!Run || (!Runs.empty() && Run->Options == Runs[0].Options))
      continue;
    OptionList Known = statedOptions(Resolved, *Run);
    std::ranges::copy(optionsOf(Given), std::back_inserter(Known));
    markSynthetic(*Run, Known);
    Run->IsProbe = IsProbe;
    (Runs.empty() ? Runs : Runs.front().Alternatives)
        .push_back(std::move(*Run));
  }
  if (!Given.Expectations.empty() && Runs[0].IsSynthetic)
    Runs[0].Alternatives = {refilled(Runs[0])};
  return Runs;
}

std::string_view ownerOf(std::string_view Argument) {
  return trimSpaces(Argument.substr(0, Argument.find_first_of("=.[")));
}

RunRequest narrowRequest(RunRequest Request, const KernelFacts &Kernel,
                         const std::vector<ModuleVariable> &Variables) {
  for (auto *List : {&Request.Arguments, &Request.Expectations})
    std::erase_if(*List, [&](const std::string &Argument) {
      std::string_view Name = ownerOf(Argument);
      return !std::ranges::count(Kernel.Signature.Parameters, Name,
                                 &Field::Name) &&
             !isHostInput(Kernel, Argument) &&
             !std::ranges::count(Variables, Name, &ModuleVariable::Name);
    });
  return Request;
}

} // namespace cuda2ir
