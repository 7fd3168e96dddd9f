#include "Driver/Check.h"

#include "Check/Checks.h"
#include "Driver/Examine.h"
#include "Report/Rules.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuda2ir {

/// ptxas itself refuses too much static shared memory, in these words:
/// `Entry function 'k' uses too much shared data (0xc004 bytes, 0xc000 max)`.
static void explainRefusal(const KernelFacts &Kernel, StringRef Refusal,
                           Diagnostics &Findings) {
  const KernelSignature &Signature = Kernel.Signature;
  StringRef Numbers =
      Refusal.split("'" + Signature.Symbol + "' uses too much shared data (")
          .second;
  uint64_t Used, Most;
  if (Numbers.consumeInteger(0, Used) || !Numbers.consume_front(" bytes, ") ||
      Numbers.consumeInteger(0, Most))
    return;
  Findings.push_back(makeFinding(
      Rule::SharedMemoryTooLarge, Signature.Position,
      formatv("'{0}' declares {1} bytes of __shared__ variables; a kernel may "
              "declare {2}",
              Signature.Name, Used, Most)));
  Findings.back().Notes.push_back(
      {Severity::Note, Signature.Position,
       "to fix this, use an extern __shared__ array and opt in to its size"});
}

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

CheckedFile checkJob(const Job &Work) {
  CheckedFile File{Work.Input, Work.gpu().name()};
  auto Fail = [&](const Failure &Why) {
    File.Status = Why.Status;
    if (!Why.Diagnosed)
      File.Messages.push_back({Severity::Error, {Work.Input}, Why.Message});
  };
  Result<Examination> Seen = examine(Work, File.Messages);
  if (!Seen) {
    Fail(Seen.failure());
    return File;
  }

  File.Architecture = Seen->Arch.name();
  Diagnostics Findings, Explained;
  for (const KernelFacts &Kernel : Seen->Kernels) {
    File.Kernels.push_back(summarize(Kernel));
    append_range(Findings, checkLaunches(Kernel, limitsOf(Seen->Arch.Number),
                                         File.Architecture));
    if (Seen->Refusal)
      explainRefusal(Kernel, Seen->Refusal->Message, Explained);
  }
  if (Seen->Refusal)
    Fail({Seen->Refusal->Status,
          Explained.empty() ? Seen->Refusal->Message : ""});

  erase_if(Findings, isSuppressed);
  applyWarningFlags(Findings, Work.Options);
  // Nothing turns off a finding that left the file unassembled.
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
  return File;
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
  // Kernels that --kernel leaves out are not gone, and one shard is enough to
  // miss a file.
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
