// Launches: refusing those that a GPU refuses, and reporting on the others.

#include "Cpu/Api/Findings.h"
#include "Cpu/Api/Kernels.h"

#include <cstdio>
#include <span>

using namespace cuda2ir;
using namespace cuda2ir::cpu;

static Dim3 sidesOf(dim3 Given) { return {Given.x, Given.y, Given.z}; }
static uint64_t volumeOf(Dim3 D) { return uint64_t(D.X) * D.Y * D.Z; }

static bool fits(Dim3 D, const std::array<uint64_t, 3> &Most) {
  return D.X <= Most[0] && D.Y <= Most[1] && D.Z <= Most[2];
}

static std::string spell(Dim3 D) {
  if (D.Y == 1 && D.Z == 1)
    return std::to_string(D.X);
  return "(" + std::to_string(D.X) + ", " + std::to_string(D.Y) + ", " +
         std::to_string(D.Z) + ")";
}

/// `scale<<<4, (16, 16, 1)>>>`
static std::string spell(const Kernel &Code, const KernelLaunch &Launch) {
  return Code.Name + "<<<" + spell(Launch.Grid) + ", " + spell(Launch.Block) +
         (Launch.SharedBytes ? ", " + std::to_string(Launch.SharedBytes) : "") +
         ">>>";
}

/// The other attributes only let work start sooner or run faster.
static void applyAttributes(KernelLaunch &Launch,
                            const cudaLaunchConfig_t &Config) {
  for (const cudaLaunchAttribute &Each :
       std::span(Config.attrs, Config.numAttrs))
    if (Each.id == cudaLaunchAttributeCooperative) {
      Launch.IsCooperative = Each.val.cooperative;
    } else if (Each.id == cudaLaunchAttributeClusterDimension) {
      const auto &Sides = Each.val.clusterDim;
      Launch.Cluster = Dim3{Sides.x, Sides.y, Sides.z};
    }
}

static cudaError_t checkLaunch(const KernelState &State, KernelLaunch &Launch) {
  const Kernel &Code = *State.Code;
  // Only a warning, since the program is told and may expect it.
  auto Refuse = [&](Rule Which, cudaError_t Error, const std::string &Why) {
    Diagnostic Finding =
        makeFinding(Which, Code.Position,
                    spell(Code, Launch) + " fails with " +
                        cudaGetErrorName(Error) + ", since " + Why);
    Finding.Level = Severity::Warning;
    if (settings().Checks)
      report(Code.Name, std::move(Finding));
    return Error;
  };
  Dim3 Grid = Launch.Grid;
  uint64_t Threads = volumeOf(Launch.Block);
  if (!fits(Launch.Block, Limits::BlockSides) ||
      Threads > Limits::ThreadsPerBlock)
    return Refuse(Rule::BlockTooLarge, cudaErrorInvalidConfiguration,
                  "the block is too large");
  if (!fits(Grid, Limits::GridSides))
    return Refuse(Rule::GridTooLarge, cudaErrorInvalidConfiguration,
                  "the grid is too large");
  if (!Threads || !volumeOf(Grid))
    return Refuse(Rule::EmptyLaunch, cudaErrorInvalidConfiguration,
                  "it has no threads");
  if (Threads > State.maxThreads() ||
      Code.RequiredBlock.value_or(Launch.Block) != Launch.Block)
    return Refuse(Rule::ExceedsLaunchBounds, cudaErrorInvalidValue,
                  "the kernel was not compiled for this block");
  if (Launch.SharedBytes > State.MaxDynamicShared)
    return Refuse(Rule::SharedMemoryTooLarge, cudaErrorInvalidValue,
                  "the kernel may have " +
                      std::to_string(State.MaxDynamicShared) +
                      " bytes of dynamic shared memory");

  if (auto [X, Y, Z] = State.Cluster; X || Y || Z) {
    if (Launch.Cluster.value_or(Dim3{X, Y, Z}) != Dim3{X, Y, Z})
      return Refuse(Rule::ClusterMismatch, cudaErrorInvalidClusterSize,
                    "the kernel requires another cluster");
    Launch.Cluster = Dim3{X, Y, Z};
  }
  if (Dim3 Cluster = Launch.Cluster.value_or(Dim3{1, 1, 1});
      volumeOf(Cluster) - 1 >=
          (deviceArchitecture() < 90 ? 1 : State.maxClusterSize()) ||
      Grid.X % Cluster.X || Grid.Y % Cluster.Y || Grid.Z % Cluster.Z ||
      (Code.NeedsCluster && !Launch.Cluster))
    return Refuse(
        Rule::ClusterMismatch, cudaErrorInvalidClusterSize,
        "its cluster is missing, is too large or does not divide the grid");

  if (Launch.IsCooperative) {
    uint64_t Most = settings().Multiprocessors *
                    State.blocksPerMultiprocessor(Threads, Launch.SharedBytes);
    if (volumeOf(Grid) > Most)
      return Refuse(Rule::GridTooLarge, cudaErrorCooperativeLaunchTooLarge,
                    "the device holds " + std::to_string(Most) +
                        " such blocks at once; --multiprocessors in "
                        "CUDA2IR_CPU raises that");
  }
  return cudaSuccess;
}

static cudaError_t errorOf(LaunchResult::OutcomeType Outcome) {
  switch (Outcome) {
  case LaunchResult::Completed:
    return cudaSuccess;
  case LaunchResult::IllegalAddress:
    return cudaErrorIllegalAddress;
  case LaunchResult::MisalignedAddress:
    return cudaErrorMisalignedAddress;
  case LaunchResult::FailedAssertion:
    return cudaErrorAssert;
  default:
    return cudaErrorLaunchFailure;
  }
}

static void execute(const Kernel &Code, const KernelLaunch &Launch) {
  static uint64_t Count = 0;
  ++Count;
  noteKernel(Code.Name);
  // This library has a C++ runtime of its own, so the program's is not
  // affected.
  std::set_new_handler([] {
    stop(std::string("a launch needs more memory than the host has; use "
                     "smaller buffers") +
         (settings().Checks ? ", or CUDA2IR_CPU=--no-checks" : ""));
  });
  LaunchResult Ran = runKernel(Code, Launch);
  std::fwrite(Ran.Printed.data(), 1, Ran.Printed.size(), stdout);
  if (Ran.Findings.empty() && Ran.Outcome == LaunchResult::Completed)
    return;
  std::string Which =
      "launch " + std::to_string(Count) + ", " + spell(Code, Launch);
  bool IsExplained = hasErrors(Ran.Findings);
  for (Diagnostic &Finding : Ran.Findings) {
    Finding.Notes.push_back({Severity::Note, Code.Position, "in " + Which});
    report(Code.Name, std::move(Finding));
  }
  if (Ran.Outcome == LaunchResult::Unsupported ||
      Ran.Outcome == LaunchResult::TimedOut)
    stop(Which + ", " + Ran.Detail);
  if (Ran.Outcome != LaunchResult::Completed && !IsExplained)
    std::fprintf(stderr, "cuda2ir: %s, %s\n", Which.c_str(),
                 Ran.Detail.c_str());
  failDevice(errorOf(Ran.Outcome));
}

cudaError_t cpu::makeLaunch(Operation &Made, const void *Function,
                            const cudaLaunchConfig_t &Config,
                            void **Arguments) {
  KernelState *State = nullptr;
  CUDA2IR_CHECK(findState(State, Function));
  KernelLaunch Launch = {
      sidesOf(Config.gridDim), sidesOf(Config.blockDim),
      uint32_t(std::min<size_t>(Config.dynamicSmemBytes, UINT32_MAX))};
  applyAttributes(Launch, Config);
  CUDA2IR_CHECK(checkLaunch(*State, Launch));
  const Kernel *Code = State->Code;
  CUDA2IR_CHECK(require(Arguments || Code->ParameterSizes.empty()));
  for (uint64_t Size : Code->ParameterSizes)
    Launch.Parameters.emplace_back(static_cast<char *>(*Arguments++), Size);
  Launch.Checks = settings().Checks;
  Launch.Seconds = settings().Seconds;
  Launch.HeapBytes = heapLimit();
  Made = {cudaGraphNodeTypeKernel,
          [Code, Launch = std::move(Launch)] { execute(*Code, Launch); }};
  return cudaSuccess;
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *Config,
                                const void *Function, void **Arguments) {
  return serve(__func__, [&] {
    CUDA2IR_CHECK(require(Config));
    Operation Work;
    CUDA2IR_CHECK(makeLaunch(Work, Function, *Config, Arguments));
    return enqueue(Config->stream, std::move(Work));
  });
}

cudaError_t cudaLaunchKernel(const void *Function, dim3 Grid, dim3 Block,
                             void **Arguments, size_t Shared,
                             cudaStream_t Stream) {
  cudaLaunchConfig_t Config = {Grid, Block, Shared, Stream};
  return cudaLaunchKernelExC(&Config, Function, Arguments);
}

cudaError_t cudaLaunchCooperativeKernel(const void *Function, dim3 Grid,
                                        dim3 Block, void **Arguments,
                                        size_t Shared, cudaStream_t Stream) {
  cudaLaunchAttribute Cooperative = {cudaLaunchAttributeCooperative};
  Cooperative.val.cooperative = 1;
  cudaLaunchConfig_t Config = {Grid, Block, Shared, Stream, &Cooperative, 1};
  return cudaLaunchKernelExC(&Config, Function, Arguments);
}

// What nvcc turns `kernel<<<...>>>(...)` into. An argument may itself launch a
// kernel, so the configurations form a stack.

namespace {
struct Pushed {
  cudaLaunchConfig_t Config;
  Pushed *Below;
};
} // namespace
static thread_local Pushed *Top = nullptr;

extern "C" unsigned __cudaPushCallConfiguration(dim3 Grid, dim3 Block,
                                                size_t Shared,
                                                cudaStream_t Stream) {
  Top = new Pushed{{Grid, Block, Shared, Stream}, Top};
  return 0;
}

extern "C" cudaError_t __cudaPopCallConfiguration(dim3 *Grid, dim3 *Block,
                                                  size_t *Shared,
                                                  cudaStream_t *Stream) {
  if (!Top)
    return serve(__func__, [] { return cudaErrorMissingConfiguration; });
  std::unique_ptr<Pushed> Popped(std::exchange(Top, Top->Below));
  *Grid = Popped->Config.gridDim;
  *Block = Popped->Config.blockDim;
  *Shared = Popped->Config.dynamicSmemBytes;
  *Stream = Popped->Config.stream;
  return cudaSuccess;
}

extern "C" cudaError_t __cudaLaunchKernel(cudaKernel_t Handle, dim3 Grid,
                                          dim3 Block, void **Arguments,
                                          size_t Shared, cudaStream_t Stream) {
  return cudaLaunchKernel(Handle, Grid, Block, Arguments, Shared, Stream);
}
