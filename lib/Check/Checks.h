// The rules of `check`, which need no run. Each LAUNCH_RULE(Id, ...) in
// Report/Rules.def declares `rules::checkId`. Check/Id.cpp defines it, and it
// is called for every launch that the front end found. A false alarm costs more
// than a miss, so a rule rests only on values that are certain.

#pragma once

#include "Kernel/KernelFacts.h"
#include "Report/Rules.h"
#include "Target/Architecture.h"
#include "Target/Limits.h"

#include "llvm/Support/FormatVariadic.h"

namespace cuda2ir {

/// Applies every launch rule to each of the kernel's launches.
Diagnostics checkLaunches(const KernelFacts &Kernel, Architecture Arch);

/// The finding behind ptxas's refusal to assemble the kernel, if we have one.
std::optional<Diagnostic> explainRefusal(const KernelFacts &Kernel,
                                         std::string_view Refusal);

/// One launch of one kernel on one architecture, and its findings so far.
struct Launch {
  const KernelFacts &Kernel;
  const LaunchSite &Site;
  const std::string &Name; ///< The kernel's.
  const Limits &Limit;
  const std::string &Arch;
  Diagnostics Findings;

  /// Adds a finding at the launch, with the note "to fix this, FIX". If Shape
  /// is held in a variable, another note shows that variable.
  void report(Rule Which, std::string Message, std::string Fix,
              const LaunchShape *Shape = nullptr);
  /// Adds a note to the last finding.
  void note(const SourcePosition &At, std::string Text);
  /// Reports the first side of Shape that exceeds Longest.
  void checkSides(Rule Which, const LaunchShape &Shape, const char *What,
                  const Sides &Longest, const char *FixForX);
  /// Rules run in the order of Rules.def, so this tells only of earlier ones.
  bool breaks(Rule Which) const;

  /// Whether to hold the block to limits. The host may test it first, or
  /// `__block_size__` may give the launch's values another meaning.
  bool hasPlainBlock() const {
    return !Site.Guarded && !Kernel.GridCountsClusters;
  }
  /// The threads in a block, with 1 for each side that is unknown.
  uint64_t minThreads() const;
  /// `'k' is launched with a block of 2048 threads (...)`
  std::string describeBlock() const;
};

namespace rules {
using llvm::formatv;
#define RULE(Id, Name, Level, Summary)
#define LAUNCH_RULE(Id, Name, Level, Summary) void check##Id(Launch &L);
#include "Report/Rules.def"
} // namespace rules

} // namespace cuda2ir
