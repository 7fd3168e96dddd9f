#include "Driver/Check.h"

#include "Check/Checks.h"
#include "Check/DependencyWait.h"
#include "Driver/Inspect.h"
#include "Report/Rules.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace cuda2ir {

static CheckedKernel summarize(const KernelFacts &Kernel) {
  KernelResources Used = Kernel.Resources.value_or(KernelResources());
  return {Kernel.Signature.Name,
          Kernel.Signature.Symbol,
          Kernel.Signature.Position,
          Used.Registers,
          Used.SpillStores + Used.SpillLoads,
          Used.Local,
          Kernel.Launches.size(),
          uint64_t(count_if(Kernel.Launches, [](const LaunchSite &Site) {
            return Site.Block.sides().has_value();
          }))};
}

/// Line tables slow the optimiser, so they are built only to place a finding.
static Diagnostics withLines(Diagnostics EarlyReads, Job Work) {
  if (EarlyReads.empty() || Work.Options.LineInfo)
    return EarlyReads;
  Work.Options.LineInfo = true;
  Work.Options.PrefixMaps.clear();
  Diagnostics Repeated;
  Result<Translation> Again = Translation::create(Work, Repeated);
  return Again ? checkDependencyWaits(Again->module(), Again->facts(),
                                      Again->target().Arch)
               : EarlyReads;
}

CheckedFile checkJob(const Job &Work) {
  CheckedFile File{Work.Input, Work.gpu().name()};
  if (Result<AssembledKernels> Seen = assembleKernels(Work, File.Messages))
    checkAssembled(*Seen, Work, File);
  else
    File.fail(Seen.failure(), Work.Input);
  return File;
}

void checkAssembled(AssembledKernels Seen, const Job &Work, CheckedFile &File) {
  File.Architecture = Seen.Arch.name();
  Diagnostics Findings = withLines(Seen.EarlyReads, Work), Explained;
  for (const KernelFacts &Kernel : Seen.Kernels) {
    File.Kernels.push_back(summarize(Kernel));
    append_range(Findings, checkLaunches(Kernel, Seen.Arch));
    if (Seen.Refusal)
      if (auto Finding = explainRefusal(Kernel, Seen.Refusal->Message))
        Explained.push_back(*Finding);
  }
  if (std::optional<Failure> &Why = Seen.Refusal) {
    Why->Diagnosed = !Explained.empty();
    File.fail(*Why, Work.Input);
  }

  erase_if(Findings, isSuppressed);
  applyWarningFlags(Findings, Work.Options);
  // A finding that explains why ptxas refused the file cannot be turned off.
  append_range(Findings, Explained);
  auto Key = [](const Diagnostic &D) {
    return std::tie(D.Position.File, D.Position.Line, D.Position.Column,
                    D.Message);
  };
  llvm::sort(Findings, [&](auto &A, auto &B) { return Key(A) < Key(B); });
  Findings.erase(
      llvm::unique(Findings,
                   [&](auto &A, auto &B) { return Key(A) == Key(B); }),
      Findings.end());
  append_range(File.Messages, Findings);
}

Baseline withRealArchitectures(Baseline Known, const std::vector<Job> &Jobs) {
  for (BaselineFile &File : Known.Files) {
    auto IsVirtual = [&](const Job &Work) {
      return Work.Real && Work.Arch && Work.Arch->name() == File.Architecture;
    };
    auto IsReal = [&](const Job &Work) {
      return Work.gpu().name() == File.Architecture;
    };
    if (auto Found = find_if(Jobs, IsVirtual);
        Found != Jobs.end() && none_of(Jobs, IsReal))
      File.Architecture = Found->gpu().name();
  }
  return Known;
}

size_t compareWithBaseline(const Baseline &Known, CheckReport &Report,
                           const JobSource &From,
                           const CompileOptions &Options) {
  // A kernel that --kernel leaves out has not been removed. Only the first
  // shard reports deleted files, so that each is reported once.
  Baseline Relevant = Known;
  for (BaselineFile &File : Relevant.Files)
    erase_if(File.Kernels, [&](const CheckedKernel &Kernel) {
      return !Options.Kernels.empty() &&
             none_of(Options.Kernels, [&](auto &Selector) {
               return selects(Selector, {Kernel.Name, Kernel.Symbol});
             });
    });
  size_t Hidden = applyBaseline(
      Relevant, Report, From.Shard.empty() || From.Shard.starts_with("1/"));
  for (CheckedFile &File : Report)
    erase_if(File.Messages, [&](const Diagnostic &Message) {
      return File.Status == ExitStatus::Success && findRule(Message.Rule) &&
             (isSuppressed(Message) ||
              is_contained(Options.Disabled, Message.Rule));
    });
  return Hidden;
}

} // namespace cuda2ir
