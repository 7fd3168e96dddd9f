// The attributes and the occupancy of kernels.

#include "Cpu/Api/Kernels.h"

#include "Cpu/Api/Findings.h"
#include "Target/Occupancy.h"

using namespace cuda2ir;
using namespace cuda2ir::cpu;

/// By the address of the Kernel, which is also its cudaKernel_t.
using KernelStates = std::map<const void *, KernelState>;

static KernelState initialState(const Kernel &Code) {
  KernelState State = {
      &Code, Limits::SharedPerBlock -
                 std::min(Code.StaticSharedBytes, Limits::SharedPerBlock)};
  if (Code.Cluster)
    State.Cluster = {Code.Cluster->X, Code.Cluster->Y, Code.Cluster->Z};
  return State;
}

cudaError_t cpu::findState(KernelState *&State, const void *Function) {
  auto &All = lasting<KernelStates>();
  if (const Kernel *Code = findKernel(Function))
    Function = All.try_emplace(Code, initialState(*Code)).first->first;
  CUDA2IR_CHECK(
      require(All.contains(Function), cudaErrorInvalidDeviceFunction));
  return give(&State, &All[Function]);
}

void cpu::resetKernelStates() {
  for (auto &[Handle, State] : lasting<KernelStates>())
    State = initialState(*State.Code);
}

uint64_t KernelState::maxThreads() const {
  return std::min(Code->MaxThreads.value_or(UINT64_MAX),
                  Limits::ThreadsPerBlock);
}

uint64_t KernelState::blocksPerMultiprocessor(uint64_t Threads,
                                              uint64_t Shared) const {
  if (Threads > maxThreads() || Shared > MaxDynamicShared)
    return 0;
  auto Held = occupancyOf(Threads, AssumedRegisters, Code->StaticSharedBytes,
                          Shared, deviceArchitecture());
  if (!Held)
    stopUnsupported("on sm_" + std::to_string(deviceArchitecture()));
  return Held->Blocks;
}

static cudaError_t
serveFor(const char *Name, const void *Function,
         const std::function<cudaError_t(KernelState &)> &Body) {
  return serve(Name, [&] {
    KernelState *State = nullptr;
    CUDA2IR_CHECK(findState(State, Function));
    return Body(*State);
  });
}

/// nvcc's launch stubs call this once, and keep the handle.
extern "C" cudaError_t __cudaGetKernel(cudaKernel_t *Handle,
                                       const void *Function) {
  return serveAlways(__func__, [&] {
    KernelState *State = nullptr;
    CUDA2IR_CHECK(findState(State, Function));
    return give(Handle, cudaKernel_t(const_cast<Kernel *>(State->Code)));
  });
}

extern "C" cudaError_t cudaGetKernel(cudaKernel_t *Handle,
                                     const void *Function) {
  return __cudaGetKernel(Handle, Function);
}

extern "C" cudaError_t cudaFuncGetName(const char **Name,
                                       const void *Function) {
  return serveFor(__func__, Function, [&](KernelState &State) {
    return give(Name, State.Code->Symbol.c_str());
  });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *Attributes,
                                  const void *Function) {
  return serveFor(__func__, Function, [&](KernelState &State) {
    cudaFuncAttributes Known = {};
    Known.sharedSizeBytes = State.Code->StaticSharedBytes;
    Known.localSizeBytes = State.Code->LocalBytes;
    Known.maxThreadsPerBlock = int(State.maxThreads());
    Known.numRegs = AssumedRegisters;
    Known.ptxVersion = Known.binaryVersion = int(State.Code->Architecture);
    Known.maxDynamicSharedSizeBytes = int(State.MaxDynamicShared);
    Known.preferredShmemCarveout = State.Carveout;
    Known.clusterDimMustBeSet = State.Code->NeedsCluster;
    Known.requiredClusterWidth = int(State.Cluster[0]);
    Known.requiredClusterHeight = int(State.Cluster[1]);
    Known.requiredClusterDepth = int(State.Cluster[2]);
    Known.nonPortableClusterSizeAllowed = State.AllowsLargeClusters;
    return give(Attributes, Known);
  });
}

cudaError_t cudaFuncSetAttribute(const void *Function, cudaFuncAttribute Which,
                                 int Value) {
  return serveFor(__func__, Function, [&](KernelState &State) {
    switch (Which) {
    case cudaFuncAttributeMaxDynamicSharedMemorySize:
      CUDA2IR_CHECK(
          require(Value >= 0 && Value + State.Code->StaticSharedBytes <=
                                    deviceLimits().OptInSharedPerBlock));
      return give(&State.MaxDynamicShared, Value);
    case cudaFuncAttributePreferredSharedMemoryCarveout:
      CUDA2IR_CHECK(require(Value >= -1 && Value <= 100));
      return give(&State.Carveout, Value);
    case cudaFuncAttributeRequiredClusterWidth:
    case cudaFuncAttributeRequiredClusterHeight:
    case cudaFuncAttributeRequiredClusterDepth:
      CUDA2IR_CHECK(require(!State.Code->Cluster, cudaErrorNotPermitted));
      return give(&State.Cluster[Which - cudaFuncAttributeRequiredClusterWidth],
                  Value);
    case cudaFuncAttributeNonPortableClusterSizeAllowed:
      return give(&State.AllowsLargeClusters, Value != 0);
    case cudaFuncAttributeClusterSchedulingPolicyPreference:
      return cudaSuccess;
    default:
      return cudaErrorInvalidValue;
    }
  });
}

cudaError_t cudaFuncSetCacheConfig(const void *Function, cudaFuncCache Cache) {
  return serveFor(__func__, Function, [&](KernelState &) {
    return require(Cache <= cudaFuncCachePreferEqual);
  });
}

cudaError_t cudaFuncSetSharedMemConfig(const void *Function,
                                       cudaSharedMemConfig Banks) {
  return serveFor(__func__, Function, [&](KernelState &) {
    return require(Banks <= cudaSharedMemBankSizeEightByte);
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int *Blocks, const void *Function, int Threads, size_t Shared, unsigned) {
  return serveFor(__func__, Function, [&](KernelState &State) {
    CUDA2IR_CHECK(require(Threads > 0));
    return give(Blocks, State.blocksPerMultiprocessor(Threads, Shared));
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *Blocks,
                                                          const void *Function,
                                                          int Threads,
                                                          size_t Shared) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
      Blocks, Function, Threads, Shared, 0);
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *Shared,
                                                      const void *Function,
                                                      int Blocks, int Threads) {
  return serveFor(__func__, Function, [&](KernelState &State) {
    CUDA2IR_CHECK(require(Blocks > 0 && Threads > 0));
    uint64_t Most = 0;
    for (uint64_t Step = 1 << 20; Step; Step /= 2)
      if (State.blocksPerMultiprocessor(Threads, Most + Step) >=
          uint64_t(Blocks))
        Most += Step;
    return give(Shared, Most);
  });
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int *Size,
                                                 const void *Function,
                                                 const cudaLaunchConfig_t *) {
  return serveFor(__func__, Function, [&](KernelState &State) {
    return give(Size, State.maxClusterSize());
  });
}
