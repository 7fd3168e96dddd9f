// The checks of a run. Each observes it and reports to Findings, which keeps
// one finding for each rule and source line.

#ifndef CUDA2IR_EMULATOR_CHECKS_CHECKS_H
#define CUDA2IR_EMULATOR_CHECKS_CHECKS_H

#include "Emulator/Execution/Program.h"
#include "Report/Rules.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace cuda2ir::emulator {

struct Finding {
  Diagnostic Message;
  uint64_t Count = 0;
  /// The object whose size it rests on, if any.
  std::optional<Object::KindType> SizedKind;
  std::string SizedName;
};

class Findings {
public:
  Findings(const SiteTable &Sites, const KernelRun &Run,
           const LaunchSettings &Settings)
      : Sites(Sites), Run(Run), Settings(Settings) {}

  /// Counts it, and returns the finding to fill in if it is the first there.
  Finding *report(Rule Which, Actor Who);
  Diagnostic note(Actor Who, std::string Message) const;
  /// `block (0, 0, 0), thread (5, 0, 0)`
  std::string describe(Actor Who) const;
  bool isInLibrary(Actor Who) const { return Sites[Who.Site].IsInLibrary; }
  /// In the order of the source.
  std::vector<Finding> take();

private:
  const SiteTable &Sites;
  const KernelRun &Run;
  const LaunchSettings &Settings;
  std::map<std::tuple<std::string, unsigned, Rule>, Finding> ByLine;
  llvm::DenseMap<std::pair<unsigned, uint32_t>, Finding *> BySite;
};

std::unique_ptr<Observer> checkBounds(Findings &Found);
std::unique_ptr<Observer> checkBarriers(Findings &Found);
std::unique_ptr<Observer> checkRaces(Findings &Found);
std::unique_ptr<Observer> checkSharedReads(Findings &Found);

} // namespace cuda2ir::emulator

#endif
