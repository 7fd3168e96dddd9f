// A fault or a hang takes the whole context with it, so our kernel is tried in
// another process, on a copy of the memory, before it runs in the user's. The
// process that started the program keeps a server for that. The program thus
// gets no children that it does not know of, and the trial no injected library.
//
// Not all of a launch can be copied: textures cannot, for one. So where our
// kernel fails its trial, the original gets the same trial before we are
// blamed.

#ifndef CUDA2IR_INJECT_TRIAL_H
#define CUDA2IR_INJECT_TRIAL_H

#include "Gpu/Worker.h"
#include "Inject/Job.h"
#include "Inject/Mirror.h"

namespace cuda2ir {

struct TrialRequest {
  struct Setting {
    CUfunction_attribute Which;
    int Value;
  };
  struct Variable {
    size_t Index; ///< Among the module's variables.
    CUdeviceptr Address;
    uint64_t Size;
  };
  size_t Module = 0, Kernel = 0; ///< In the job.
  std::string OriginalSymbol, OriginalCubin;
  std::string Gpu; ///< Its UUID.
  size_t StackBytes = 0;
  double Seconds = 0;
  CUlaunchConfig Config = {}; ///< Without its stream and attributes.
  std::vector<CUlaunchAttribute> Attributes;
  std::vector<Setting> Settings;
  std::vector<std::string> Arguments;
  std::vector<Variable> Variables;
  SharedMemory Memory;
};

struct TrialAnswer {
  enum KindType {
    Unclear, ///< Our kernel may be harmful, but cannot be blamed.
    Passed,
    Faulted,    ///< It faulted or hung where the original does not.
    Impossible, ///< The launch cannot be reproduced outside the program.
  } Kind = Unclear;
  std::string Message;
};

void sendRequest(Channel &Line, const TrialRequest &Request);
TrialRequest receiveRequest(Channel &Line);
void sendAnswer(Channel &Line, const TrialAnswer &Answer);
TrialAnswer receiveAnswer(Channel &Line);

/// Gives a socket in Folder: the server's, or one that is connected to it.
Result<int> openTrialSocket(const std::filesystem::path &Folder, bool AsServer);

/// Serves until the Worker goes. The GPU is left alone until the first request.
Result<std::unique_ptr<Worker>>
serveTrials(const ProgramJob &Job, const std::filesystem::path &Folder);

Result<TrialAnswer> askForTrial(const std::filesystem::path &Folder,
                                const TrialRequest &Request);

} // namespace cuda2ir

#endif
