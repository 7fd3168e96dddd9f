// Runs a registered kernel on the emulator, with the checks of `validate`.

#include "Cpu/Program.h"
#include "Cpu/Repeats.h"
#include "Emulator/Checks/Speculation.h"
#include "Emulator/Execution/EmulatedGpu.h"
#include "Support/Files.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <dlfcn.h>
#include <mutex>
#include <set>
#include <sys/mman.h>

namespace cuda2ir::cpu {
using namespace emulator;
namespace {

constexpr MakeCheck *AllChecks[] = {checkBounds, checkBarriers, checkRaces,
                                    checkUnfinishedCopies,
                                    checkUndefinedValuesInProgram};
/// A smaller launch seldom repays the start of more cores.
constexpr uint64_t MinSpeculatedThreads = 2048;

std::optional<Object> touchObject(uint64_t Address);

struct Processor {
  Processor() { Gpu.Mem.FindInProgram = touchObject; }
  Repeats Repeated{findObject, {.Bytes = hostMemoryBytes() / 8}};
  std::mutex Lock;
  EmulatedGpu Gpu; ///< Only its heap lasts from one launch to the next.
  /// The kernels for which a run on all cores has had to be undone.
  std::set<const KernelCode *> OnOneCore;
  std::map<const Kernel *, Result<LoadedImage>> Linked;
};

Processor &processor() {
  static auto *Only = new Processor;
  return *Only;
}

std::optional<Object> touchObject(uint64_t Address) {
  std::optional<Object> Found = findObject(Address);
  if (Found)
    processor().Repeated.touch(*Found);
  return Found;
}

Result<KernelEntry *> loadEntry(LoadedImage &Image, size_t Index,
                                bool IsObserved) {
  if (!Image.Code) {
    // The file stays open, since the loader tells libraries apart by their
    // paths.
    int File = memfd_create("cuda2ir-kernels", MFD_CLOEXEC);
    if (File < 0)
      return unavailable(std::strerror(errno));
    CUDA2IR_TRY(writeAll(File, Image.Library, "a file in memory"));
    Image.Code =
        dlopen(("/proc/self/fd/" + std::to_string(File)).c_str(), RTLD_LAZY);
  }
  void *Entry =
      Image.Code ? dlsym(Image.Code,
                         ProgramImage::entrySymbol(Index, IsObserved).c_str())
                 : nullptr;
  if (!Entry)
    return unavailable(dlerror());
  return reinterpret_cast<KernelEntry *>(Entry);
}

LaunchResult::OutcomeType outcomeOf(const Execution &Seen,
                                    const EmulatedGpu &Gpu) {
  if (Seen.Outcome == Execution::Completed)
    return LaunchResult::Completed;
  if (Seen.Outcome == Execution::TimedOut)
    return LaunchResult::TimedOut;
  if (Seen.Outcome != Execution::Faulted)
    return LaunchResult::Unsupported;
  if (Gpu.FirstBadAccess.empty())
    return Gpu.HasFailedAssertion ? LaunchResult::FailedAssertion
                                  : LaunchResult::Faulted;
  return Gpu.WasMisaligned ? LaunchResult::MisalignedAddress
                           : LaunchResult::IllegalAddress;
}

LaunchResult emulate(KernelEntry *Entry, const ImageKernel &Stored,
                     const KernelLaunch &Launch) {
  const KernelCode &Code = Launch.Checks ? Stored.Observed : Stored.Plain;
  Geometry Shape{Launch.Grid, Launch.Block, Launch.SharedBytes};
  LaunchSettings How{.Seconds = Launch.Seconds > 0 ? Launch.Seconds : HUGE_VAL,
                     .Cluster = Launch.Cluster,
                     .IsCooperative = Launch.IsCooperative};
  EmulatedGpu &Gpu = processor().Gpu;
  auto Prepare = [&] {
    Gpu.endLaunch(/*KeepsHeap=*/true);
    addVariables(Gpu, Code, Launch.SharedBytes);
    for (size_t I = 0; I < Launch.Parameters.size(); ++I)
      addParameter(Gpu,
                   I < Stored.ParameterNames.size()
                       ? Stored.ParameterNames[I].c_str()
                       : "a parameter",
                   Launch.Parameters[I]);
  };
  if (Launch.Checks && Code.AreBlocksIndependent && countCores() > 1 &&
      !Launch.IsCooperative && !Launch.Cluster && countOf(Launch.Grid) > 1 &&
      countOf(Launch.Grid) >= MinSpeculatedThreads / countOf(Launch.Block) &&
      !processor().OnOneCore.contains(&Code)) {
    Prepare();
    if (auto Seen = runSpeculatively(Gpu, Entry, Code, Shape, How, AllChecks))
      return {outcomeOf(*Seen, Gpu), Seen->Detail};
    processor().OnOneCore.insert(&Code);
  }

  Findings Collected(Code.Locations, Shape, How);
  std::vector<std::unique_ptr<Observer>> Checks;
  if (Launch.Checks)
    Checks = addChecks(AllChecks, Collected, How);
  Prepare();
  Execution Seen = runGrid(Gpu, Entry, Code, Shape, How);

  LaunchResult Ended{outcomeOf(Seen, Gpu), std::move(Seen.Detail),
                     std::move(Seen.Printed)};
  for (Finding &Each : Collected.take())
    if (!isSuppressed(Each.Message))
      Ended.Findings.push_back(std::move(Each.Message));
  return Ended;
}

/// All that a launch depends on, other than memory.
std::string keyOf(const Kernel &Which, const KernelLaunch &Launch,
                  const EmulatedGpu &Gpu) {
  std::string Key;
  auto Add = [&](auto... Values) {
    (Key.append(reinterpret_cast<const char *>(&Values), sizeof Values), ...);
  };
  Add(reinterpret_cast<uintptr_t>(&Which), Launch.Grid, Launch.Block,
      Launch.SharedBytes, Launch.Cluster.has_value(),
      Launch.Cluster.value_or(Dim3()), Launch.IsCooperative, Gpu.HeapLimit,
      Gpu.HeapBytes);
  // A texture never changes, but it may be destroyed.
  Add(std::ranges::count(Gpu.Textures, 0u, &Texture::Start));
  for (const std::string &Bytes : Launch.Parameters)
    Key += Bytes;
  return Key;
}

} // namespace

void changeMemory(const std::function<void()> &Write) {
  processor().Repeated.change(Write);
}

void emptyHeap() {
  std::scoped_lock Held(processor().Lock);
  processor().Gpu.endLaunch(/*KeepsHeap=*/false);
  processor().Gpu.HeapBytes = 0;
}

LaunchResult runKernel(const Kernel &Which, const KernelLaunch &Launch) {
  const auto &Loaded = static_cast<const LoadedKernel &>(Which);
  std::scoped_lock Held(processor().Lock);
  LoadedImage *Image = Loaded.Image;
  size_t Index = Loaded.Index;
  if (Image->Kernels[Index].NeedsLinking && Image->Files->Images.size() > 1) {
    auto &All = processor().Linked;
    if (!All.contains(&Which))
      All.emplace(&Which, linkKernel(Loaded));
    Result<LoadedImage> &Linked = All.at(&Which);
    if (!Linked)
      return {LaunchResult::Unsupported,
              "cannot be linked: " + Linked.failure().Message};
    Image = &*Linked;
    Index = 0;
  }
  const ImageKernel &Stored = Image->Kernels[Index];
  if (!Stored.Problem.empty())
    return {LaunchResult::Unsupported, Stored.Problem};
  Result<KernelEntry *> Entry = loadEntry(*Image, Index, Launch.Checks);
  if (!Entry)
    return {LaunchResult::Unsupported,
            "cannot be loaded: " + Entry.failure().Message};

  EmulatedGpu &Gpu = processor().Gpu;
  Gpu.Links.Variables = Image->Addresses.data();
  Gpu.Textures = allTextures();
  Gpu.HeapLimit = Launch.HeapBytes;
  return processor().Repeated.launch(keyOf(Which, Launch, Gpu), [&] {
    bool HadHeap = Gpu.HeapBytes;
    LaunchResult Ended = emulate(*Entry, Stored, Launch);
    bool IsRepeatable =
        Ended.Outcome == LaunchResult::Completed && !HadHeap && !Gpu.HeapBytes;
    // Only a kernel with atomics or volatile accesses can wait for the host.
    return Repeats::Outcome{std::move(Ended), IsRepeatable,
                            !Stored.Plain.AreBlocksIndependent};
  });
}

} // namespace cuda2ir::cpu
