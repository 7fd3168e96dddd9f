// Kernels as the API sees them: their attributes, their occupancy and their
// launches, and the device whose limits these follow.

#pragma once

#include "Cpu/Api/Streams.h"
#include "Cpu/Device.h"
#include "Target/Limits.h"

/// The first releases of CUDA 12 lack it.
using cudaKernel_t = struct CUkern_st *;

namespace cuda2ir::cpu {

/// What we say that each kernel uses. No ptxas has run to tell us, and this
/// number limits no launch.
constexpr int AssumedRegisters = 32;

/// What cudaFuncSetAttribute changes.
struct KernelState {
  const Kernel *Code = nullptr;
  uint64_t MaxDynamicShared = 0;
  int Carveout = -1;
  std::array<uint32_t, 3> Cluster = {}; ///< Zeros if none is required.
  bool AllowsLargeClusters = false;

  uint64_t maxThreads() const;
  uint64_t maxClusterSize() const { return AllowsLargeClusters ? 16 : 8; }
  uint64_t blocksPerMultiprocessor(uint64_t Threads, uint64_t Shared) const;
};

/// Function is the host's function, or a handle from cudaGetKernel.
cudaError_t findState(KernelState *&State, const void *Function);
void resetKernelStates();

/// Leaves Made alone unless a GPU would accept the launch.
cudaError_t makeLaunch(Operation &Made, const void *Function,
                       const cudaLaunchConfig_t &Config, void **Arguments);

unsigned deviceArchitecture();
inline const Limits &deviceLimits() { return limitsOf(deviceArchitecture()); }
uint64_t heapLimit();

} // namespace cuda2ir::cpu
