// The library that the driver loads into the user's program. It hears of every
// driver call through CUPTI, keeps track of memory, and has the first launches
// of our kernels replayed. It never prints: the streams are the program's.

#include "Inject/Cubins.h"
#include "Inject/GpuTurn.h"
#include "Inject/Library/Tuner.h"
#include "Support/Files.h"

#include <algorithm>
#include <atomic>
#include <cupti.h>
#include <dlfcn.h>
#include <mutex>
#include <set>
#include <sstream>
#include <thread>
#include <unistd.h>

namespace fs = std::filesystem;

namespace cuda2ir {
namespace {

struct WatchedKernel {
  size_t Module = 0, Kernel = 0;
  unsigned Replays = 0;
  std::set<std::string> Refusals; ///< Each is logged once, and costs no replay.
};

template <class T> const T &parametersOf(const CUpti_CallbackData &Call) {
  return *static_cast<const T *>(Call.functionParams);
}

template <class T> SeenLaunch plainLaunch(const T &P) {
  return {P.f,
          nullptr,
          {P.gridDimX, P.gridDimY, P.gridDimZ, P.blockDimX, P.blockDimY,
           P.blockDimZ, P.sharedMemBytes},
          {},
          P.kernelParams};
}

std::optional<SeenLaunch> launchOf(std::string_view Name,
                                   const CUpti_CallbackData &Call) {
  if (Name == "cuLaunchKernel")
    return plainLaunch(parametersOf<cuLaunchKernel_params>(Call));
  if (Name == "cuLaunchCooperativeKernel") {
    SeenLaunch Launch =
        plainLaunch(parametersOf<cuLaunchCooperativeKernel_params>(Call));
    Launch.Attributes.emplace_back().id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE;
    Launch.Attributes.back().value.cooperative = 1;
    return Launch;
  }
  if (Name != "cuLaunchKernelEx")
    return std::nullopt;
  const auto &P = parametersOf<cuLaunchKernelEx_params>(Call);
  if (!P.config)
    return std::nullopt;
  SeenLaunch Launch{P.f, nullptr, *P.config, {}, P.kernelParams};
  Launch.Config.hStream = nullptr;
  // The others are about scheduling, or signal events that are the program's.
  for (unsigned I = 0; I < P.config->numAttrs; ++I)
    if (P.config->attrs[I].id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE ||
        P.config->attrs[I].id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
      Launch.Attributes.push_back(P.config->attrs[I]);
  return Launch;
}

/// While set, what this thread loads is ours and not the program's.
thread_local bool Replaying = false;

/// The program's call that this thread is in, if we wait for its work to end:
/// to time it, or because the GPU is shared.
struct AwaitedWork {
  GpuTurn Turn;
  Tuner::Timer OnTimed;
  std::chrono::steady_clock::time_point Start;
};

/// Copies to and from the host leave the multiprocessors to others.
bool runsOnGpu(std::string_view Name) {
  return Name.starts_with("cuLaunchKernel") ||
         Name == "cuLaunchCooperativeKernel" || Name == "cuGraphLaunch" ||
         Name.starts_with("cuMemset") || Name.starts_with("cuMemcpyDtoD");
}

class Watcher {
public:
  Watcher(const CudaDriver &Driver, ProgramJob Job, fs::path Folder)
      : Job(std::move(Job)), Driver(Driver), Folder(std::move(Folder)) {}
  Status start();

private:
  static void CUPTIAPI callback(void *Self, CUpti_CallbackDomain Domain,
                                CUpti_CallbackId Id, const void *Data);
  void onCall(const CUpti_CallbackData &Call);
  void track(std::string_view Name, const CUpti_CallbackData &Call);
  void onLaunch(SeenLaunch Launch, const CUpti_CallbackData &Call,
                Tuner::Timer &OnTimed);
  void finishWork(AwaitedWork &Work);
  Status checkProgramState(const ProgramKernel &Kernel, CUcontext Current);
  void log(const WatchedKernel &Watched, LaunchOutcome Outcome) const;

  ProgramJob Job;
  CudaDriver Driver;
  fs::path Folder;
  Cubins Originals{Job};
  unsigned Launches = 0;
  uint64_t MemoryLimitMiB = 0;
  double TimeoutSeconds = 0;
  std::optional<Tuner> Tuning;

  /// Held through a replay, which keeps other threads out of the driver.
  std::mutex Lock;
  std::atomic<int> ThreadsInDriver = 0;
  std::map<std::string, WatchedKernel> Kernels; ///< By comparable name.
  std::map<std::string, WatchedKernel *, std::less<>> BySymbol;
  std::map<CUcontext, ContextState> Contexts;
  int Captures = 0;
  std::set<std::thread::id> Threads; ///< All that have called the driver.
  bool HasUntrackedMemory = false, HasManagedMemory = false;
};

void Watcher::log(const WatchedKernel &Watched, LaunchOutcome Outcome) const {
  Outcome.Module = Watched.Module;
  Outcome.Kernel = Watched.Kernel;
  appendToLog(Folder, formatOutcome(Outcome));
  if (std::ranges::all_of(Kernels, [&](const auto &Entry) {
        return Entry.second.Replays >= Launches ||
               !Entry.second.Refusals.empty();
      }))
    (void)writeFileAtomically(Folder / FinishFileName, "");
}

void Watcher::track(std::string_view Name, const CUpti_CallbackData &Call) {
  // A capture ends even if it has failed.
  auto Code = *static_cast<CUresult *>(Call.functionReturnValue);
  if (Name == "cuStreamEndCapture" && Captures &&
      (Code == CUDA_SUCCESS || Code == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED))
    --Captures;
  if (Code != CUDA_SUCCESS)
    return;
  auto Add = [&](CUdeviceptr Address, uint64_t Size) {
    if (Size)
      Contexts[Call.context].Allocations[Address] = Size;
  };
  if (Name.starts_with("cuStreamBeginCapture")) {
    ++Captures;
  } else if (Name == "cuMemAlloc") {
    const auto &P = parametersOf<cuMemAlloc_v2_params>(Call);
    Add(*P.dptr, P.bytesize);
  } else if (Name == "cuMemAllocManaged") {
    const auto &P = parametersOf<cuMemAllocManaged_params>(Call);
    Add(*P.dptr, P.bytesize);
    HasManagedMemory = true;
  } else if (Name == "cuMemAllocPitch") {
    const auto &P = parametersOf<cuMemAllocPitch_v2_params>(Call);
    Add(*P.dptr, *P.pPitch * P.Height);
  } else if (Name == "cuMemAllocAsync" && !Captures) {
    const auto &P = parametersOf<cuMemAllocAsync_params>(Call);
    Add(*P.dptr, P.bytesize);
  } else if (Name.starts_with("cuMemAlloc") || Name == "cuMemHostAlloc" ||
             Name == "cuMemHostRegister" || Name == "cuMemMap" ||
             Name == "cuIpcOpenMemHandle" || Name == "cuGraphAddMemAllocNode" ||
             Name == "cuGraphicsResourceGetMappedPointer" ||
             Name == "cuExternalMemoryGetMappedBuffer") {
    HasUntrackedMemory = true;
  }
}

Status Watcher::checkProgramState(const ProgramKernel &Kernel,
                                  CUcontext Current) {
  if (!Kernel.SkipReason.empty())
    return unavailable(Kernel.SkipReason);
  if (Captures)
    return unavailable("it was launched during the capture of a graph");
  if (!Current)
    return unavailable("it was launched with no current context");
  for (const auto &[Context, State] : Contexts)
    if (Context != Current && !State.Allocations.empty())
      return unavailable("the program uses several GPUs or contexts");
  if (Kernel.FollowsPointers && HasUntrackedMemory)
    return unavailable("it may follow pointers in memory, and the program has "
                       "memory that is not tracked");
  if (HasManagedMemory && Threads.size() > 1)
    return unavailable("the program has managed memory and several threads, "
                       "whose writes a replay could undo");
  // Restoring memory could undo a copy that another thread has begun, so wait.
  for (int Waited = 0; ThreadsInDriver > 1; ++Waited) {
    if (Waited == 200)
      return unavailable("another thread was using the GPU");
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return success();
}

void Watcher::onLaunch(SeenLaunch Launch, const CUpti_CallbackData &Call,
                       Tuner::Timer &OnTimed) {
  if (!Call.symbolName)
    return;
  auto Known = BySymbol.find(Call.symbolName);
  if (Known == BySymbol.end()) {
    auto It = Kernels.find(comparableName(Call.symbolName));
    Known = BySymbol
                .emplace(Call.symbolName,
                         It == Kernels.end() ? nullptr : &It->second)
                .first;
  }
  WatchedKernel *Watched = Known->second;
  if (!Watched || Watched->Replays >= Launches)
    return;
  const ProgramModule &Unit = Job.Modules[Watched->Module];
  const ProgramKernel &Kernel = Unit.Kernels[Watched->Kernel];
  ContextState &Context = Contexts[Call.context];
  auto MakeReady = [&] {
    Status Safe = checkProgramState(Kernel, Call.context);
    // This may be what loads the program's module.
    if (!Safe || Driver.cuKernelGetFunction(
                     &Launch.Original, reinterpret_cast<CUkernel>(
                                           Launch.Function)) != CUDA_SUCCESS)
      Launch.Original = Launch.Function;
    Replaying = true;
    return Safe;
  };
  if (Tuning) {
    OnTimed = Tuning->onLaunch(Watched->Module, Watched->Kernel, Context,
                               Launch, MakeReady);
    return;
  }
  Status Safe = MakeReady();
  Result<ReplayPlan> Plan = Safe ? planReplay(Driver, Context, Unit, Kernel,
                                              Launch, MemoryLimitMiB << 20)
                                 : Safe.failure();
  if (!Plan) {
    if (Watched->Refusals.insert(Plan.failure().Message).second)
      log(*Watched, {Verdict::Inconclusive, Plan.failure().Message});
    return;
  }
  Plan->Trial.Module = Watched->Module;
  Plan->Trial.Kernel = Watched->Kernel;
  Plan->Trial.OriginalSymbol = Call.symbolName;
  Plan->Trial.OriginalCubin = Originals.find(Call.symbolName);
  // With its context lost, the program would only go on to wrong results.
  auto OnFault = [&](const LaunchOutcome &Outcome) {
    log(*Watched, Outcome);
    std::fflush(nullptr);
    ::_exit(int(ExitStatus::Error));
  };
  LaunchOutcome Outcome = replay(
      Driver, *Context.Helpers, *Plan, Launch,
      {Job.Tolerance, TimeoutSeconds, Kernel.UsesAtomics, Folder, OnFault});
  // No later launch could change that verdict, and each would be slow.
  Watched->Replays =
      Outcome.Kind == Verdict::Fault ? Launches : Watched->Replays + 1;
  log(*Watched, Outcome);
}

void Watcher::finishWork(AwaitedWork &Work) {
  Driver.SynchronizeContext();
  std::chrono::duration<double, std::micro> Taken =
      std::chrono::steady_clock::now() - Work.Start;
  std::lock_guard Guard(Lock);
  if (Work.OnTimed)
    Work.OnTimed(Taken.count());
}

void Watcher::onCall(const CUpti_CallbackData &Call) {
  static thread_local int Depth = 0;
  // A pointer, since calls go on after a thread's objects are destroyed.
  static thread_local AwaitedWork *Awaited = nullptr;
  // Without `_v2` or `_ptsz`, which take the same parameters.
  std::string_view Name = Call.functionName;
  Name = Name.substr(0, Name.find('_'));
  if (Call.callbackSite == CUPTI_API_EXIT) {
    if (Depth > 0 && --Depth == 0) {
      if (std::unique_ptr<AwaitedWork> Work{std::exchange(Awaited, nullptr)})
        finishWork(*Work);
      --ThreadsInDriver;
    }
    std::lock_guard Guard(Lock);
    track(Name, Call);
    return;
  }
  std::unique_lock Guard(Lock);
  Tuner::Timer OnTimed;
  Threads.insert(std::this_thread::get_id());
  if (Depth++ == 0)
    ++ThreadsInDriver;
  // Forgotten before the call, after which another thread may get the address.
  if (Name == "cuMemFree" || Name == "cuMemFreeAsync")
    for (auto &[Context, State] : Contexts)
      State.Allocations.erase(parametersOf<cuMemFree_v2_params>(Call).dptr);
  else if (std::optional<SeenLaunch> Launch = launchOf(Name, Call))
    onLaunch(*Launch, Call, OnTimed);
  // Waiting during the capture of a graph would break it.
  if (Depth > 1 || Captures ||
      !(OnTimed || (runsOnGpu(Name) && GpuTurn::isNeeded())))
    return;
  Guard.unlock();
  Awaited = new AwaitedWork{{}, std::move(OnTimed)};
  if (Awaited->OnTimed)
    Driver.SynchronizeContext();
  Awaited->Start = std::chrono::steady_clock::now();
}

void Watcher::callback(void *Self, CUpti_CallbackDomain Domain,
                       CUpti_CallbackId Id, const void *Data) {
  Watcher &This = *static_cast<Watcher *>(Self);
  if (Domain == CUPTI_CB_DOMAIN_RESOURCE &&
      Id == CUPTI_CBID_RESOURCE_MODULE_LOADED) {
    const auto *Module = static_cast<const CUpti_ModuleResourceData *>(
        static_cast<const CUpti_ResourceData *>(Data)->resourceDescriptor);
    if (!Replaying && Module && Module->pCubin)
      This.Originals.add({Module->pCubin, Module->cubinSize});
    return;
  }
  // Our own driver calls are reported too.
  static thread_local bool Inside = false;
  if (std::exchange(Inside, true))
    return;
  int Errno = errno;
  if (Domain == CUPTI_CB_DOMAIN_DRIVER_API) {
    This.onCall(*static_cast<const CUpti_CallbackData *>(Data));
  } else {
    std::lock_guard Guard(This.Lock);
    This.Contexts.erase(static_cast<const CUpti_ResourceData *>(Data)->context);
  }
  errno = Errno;
  Inside = Replaying = false;
}

/// On the loader's path, or else in a toolkit that the environment points to.
void *openCupti() {
  std::vector<std::string> Roots, Folders = {""};
  for (const char *Variable : {"CUDA_HOME", "CUDA_PATH"})
    if (const char *Root = std::getenv(Variable))
      Roots.emplace_back(Root);
  const char *Path = std::getenv("PATH");
  std::istringstream Entries(Path ? Path : "");
  for (std::string Entry; std::getline(Entries, Entry, ':');)
    if (::access((Entry + "/nvcc").c_str(), X_OK) == 0)
      Roots.push_back(Entry + "/..");
  Roots.emplace_back("/usr/local/cuda");
  for (const std::string &Root : Roots)
    for (const char *Below : {"/lib64/", "/lib/", "/extras/CUPTI/lib64/"})
      Folders.push_back(Root + Below);
  for (const std::string &Folder : Folders)
    for (const char *Name : {"libcupti.so.13", "libcupti.so.12"})
      if (void *Library = ::dlopen((Folder + Name).c_str(), RTLD_NOW))
        return Library;
  return nullptr;
}

Status Watcher::start() {
  const char *Limits = std::getenv(LimitsVariable);
  std::istringstream Numbers(Limits ? Limits : "");
  if (!(Numbers >> Launches >> MemoryLimitMiB >> TimeoutSeconds))
    return unavailable(std::string("the program has changed ") +
                       LimitsVariable);
  for (size_t M = 0; M < Job.Modules.size(); ++M)
    for (size_t K = 0; K < Job.Modules[M].Kernels.size(); ++K)
      Kernels.insert(
          {comparableName(Job.Modules[M].Kernels[K].Symbol), {M, K}});
  if (Result<std::string> Task =
          readFile(Folder / TaskFileName, UINT64_MAX / 2))
    for (TuningTask &Only : fromRecords<TuningTask>(*Task))
      Tuning.emplace(
          Driver, Job, std::move(Only),
          ReplayOptions{Job.Tolerance, TimeoutSeconds, false, Folder},
          MemoryLimitMiB << 20, Launches);

  void *Cupti = openCupti();
  if (!Cupti)
    return unavailable("--program needs libcupti, which comes with the CUDA "
                       "toolkit; set CUDA_HOME or LD_LIBRARY_PATH");
#define CUDA2IR_CUPTI(Name)                                                    \
  reinterpret_cast<decltype(&(Name))>(::dlsym(Cupti, #Name))
  CUpti_SubscriberHandle Handle = nullptr;
  CUptiResult Code = CUDA2IR_CUPTI(cuptiSubscribe)(&Handle, callback, this);
  if (Code == CUPTI_SUCCESS)
    Code =
        CUDA2IR_CUPTI(cuptiEnableDomain)(1, Handle, CUPTI_CB_DOMAIN_DRIVER_API);
  for (CUpti_CallbackId Id : {CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
                              CUPTI_CBID_RESOURCE_MODULE_LOADED})
    if (Code == CUPTI_SUCCESS)
      Code = CUDA2IR_CUPTI(cuptiEnableCallback)(1, Handle,
                                                CUPTI_CB_DOMAIN_RESOURCE, Id);
  if (Code != CUPTI_SUCCESS)
    return unavailable("CUPTI refuses to report the program's calls (error " +
                       std::to_string(Code) + "); is a profiler running?");
  return success();
}

Status startWatching(const fs::path &Folder) {
  CUDA2IR_TRY_VALUE(Job, readProgramJob(Folder));
  CUDA2IR_TRY_VALUE(Driver, CudaDriver::attach());
  // Never destroyed: driver calls go on while the program exits.
  static auto *Only = new Watcher(Driver, std::move(Job), Folder);
  return Only->start();
}

} // namespace
} // namespace cuda2ir

/// The driver calls this, by this name, as it starts.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int InitializeInjection() {
  using namespace cuda2ir;
  const char *Folder = std::getenv(FolderVariable);
  static bool Called = false;
  if (!Folder || std::exchange(Called, true))
    return 1;
  Status Started = startWatching(Folder);
  (void)writeFileAtomically(fs::path(Folder) / StartFileName,
                            Started ? std::string{Watching}
                                    : GaveUp + Started.failure().Message);
  return 1;
}
