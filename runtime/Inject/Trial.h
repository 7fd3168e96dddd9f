// A fault or a hang destroys the whole CUDA context. So before our kernel runs
// in the user's program, it has a trial run in another process, on a copy of
// the memory. The process that started the program runs a server for trials, so
// the program gets no unexpected children.
//
// Some state, such as textures, cannot be copied. So if our kernel fails its
// trial, the original gets the same trial before we are blamed.

#pragma once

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

inline auto fieldsOf(TrialRequest &R) {
  return std::tie(R.Module, R.Kernel, R.OriginalSymbol, R.OriginalCubin, R.Gpu,
                  R.StackBytes, R.Seconds, R.Config, R.Attributes, R.Settings,
                  R.Arguments, R.Variables, R.Memory.Handle, R.Memory.Regions);
}
inline auto fieldsOf(TrialAnswer &A) { return std::tie(A.Kind, A.Message); }

/// Gives a socket in Folder: the server's, or one that is connected to it.
Result<int> openTrialSocket(const std::filesystem::path &Folder, bool AsServer);

/// Serves until the Worker goes. The GPU is left alone until the first request.
Result<std::unique_ptr<Worker>>
serveTrials(const ProgramJob &Job, const std::filesystem::path &Folder);

Result<TrialAnswer> askForTrial(const std::filesystem::path &Folder,
                                const TrialRequest &Request);

} // namespace cuda2ir
