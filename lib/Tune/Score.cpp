#include "Tune/Search.h"

#include <algorithm>

namespace cuda2ir {

/// Between two runs of a program, times differ by this share even where the
/// repetitions within one run agree.
static constexpr double LeastShare = 0.02;
static constexpr double LeastMicroseconds = 0.15;
/// Of variants this close to the fastest, the one with fewest settings wins.
static constexpr double TieShare = 0.005;

static double noiseOf(const Lap &Own, const Lap &Plain) {
  return std::max({LeastShare * Plain.Microseconds, LeastMicroseconds,
                   (Own.Spread + Plain.Spread) / 2});
}

/// Nothing if the lap speaks neither for the variant nor against it.
static std::optional<VariantTrial::OutcomeType> outcomeOf(const Lap &Own,
                                                          const Lap &Plain) {
  if (Own.Kind == Verdict::Mismatch)
    return VariantTrial::Mismatch;
  if (!Own.Microseconds)
    return VariantTrial::NotRun;
  if (Own.Microseconds > Plain.Microseconds + noiseOf(Own, Plain))
    return VariantTrial::Slower;
  if (Own.Kind == Verdict::Match)
    return VariantTrial::Match;
  // A launch that changes nothing, say, is no evidence for any side.
  if (Own.WasCompared && Plain.Kind == Verdict::Inconclusive)
    return std::nullopt;
  return VariantTrial::Inconclusive;
}

static void score(std::span<const RaceResult> Races, size_t Entrant,
                  VariantTrial &Trial) {
  bool Matched = false, Failed = false;
  Trial.Outcome = VariantTrial::NotRun;
  for (const RaceResult &Race : Races) {
    if (!Race.Trouble.empty())
      continue;
    const Lap &Own = Race.Laps[Entrant], &Plain = Race.Laps[0];
    if (Own.Microseconds) {
      Trial.Microseconds += Own.Microseconds;
      Trial.PlainMicroseconds += Plain.Microseconds;
      Trial.NvccMicroseconds += Race.Original.Microseconds;
      Trial.Noise += noiseOf(Own, Plain);
    }
    std::optional<VariantTrial::OutcomeType> Outcome = outcomeOf(Own, Plain);
    if (Failed || (!Outcome && Matched))
      continue;
    Trial.Outcome = Outcome.value_or(VariantTrial::Inconclusive);
    Matched |= Outcome == VariantTrial::Match;
    Failed = Outcome && Outcome != VariantTrial::Match;
    Trial.Reason = Own.Message;
  }
  for (const RaceResult &Race : Races)
    if (Race.Laps[Entrant].Kind == Verdict::Fault) {
      Trial.Outcome = VariantTrial::Fault;
      Trial.Reason = Race.Laps[Entrant].Message;
    }
}

static size_t countSettings(const Variant &How) {
  size_t Count = (How.Unroll != 0) + How.InlineAll + !How.LoopPasses +
                 (How.Registers != 0) + How.SpillToShared;
  for (const LaunchCase &Case : How.Cases)
    Count += 2 + Case.Grid.has_value() + Case.Arguments.size();
  return Count;
}

void scoreRaces(std::span<const RaceResult> Races,
                std::span<const size_t> Entrants, TunedKernel &Kernel) {
  std::vector<size_t> Good;
  for (size_t I = 0; I < Entrants.size(); ++I) {
    score(Races, I, Kernel.Trials[Entrants[I]]);
    if (Kernel.Trials[Entrants[I]].gains())
      Good.push_back(Entrants[I]);
  }
  size_t Replays = std::ranges::count(Races, "", &RaceResult::Trouble);
  if (!Replays && !Kernel.Plain)
    Kernel.Trouble = Races.empty() ? "the program was stopped, or ended, "
                                     "before it launched the kernel again"
                                   : Races[0].Trouble;
  // A round that was cut short does not overrule a whole one.
  if (!Replays || Replays < Kernel.Replays)
    return;
  Kernel.Replays = Replays;
  Kernel.Trouble.clear();
  Kernel.Plain = Entrants[0];
  Kernel.Winner.reset();
  if (Good.empty())
    return;
  auto Time = [&](size_t I) { return Kernel.Trials[I].Microseconds; };
  double Limit = Time(std::ranges::min(Good, {}, Time)) * (1 + TieShare);
  std::erase_if(Good, [&](size_t I) { return Time(I) > Limit; });
  Kernel.Winner = std::ranges::min(Good, {}, [&](size_t I) {
    return std::pair(countSettings(Kernel.Trials[I].How), Time(I));
  });
}

} // namespace cuda2ir
