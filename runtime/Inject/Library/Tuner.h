// The library's part in `tune --program`: it counts the launches of the task's
// kernels, and either notes what they are like or holds races on them.

#pragma once

#include "Inject/Library/Replay.h"
#include "Tune/Task.h"

namespace cuda2ir {

class Tuner {
public:
  Tuner(const CudaDriver &Driver, const ProgramJob &Job, TuningTask Task,
        ReplayOptions Options, uint64_t MaxBytes, unsigned Launches);

  /// Called with a launch's microseconds, once it has ended.
  using Timer = std::function<void(double)>;

  /// MakeReady says whether the program's state allows a replay, and sets
  /// Launch.Original. Gives a timer if the program's launch is to be timed.
  Timer onLaunch(size_t Module, size_t Kernel, ContextState &Context,
                 const SeenLaunch &Launch,
                 const std::function<Status()> &MakeReady);

private:
  struct KernelState {
    KernelSurvey Seen;
    bool IsReadable = false; ///< Its parameters are known to be ours.
    size_t Raced = 0;
    std::vector<ProgramModule> Modules; ///< One for each cubin.
    std::vector<bool> IsOut;
  };

  Timer survey(size_t Index, const SeenLaunch &Launch,
               const std::function<Status()> &MakeReady);
  bool hasSeenEnough() const;
  void holdRace(size_t Index, ContextState &Context, const SeenLaunch &Launch,
                RaceResult &Into);
  void finish();

  const CudaDriver &Driver;
  const ProgramJob &Job;
  TuningTask Task;
  ReplayOptions Options;
  uint64_t MaxBytes;
  unsigned Launches;
  std::map<std::pair<size_t, size_t>, size_t> Indices;
  std::vector<KernelState> Kernels; ///< One for each of the task's.
  bool IsFinished = false;
};

} // namespace cuda2ir
