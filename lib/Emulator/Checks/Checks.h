// The checks of a run. Each observes it and reports to Findings, which keeps
// one finding for each rule and source line.

#pragma once

#include "Emulator/Execution/Launch.h"
#include "Report/Rules.h"

#include <map>
#include <unordered_map>

namespace cuda2ir::emulator {

struct Finding {
  Diagnostic Message;
  uint64_t Count = 0;
  /// For an access out of bounds, the object that was too small.
  std::optional<Object::KindType> SizedKind;
  std::string SizedName;
  bool IsBeforeStart = false;
  bool IsWithheld = false; ///< Whether invented input is its likely cause.
  bool IsInGlobalMemory = false, AreBothWrites = false; ///< For a race.
};

class Findings {
public:
  /// With an Alarm, a violation only sets that, and all cores may share this.
  Findings(const std::vector<Location> &Locations, const Geometry &Shape,
           const LaunchSettings &Settings, std::atomic<bool> *Alarm = nullptr)
      : Locations(Locations), Shape(Shape), Settings(Settings), Alarm(Alarm) {}

  /// Counts a violation. For the first on its line, returns the finding to fill
  /// in.
  Finding *report(Rule Which, Actor Who);
  Diagnostic note(Actor Who, std::string Message) const;
  /// `block (0, 0, 0), thread (5, 0, 0)`
  std::string describe(Actor Who) const;
  bool isInLibrary(Actor Who) const {
    return Locations[Who.Location].IsInLibrary;
  }
  const std::vector<Location> &locations() const { return Locations; }
  bool empty() const { return ByLine.empty(); }
  /// In the order of the source.
  std::vector<Finding> take();

private:
  const std::vector<Location> &Locations;
  Geometry Shape;
  const LaunchSettings &Settings;
  std::atomic<bool> *Alarm;
  std::map<std::tuple<std::string, unsigned, Rule>, Finding> ByLine;
  std::unordered_map<uint64_t, Finding *> ByLocation;
};

using MakeCheck = std::unique_ptr<Observer>(Findings &);
std::unique_ptr<Observer> checkBounds(Findings &Found);
std::unique_ptr<Observer> checkBarriers(Findings &Found);
std::unique_ptr<Observer> checkRaces(Findings &Found);
/// Leaves out the reads that an optimiser may have made in advance.
std::unique_ptr<Observer> checkCertainRaces(Findings &Found);
std::unique_ptr<Observer> checkUndefinedValues(Findings &Found);
/// Also reads and keeps Object::IsSet.
std::unique_ptr<Observer> checkUndefinedValuesInProgram(Findings &Found);
std::unique_ptr<Observer> checkUnfinishedCopies(Findings &Found);

/// Makes these checks observe launches with How, for as long as the result
/// lasts.
std::vector<std::unique_ptr<Observer>>
addChecks(std::span<MakeCheck *const> Checks, Findings &Found,
          LaunchSettings &How);

} // namespace cuda2ir::emulator
