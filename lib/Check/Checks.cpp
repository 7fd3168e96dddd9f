#include "Check/Checks.h"

#include "Report/Rules.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

using llvm::formatv;

namespace cuda2ir {
namespace {

class LaunchChecker {
public:
  LaunchChecker(const KernelFacts &Kernel, const LaunchSite &Site,
                const Limits &Limit, const std::string &Arch, Diagnostics &Out)
      : Kernel(Kernel), Name(Kernel.Signature.Name), Site(Site), Limit(Limit),
        Arch(Arch), Out(Out) {
    // An unknown side is at least 1, or the launch fails anyway.
    for (unsigned Axis = 0; Axis < 3; ++Axis)
      Least[Axis] = Site.Block.Known[Axis].value_or(1);
    Threads = productOf(Least);
  }

  void run() {
    if (checkEmpty(Site.Grid, "grid") || checkEmpty(Site.Block, "block"))
      return;
    if (!Site.Guarded) {
      checkSides(Site.Grid, "grid", Limits::GridSides, Rule::GridTooLarge);
      if (!Kernel.GridCountsClusters)
        checkBlock();
      checkSharedSize();
    }
    checkSharedGiven();
    checkCluster();
    for (const Truncation &Cut : Site.Truncations)
      checkRounding(Cut);
  }

private:
  void note(const SourcePosition &At, std::string Text) {
    Out.back().Notes.push_back({Severity::Note, At, std::move(Text), "",
                                At == Site.Position ? "" : readSourceLine(At)});
  }

  void report(Rule Which, std::string Message, const LaunchShape *From,
              std::string Fix) {
    Out.push_back(makeFinding(Which, Site.Position, std::move(Message)));
    if (From && From->Origin.Line)
      note(From->Origin, "'" + From->Text + "' is declared here");
    note(Site.Position, "to fix this, " + Fix);
  }

  std::string describeBlock() const {
    return formatv(
        "'{0}' is launched with a block of {1}{2} threads ({3}from '{4}')",
        Name, Site.Block.sides() ? "" : "at least ", Threads,
        Site.Block.sides() ? formatSides(Least) + ", " : "", Site.Block.Text);
  }

  bool checkEmpty(const LaunchShape &Shape, const char *What) {
    const auto *Zero = llvm::find(Shape.Known, 0u);
    if (Zero == Shape.Known.end())
      return false;
    report(
        Rule::EmptyLaunch,
        formatv("'{0}' is launched with a {1} whose {2} side is 0 (from '{3}')",
                Name, What, "xyz"[Zero - Shape.Known.begin()], Shape.Text),
        &Shape, "round the size up, or skip the launch when there is no work");
    return true;
  }

  bool checkSides(const LaunchShape &Shape, const char *What,
                  const Sides &Longest, Rule Which) {
    for (unsigned Axis = 0; Axis < 3; ++Axis)
      if (Shape.Known[Axis] > Longest[Axis]) {
        report(
            Which,
            formatv("'{0}' is launched with a {1} whose {2} side is {3} (from "
                    "'{4}'); {5} allows {6}",
                    Name, What, "xyz"[Axis], *Shape.Known[Axis], Shape.Text,
                    Arch, Longest[Axis]),
            &Shape,
            Axis ? "put the longest side in x"
            : Which == Rule::BlockTooLarge
                ? "use more blocks of fewer threads"
                : "let each thread loop over several elements");
        return true;
      }
    return false;
  }

  void checkBlock() {
    if (Threads > Limits::ThreadsPerBlock)
      return report(Rule::BlockTooLarge,
                    formatv("{0}; {1} allows {2}", describeBlock(), Arch,
                            Limits::ThreadsPerBlock),
                    &Site.Block, "use more blocks of fewer threads");
    if (checkSides(Site.Block, "block", Limits::BlockSides,
                   Rule::BlockTooLarge))
      return;
    if (Kernel.MaxThreads && Threads > *Kernel.MaxThreads) {
      report(Rule::ExceedsLaunchBounds,
             formatv("{0}; its __launch_bounds__ allow {1}", describeBlock(),
                     *Kernel.MaxThreads),
             &Site.Block, "use a smaller block, or raise the bound");
      return note(Kernel.Signature.Position, "the kernel is declared here");
    }
    if (Kernel.RequiredBlock && Site.Block.sides() &&
        Least != Kernel.RequiredBlock)
      return report(Rule::ExceedsLaunchBounds,
                    formatv("{0}; it is compiled for exactly {1}",
                            describeBlock(),
                            formatSides(*Kernel.RequiredBlock)),
                    &Site.Block, "launch it with that block");
    if (!Kernel.Resources)
      return;
    uint64_t Registers = Kernel.Resources->Registers;
    if (uint64_t Most = Limit.threadsForRegisters(Registers); Threads > Most)
      report(
          Rule::TooManyRegisters,
          formatv("{0}; ptxas gives each {1} registers, so the {2} of {3} hold "
                  "at most {4} threads",
                  describeBlock(), Registers, Limit.RegistersPerBlock, Arch,
                  Most),
          &Site.Block,
          formatv("use a smaller block, or declare the kernel "
                  "__launch_bounds__({0})",
                  Threads));
  }

  void checkSharedSize() {
    if (Site.SharedBytes.value_or(0) == 0)
      return;
    uint64_t Dynamic = *Site.SharedBytes, OptIn = Kernel.Host.SharedOptIn;
    uint64_t Static = Kernel.Resources ? Kernel.Resources->Shared : 0;
    uint64_t Total = llvm::SaturatingAdd(Dynamic, Static);
    std::string Need =
        formatv("'{0}' is launched with {1} bytes of dynamic shared "
                "memory (from '{2}') beside {3} static",
                Name, Dynamic, Site.SharedText, Static);
    if (Total > Limit.OptInSharedPerBlock)
      report(Rule::SharedMemoryTooLarge,
             formatv("{0}; {1} allows {2} in all", Need, Arch,
                     Limit.OptInSharedPerBlock),
             nullptr, "use smaller tiles");
    else if (Total > Limits::SharedPerBlock && Dynamic > OptIn)
      report(
          Rule::SharedMemoryTooLarge,
          OptIn
              ? formatv("{0}; the host opts in to only {1}", Need, OptIn).str()
              : formatv("{0}; without opting in a block may have {1} in all",
                        Need, Limits::SharedPerBlock)
                    .str(),
          nullptr,
          formatv("first call cudaFuncSetAttribute({0}, "
                  "cudaFuncAttributeMaxDynamicSharedMemorySize, {1})",
                  Name, Dynamic));
  }

  void checkSharedGiven() {
    if (Kernel.NeedsDynamicShared && Site.SharedBytes == 0u)
      report(Rule::DynamicSharedMissing,
             formatv(
                 "'{0}' uses an extern __shared__ array, and this launch gives "
                 "it 0 bytes",
                 Name),
             nullptr,
             "give the array's size in bytes as the launch's third value");
  }

  void checkCluster() {
    if (Kernel.NeedsCluster && !Kernel.Cluster && !Site.MaySetCluster)
      return report(
          Rule::ClusterMismatch,
          formatv("'{0}' takes the shape of its clusters from the launch, "
                  "and this one gives none",
                  Name),
          nullptr, "use cudaLaunchKernelEx with a cluster attribute");
    if (!Kernel.Cluster || Kernel.GridCountsClusters)
      return;
    for (unsigned Axis = 0; Axis < 3; ++Axis)
      if (uint64_t Side = Site.Grid.Known[Axis].value_or(0),
          Step = (*Kernel.Cluster)[Axis];
          Side % Step)
        return report(
            Rule::ClusterMismatch,
            formatv("'{0}' has clusters of {1}, and is launched with a grid "
                    "whose {2} side is {3} (from '{4}')",
                    Name, formatSides(*Kernel.Cluster), "xyz"[Axis], Side,
                    Site.Grid.Text),
            &Site.Grid,
            formatv("round that side up to {0}", llvm::alignTo(Side, Step)));
  }

  bool passes(uint64_t Number) const {
    return llvm::any_of(Site.Arguments, [&](const LaunchArgument &Argument) {
      return Argument.Value == std::to_string(Number);
    });
  }

  void checkRounding(const Truncation &Cut) {
    uint64_t Blocks = Cut.Dividend / Cut.Divisor,
             Covered = Blocks * Cut.Divisor;
    uint64_t Side = Site.Block.Known[Cut.Axis].value_or(0);
    // The divisor must be the work of a block, and the kernel told of no less.
    if (Side < 2 || Cut.Divisor % Side || Site.Grid.Known[Cut.Axis] != Blocks ||
        Kernel.MayStride[Cut.Axis] || passes(Covered) ||
        !Kernel.Builtins.contains(std::string("blockIdx.") + "xyz"[Cut.Axis]))
      return;
    report(
        Rule::GridRoundsDown,
        formatv(
            "the grid of '{0}' is {1} / {2} = {3} in {4} (from '{5}'), which "
            "covers {6} elements and leaves {7} unvisited",
            Name, Cut.Dividend, Cut.Divisor, Blocks, "xyz"[Cut.Axis],
            Site.Grid.Text, Covered, Cut.Dividend - Covered),
        &Site.Grid,
        formatv(
            "round up, as in ({0} + {1} - 1) / {1}, or use a grid-stride loop",
            Cut.Dividend, Cut.Divisor));
  }

  const KernelFacts &Kernel;
  const std::string &Name;
  const LaunchSite &Site;
  const Limits &Limit;
  const std::string &Arch;
  Diagnostics &Out;
  Sides Least;
  uint64_t Threads;
};

} // namespace

Diagnostics checkLaunches(const KernelFacts &Kernel, const Limits &Limit,
                          const std::string &Architecture) {
  Diagnostics Findings;
  for (const LaunchSite &Site : Kernel.Launches)
    LaunchChecker(Kernel, Site, Limit, Architecture, Findings).run();
  return Findings;
}

} // namespace cuda2ir
