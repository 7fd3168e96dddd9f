#include "Emulator/OwnIr.h"

#include <set>

namespace cuda2ir::emulator {

void checkOwnIr(CompiledKernel &Ours, const KernelRun &Run, LaunchSettings How,
                const SynchronizationCount &OfSource,
                const SourcePosition &Kernel, std::vector<Finding> &Found) {
  SynchronizationCount Own;
  auto Watch = [&](auto *MakeRaces) {
    Findings Collected(Ours.locations(), Run.geometry(), How);
    auto Barriers = checkBarriers(Collected), Races = MakeRaces(Collected);
    How.Observers = {Barriers.get(), Races.get(), &Own};
    Ours.launch(Run, How);
    return Collected.take();
  };
  std::vector<Finding> New = Watch(checkRaces);
  // An optimiser may read a variable early and drop the value, which can race
  // harmlessly. Such reads count only if the IR synchronises less.
  if (!New.empty() && Own.Barriers >= OfSource.Barriers &&
      Own.WarpBarriers >= OfSource.WarpBarriers &&
      Own.Fences >= OfSource.Fences)
    New = Watch(checkCertainRaces);

  std::set<std::string> Known;
  for (const Finding &Each : Found)
    Known.insert(Each.Message.Rule);
  for (Finding &Each : New) {
    Diagnostic &Text = Each.Message;
    if (Known.contains(Text.Rule))
      continue;
    Text.Message = "in the IR but not in the source, " + Text.Message;
    if (!Text.Position.Line) {
      Text.Position = Kernel;
      Text.SourceLine = readSourceLine(Kernel);
      Text.Notes.clear();
    }
    Found.push_back(std::move(Each));
  }
}

} // namespace cuda2ir::emulator
