// The device's properties. Its limits are those of the architecture that the
// program was compiled for. Clocks and cache sizes are only plausible. Whatever
// is not listed is 0, which means that the device lacks the feature.

#include "Cpu/Api/Arrays.h"
#include "Cpu/Api/Findings.h"
#include "Cpu/Api/Kernels.h"
#include "Emulator/Execution/Memory.h"
#include "Target/Occupancy.h"

using namespace cuda2ir;
using namespace cuda2ir::cpu;

unsigned cpu::deviceArchitecture() {
  unsigned Highest = programArchitecture();
  return Highest ? Highest : 75;
}

namespace {

struct Description {
  cudaDeviceProp Properties = {};
  std::map<cudaDeviceAttr, int> Attributes = {
      {cudaDevAttrClockRate, 1000000},
      {cudaDevAttrMemoryClockRate, 1000000},
      {cudaDevAttrGpuOverlap, 1},
      {cudaDevAttrSingleToDoublePrecisionPerfRatio, 2},
      {cudaDevAttrMaxTexture1DLinearWidth, MaxLinearTexture}};

  Description();
};

Description::Description() {
  unsigned Architecture = deviceArchitecture();
  const Limits &Most = deviceLimits();
  auto Smallest = occupancyOf(1, 1, 0, 0, Architecture);
  std::strcpy(Properties.name, "cuda2ir CPU device");
  Properties.totalGlobalMem = emulator::hostMemoryBytes();
#define SET(Attribute, Field, Value)                                           \
  Properties.Field = Attributes[cudaDevAttr##Attribute] = int(Value)
  SET(MaxThreadsPerBlock, maxThreadsPerBlock, Limits::ThreadsPerBlock);
  SET(MaxBlockDimX, maxThreadsDim[0], Limits::BlockSides[0]);
  SET(MaxBlockDimY, maxThreadsDim[1], Limits::BlockSides[1]);
  SET(MaxBlockDimZ, maxThreadsDim[2], Limits::BlockSides[2]);
  SET(MaxGridDimX, maxGridSize[0], Limits::GridSides[0]);
  SET(MaxGridDimY, maxGridSize[1], Limits::GridSides[1]);
  SET(MaxGridDimZ, maxGridSize[2], Limits::GridSides[2]);
  SET(WarpSize, warpSize, Limits::WarpSize);
  SET(ComputeCapabilityMajor, major, Architecture / 10);
  SET(ComputeCapabilityMinor, minor, Architecture % 10);
  SET(MultiProcessorCount, multiProcessorCount, settings().Multiprocessors);
  SET(MaxSharedMemoryPerBlock, sharedMemPerBlock, Limits::SharedPerBlock);
  SET(MaxSharedMemoryPerBlockOptin, sharedMemPerBlockOptin,
      Most.OptInSharedPerBlock);
  SET(MaxSharedMemoryPerMultiprocessor, sharedMemPerMultiprocessor,
      Most.SharedPerMultiprocessor);
  SET(ReservedSharedMemoryPerBlock, reservedSharedMemPerBlock,
      Most.ReservedSharedPerBlock);
  SET(MaxRegistersPerBlock, regsPerBlock, Most.RegistersPerBlock);
  SET(MaxRegistersPerMultiprocessor, regsPerMultiprocessor,
      Limits::RegistersPerMultiprocessor);
  SET(MaxThreadsPerMultiProcessor, maxThreadsPerMultiProcessor,
      Most.ThreadsPerMultiprocessor);
  SET(MaxBlocksPerMultiprocessor, maxBlocksPerMultiProcessor,
      Smallest ? Smallest->Blocks : 16);
  SET(TotalConstantMemory, totalConstMem, 65536);
  SET(MaxPitch, memPitch, INT32_MAX);
  SET(TextureAlignment, textureAlignment, TextureAlignment);
  SET(TexturePitchAlignment, texturePitchAlignment, TexturePitchAlignment);
  SET(MaxTexture1DWidth, maxTexture1D, MaxTextureSide);
  SET(MaxTexture2DWidth, maxTexture2D[0], MaxTextureSide);
  SET(MaxTexture2DHeight, maxTexture2D[1], 65536);
  SET(MaxTexture3DWidth, maxTexture3D[0], 16384);
  SET(MaxTexture3DHeight, maxTexture3D[1], 16384);
  SET(MaxTexture3DDepth, maxTexture3D[2], 16384);
  SET(MaxTexture1DLayeredWidth, maxTexture1DLayered[0], 32768);
  SET(MaxTexture1DLayeredLayers, maxTexture1DLayered[1], 2048);
  SET(MaxTexture2DLayeredWidth, maxTexture2DLayered[0], 32768);
  SET(MaxTexture2DLayeredHeight, maxTexture2DLayered[1], 32768);
  SET(MaxTexture2DLayeredLayers, maxTexture2DLayered[2], 2048);
  SET(MaxTexture2DLinearWidth, maxTexture2DLinear[0], MaxTextureSide);
  SET(MaxTexture2DLinearHeight, maxTexture2DLinear[1], 65000);
  SET(MaxTexture2DLinearPitch, maxTexture2DLinear[2], 2097120);
  SET(MaxTextureCubemapWidth, maxTextureCubemap, 32768);
  SET(MaxTextureCubemapLayeredWidth, maxTextureCubemapLayered[0], 32768);
  SET(MaxTextureCubemapLayeredLayers, maxTextureCubemapLayered[1], 2046);
  SET(SurfaceAlignment, surfaceAlignment, TextureAlignment);
  SET(MaxSurface1DWidth, maxSurface1D, 32768);
  SET(MaxSurface2DWidth, maxSurface2D[0], MaxTextureSide);
  SET(MaxSurface2DHeight, maxSurface2D[1], 65536);
  SET(MaxSurface3DWidth, maxSurface3D[0], 16384);
  SET(MaxSurface3DHeight, maxSurface3D[1], 16384);
  SET(MaxSurface3DDepth, maxSurface3D[2], 16384);
  SET(MaxTexture2DGatherWidth, maxTexture2DGather[0], 32768);
  SET(MaxTexture2DGatherHeight, maxTexture2DGather[1], 32768);
  SET(GlobalMemoryBusWidth, memoryBusWidth, 256);
  SET(L2CacheSize, l2CacheSize, 4 << 20);
  SET(MaxPersistingL2CacheSize, persistingL2CacheMaxSize,
      Architecture >= 80 ? 2 << 20 : 0);
  SET(MaxAccessPolicyWindowSize, accessPolicyMaxWindowSize,
      Architecture >= 80 ? 128 << 20 : 0);
  SET(AsyncEngineCount, asyncEngineCount, 1);
  SET(CanMapHostMemory, canMapHostMemory, 1);
  SET(UnifiedAddressing, unifiedAddressing, 1);
  SET(ManagedMemory, managedMemory, 1);
  SET(ConcurrentManagedAccess, concurrentManagedAccess, 1);
  SET(HostRegisterSupported, hostRegisterSupported, 1);
  SET(CanUseHostPointerForRegisteredMem, canUseHostPointerForRegisteredMem, 1);
  SET(MemoryPoolsSupported, memoryPoolsSupported, 1);
  SET(StreamPrioritiesSupported, streamPrioritiesSupported, 1);
  SET(GlobalL1CacheSupported, globalL1CacheSupported, 1);
  SET(LocalL1CacheSupported, localL1CacheSupported, 1);
  SET(CooperativeLaunch, cooperativeLaunch, 1);
  SET(ClusterLaunch, clusterLaunch, Architecture >= 90);
#if CUDART_VERSION < 13000
  SET(ClockRate, clockRate, 1000000);
  SET(MemoryClockRate, memoryClockRate, 1000000);
  SET(GpuOverlap, deviceOverlap, 1);
  SET(MaxTexture1DLinearWidth, maxTexture1DLinear, MaxLinearTexture);
#endif
#undef SET
}

} // namespace

/// Made again if a library for a newer architecture has been loaded since.
static Description &described() {
  Description &Known = lasting<Description>();
  if (Known.Properties.major * 10 + Known.Properties.minor !=
      int(deviceArchitecture()))
    Known = {};
  return Known;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *Properties, int Device) {
  return serveAlways(__func__, [&] {
    CUDA2IR_CHECK(checkDevice(Device));
    return give(Properties, described().Properties);
  });
}

cudaError_t cudaDeviceGetAttribute(int *Value, cudaDeviceAttr Which,
                                   int Device) {
  return serveAlways(__func__, [&] {
    CUDA2IR_CHECK(checkDevice(Device));
    CUDA2IR_CHECK(require(Which > 0 && Which < cudaDevAttrMax));
    return give(Value, described().Attributes[Which]);
  });
}
