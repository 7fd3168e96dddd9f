#include "Inject/Library/Replayer.h"

#include "Inject/GpuTurn.h"

#include <algorithm>
#include <chrono>
#include <thread>

namespace cuda2ir {

/// The original is rerun once to check that it is stable, and more on a
/// mismatch.
static constexpr unsigned RerunsBeforeBlame = 6;

Replayer::~Replayer() {
  for (CUevent Event : {Begin, End})
    if (Event)
      Driver.cuEventDestroy(Event);
}

Status Replayer::prepare() {
  CUDA2IR_TRY(
      Driver.check(Driver.SynchronizeContext(), "the program's earlier work"));
  CUDA2IR_TRY(Memory.save(Plan.Regions));
  CUDA2IR_TRY_CALL(Driver, cuEventCreate, &Begin, CU_EVENT_DEFAULT);
  CUDA2IR_TRY_CALL(Driver, cuEventCreate, &End, CU_EVENT_DEFAULT);
  return success();
}

double Replayer::timeLimit() const {
  return std::max(Options.TimeoutSeconds, 20 * OriginalSeconds);
}

Status Replayer::awaitOurs() {
  auto Deadline = std::chrono::steady_clock::now() +
                  std::chrono::duration<double>(timeLimit());
  CUresult Code;
  while ((Code = Driver.cuStreamQuery(nullptr)) == CUDA_ERROR_NOT_READY &&
         std::chrono::steady_clock::now() < Deadline)
    std::this_thread::yield();
  Faulted = Code != CUDA_SUCCESS;
  if (Code == CUDA_ERROR_NOT_READY)
    return inputError("our kernel did not finish in the time limit");
  return Driver.check(Code, "our kernel");
}

Result<double> Replayer::run(const ReplayPlan *Ours) {
  GpuTurn Turn;
  CUDA2IR_TRY(Memory.restore());
  if (Ours)
    for (const ReplayPlan::Variable &V : Ours->Variables)
      CUDA2IR_TRY_CALL(Driver, cuMemcpyDtoD, V.Ours, V.Original, V.Size);
  std::vector<CUlaunchAttribute> Attributes = Launch.Attributes;
  CUlaunchConfig Config = Launch.Config;
  Config.attrs = Attributes.data();
  Config.numAttrs = Attributes.size();
  // Queue a pause first, so the GPU never waits for us between the events.
  CUDA2IR_TRY_CALL(Driver, cuLaunchKernel, Helpers.Pause, 1, 1, 1, 1, 1, 1, 0,
                   nullptr, nullptr, nullptr);
  CUDA2IR_TRY_CALL(Driver, cuEventRecord, Begin, nullptr);
  CUDA2IR_TRY(Driver.check(
      Driver.cuLaunchKernelEx(&Config, Ours ? Ours->Ours : Launch.Function,
                              Launch.Arguments, nullptr),
      Ours ? "launching our kernel" : "launching the original"));
  // A fault shows in the wait too, where it is blamed on the right side.
  Driver.cuEventRecord(End, nullptr);
  CUDA2IR_TRY(
      Ours ? awaitOurs()
           : Driver.check(Driver.SynchronizeContext(), "the original itself"));
  float Milliseconds = 0;
  CUDA2IR_TRY_CALL(Driver, ElapsedTime, &Milliseconds, Begin, End);
  if (Ours)
    for (const ReplayPlan::Variable &V : Ours->Variables)
      CUDA2IR_TRY_CALL(Driver, cuMemcpyDtoD, V.Original, V.Ours, V.Size);
  else
    OriginalSeconds = Milliseconds / 1e3;
  return Milliseconds * 1e3;
}

Status Replayer::takeReference() {
  CUDA2IR_TRY(run(nullptr));
  CUDA2IR_TRY_VALUE(First, Memory.readChanged());
  Reference = std::move(First);
  return rerunOriginal();
}

Status Replayer::rerunOriginal() {
  CUDA2IR_TRY(run(nullptr));
  CUDA2IR_TRY_VALUE(Again, Memory.readChanged());
  for (const auto &[Address, Size] : Plan.Regions)
    if (Again.contains(Address) != Reference.contains(Address) ||
        (Again.contains(Address) && Again[Address] != Reference[Address]))
      Unstable.insert(Address);
  return success();
}

LaunchOutcome Replayer::judge(const RegionContents &Ours) const {
  std::vector<ChangedRegion> Regions;
  for (const auto &Entry : Before) {
    auto After = [&](const RegionContents &Changed) -> std::string_view {
      auto It = Changed.find(Entry.first);
      return It == Changed.end() ? Entry.second : It->second;
    };
    const auto &[Address, Bytes] = Entry;
    Regions.push_back(
        {{}, Bytes, After(Ours), After(Reference), Unstable.contains(Address)});
    for (auto It = Plan.Types.lower_bound(Address);
         It != Plan.Types.lower_bound(Address + Bytes.size()); ++It)
      Regions.back().Types[It->first - Address] = It->second;
  }
  return judgeLaunch(Regions, Options.Tolerance, Options.UsesAtomics);
}

Result<LaunchOutcome> Replayer::compare() {
  CUDA2IR_TRY_VALUE(Ours, Memory.readChanged());
  for (const auto &[Address, Size] : Plan.Regions)
    if ((Ours.contains(Address) || Reference.contains(Address)) &&
        !Before.contains(Address)) {
      CUDA2IR_TRY_VALUE(Bytes, Memory.readSaved(Address));
      Before[Address] = std::move(Bytes);
    }
  LaunchOutcome Outcome = judge(Ours);
  if (Outcome.Kind != Verdict::Mismatch || std::exchange(HasRerun, true))
    return Outcome;
  size_t Known = Unstable.size();
  for (unsigned I = 0; I < RerunsBeforeBlame; ++I)
    CUDA2IR_TRY(rerunOriginal());
  return Unstable.size() == Known ? Outcome : judge(Ours);
}

} // namespace cuda2ir
