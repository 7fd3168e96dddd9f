#include "Target/Occupancy.h"

#include <algorithm>
#include <cuda_occupancy.h>

namespace cuda2ir {

static cudaOccDeviceProp deviceOf(unsigned Architecture) {
  const Limits &Most = limitsOf(Architecture);
  cudaOccDeviceProp Device;
  Device.computeMajor = int(Architecture / 10);
  Device.computeMinor = int(Architecture % 10);
  Device.maxThreadsPerBlock = Limits::ThreadsPerBlock;
  Device.maxThreadsPerMultiprocessor = int(Most.ThreadsPerMultiprocessor);
  Device.regsPerBlock = int(Most.RegistersPerBlock);
  Device.regsPerMultiprocessor = Limits::RegistersPerMultiprocessor;
  Device.warpSize = Limits::WarpSize;
  Device.sharedMemPerBlock = Limits::SharedPerBlock;
  Device.sharedMemPerMultiprocessor = Most.SharedPerMultiprocessor;
  Device.sharedMemPerBlockOptin = Most.OptInSharedPerBlock;
  Device.reservedSharedMemPerBlock = Most.ReservedSharedPerBlock;
  Device.numSms = 1;
  return Device;
}

std::optional<Occupancy> occupancyOf(uint64_t Threads, uint64_t Registers,
                                     uint64_t StaticShared,
                                     uint64_t DynamicShared,
                                     unsigned Architecture) {
  cudaOccDeviceProp Device = deviceOf(Architecture);
  // The calculation uses ints. Any size over the limit gives 0 blocks, so
  // clamp.
  DynamicShared =
      std::min<uint64_t>(DynamicShared, Device.sharedMemPerBlockOptin + 1);
  cudaOccFuncAttributes Function;
  Function.maxThreadsPerBlock = Device.maxThreadsPerBlock;
  Function.numRegs = int(Registers);
  Function.sharedSizeBytes = StaticShared;
  Function.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  Function.maxDynamicSharedSizeBytes = DynamicShared;
  cudaOccDeviceState State;
  cudaOccResult Found;
  if (cudaOccMaxActiveBlocksPerMultiprocessor(
          &Found, &Device, &Function, &State, int(Threads), DynamicShared) !=
      CUDA_OCC_SUCCESS)
    return std::nullopt;

  Occupancy Held = {Threads, uint64_t(Found.activeBlocksPerMultiprocessor)};
  Held.Warps =
      Held.Blocks * ((Threads + Limits::WarpSize - 1) / Limits::WarpSize);
  Held.Share = double(Held.Warps * Limits::WarpSize) /
               Device.maxThreadsPerMultiprocessor;
  for (auto [Factor, Name] : {std::pair(OCC_LIMIT_WARPS, "warps"),
                              {OCC_LIMIT_REGISTERS, "registers"},
                              {OCC_LIMIT_SHARED_MEMORY, "shared memory"},
                              {OCC_LIMIT_BLOCKS, "blocks"}})
    if (Found.limitingFactors & Factor)
      Held.LimitedBy.push_back(Name);
  return Held;
}

} // namespace cuda2ir
