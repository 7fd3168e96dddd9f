#include "Emulator/Checks/Checks.h"
#include "Emulator/Execution/EmulatedGpu.h"

#include <set>

namespace cuda2ir::emulator {

Finding *Findings::report(Rule Which, Actor Who) {
  if (Alarm) {
    *Alarm = true;
    return nullptr;
  }
  Finding *&Known = ByLocation[uint64_t(Which) << 32 | Who.Location];
  const SourcePosition &At = Locations[Who.Location].Position;
  if (!Known)
    Known = &ByLine[{At.File, At.Line, Which}];
  if (Known->Count++)
    return nullptr;
  Known->Message = makeFinding(Which, At, "");
  return Known;
}

Diagnostic Findings::note(Actor Who, std::string Message) const {
  const SourcePosition &At = Locations[Who.Location].Position;
  return {Severity::Note, At, std::move(Message), "", readSourceLine(At)};
}

std::string Findings::describe(Actor Who) const {
  return describeThread(Settings.blockIndex(Shape.Grid, Who.Block),
                        coordinatesOf(Who.Thread, Shape.Block));
}

std::vector<Finding> Findings::take() {
  // A read that races with the first write is also uninitialised. Report only
  // the race, which says more.
  std::set<std::tuple<std::string, unsigned, unsigned>> Racing;
  auto Key = [](const SourcePosition &At) {
    return std::tuple(At.File, At.Line, At.Column);
  };
  for (const auto &[Line, Each] : ByLine)
    if (std::get<Rule>(Line) == Rule::DataRace && !isSuppressed(Each.Message))
      Racing.insert({Key(Each.Message.Position),
                     Key(Each.Message.Notes.front().Position)});
  std::vector<Finding> All;
  for (auto &[Line, Each] : ByLine) {
    if (std::get<Rule>(Line) == Rule::UninitializedRead &&
        Racing.contains(Key(Each.Message.Position)))
      continue;
    if (Each.Count > 1)
      Each.Message.Message +=
          " (" + std::to_string(Each.Count) + " times on this line)";
    All.push_back(std::move(Each));
  }
  return All;
}

std::vector<std::unique_ptr<Observer>>
addChecks(std::span<MakeCheck *const> Checks, Findings &Found,
          LaunchSettings &How) {
  std::vector<std::unique_ptr<Observer>> Made;
  for (MakeCheck *Make : Checks)
    How.Observers.push_back(Made.emplace_back(Make(Found)).get());
  return Made;
}

} // namespace cuda2ir::emulator
