// Which variants of a kernel are tried, and which one is kept. The first round
// tries each setting alone, with and without the launches' facts. The second
// combines the best, and times the winner again.

#pragma once

#include "Tune/Results.h"
#include "Tune/Task.h"

#include <span>

namespace cuda2ir {

/// What decides which variants could differ from the plain code.
struct KernelTraits {
  std::vector<ArgumentPart> Parts; ///< In the order of the survey's probes.
  bool HasLoops = false, HasCalls = false, MaySpillToShared = false;
  unsigned Architecture = 0;
  uint64_t Registers = 0, SharedBytes = 0;
  uint64_t LargestBlock = 0; ///< That the plain code can be launched with.

  /// With more, a launch that the plain code accepts would be refused.
  unsigned mostRegisters() const;
};

/// Which launches to race on: one of each group, and then the earliest.
std::vector<uint64_t> chooseLaunches(const KernelSurvey &Seen, unsigned Most);

/// The most promising come first, since time may run out.
std::vector<Variant> firstRound(const KernelTraits &Kernel,
                                const KernelSurvey &Seen);
/// Those that are to race against the first round's winner.
std::vector<Variant> secondRound(const KernelTraits &Kernel,
                                 const KernelSurvey &Seen,
                                 const TunedKernel &SoFar);

/// Fills in the trials that raced. Entrants gives the trial of each cubin.
void scoreRaces(std::span<const RaceResult> Races,
                std::span<const size_t> Entrants, TunedKernel &Kernel);

} // namespace cuda2ir
