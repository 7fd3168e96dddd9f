#include "Check/Checks.h"

#include "llvm/ADT/STLExtras.h"

#include "Support/Assert.h"

namespace cuda2ir {

void Launch::report(Rule Which, std::string Message, std::string Fix,
                    const LaunchShape *Shape) {
  Findings.push_back(makeFinding(Which, Site.Position, std::move(Message)));
  if (Shape && Shape->Origin.Line)
    note(Shape->Origin, "'" + Shape->Text + "' is declared here");
  note(Site.Position, "to fix this, " + Fix);
}

void Launch::note(const SourcePosition &At, std::string Text) {
  assert(!Findings.empty() && "a note belongs to a finding");
  Findings.back().Notes.push_back(
      {Severity::Note, At, std::move(Text), "",
       At == Site.Position ? "" : readSourceLine(At)});
}

void Launch::checkSides(Rule Which, const LaunchShape &Shape, const char *What,
                        const Sides &Longest, const char *FixForX) {
  for (unsigned Axis = 0; Axis < 3; ++Axis)
    if (Shape.Known[Axis] > Longest[Axis])
      return report(Which,
                    llvm::formatv("'{0}' is launched with a {1} whose {2} side "
                                  "is {3} (from '{4}'); {5} allows {6}",
                                  Name, What, "xyz"[Axis], *Shape.Known[Axis],
                                  Shape.Text, Arch, Longest[Axis]),
                    Axis ? "put the longest side in x" : FixForX, &Shape);
}

bool Launch::breaks(Rule Which) const {
  return llvm::any_of(Findings, [&](const Diagnostic &Finding) {
    return isOf(Finding, Which);
  });
}

uint64_t Launch::minThreads() const {
  const auto &[X, Y, Z] = Site.Block.Known;
  return productOf({X.value_or(1), Y.value_or(1), Z.value_or(1)});
}

std::string Launch::describeBlock() const {
  std::optional<Sides> Block = Site.Block.sides();
  return llvm::formatv(
      "'{0}' is launched with a block of {1}{2} threads ({3}from '{4}')", Name,
      Block ? "" : "at least ", minThreads(),
      Block ? formatSides(*Block) + ", " : "", Site.Block.Text);
}

Diagnostics checkLaunches(const KernelFacts &Kernel, Architecture Arch) {
  std::string ArchName = Arch.name();
  Diagnostics Findings;
  for (const LaunchSite &Site : Kernel.Launches) {
    Launch L{Kernel, Site, Kernel.Signature.Name, limitsOf(Arch.Number),
             ArchName};
    // An empty launch runs nothing, so no other rule applies to it.
    rules::checkEmptyLaunch(L);
    if (L.Findings.empty()) {
#define RULE(Id, Name, Level, Summary)
#define LAUNCH_RULE(Id, Name, Level, Summary) rules::check##Id(L);
#include "Report/Rules.def"
    }
    llvm::append_range(Findings, L.Findings);
  }
  return Findings;
}

} // namespace cuda2ir
