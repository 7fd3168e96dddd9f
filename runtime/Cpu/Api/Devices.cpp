// Choosing, configuring, waiting for and resetting the one device.

#include "Cpu/Api/Arrays.h"
#include "Cpu/Api/Graphs.h"
#include "Cpu/Api/Kernels.h"
#include "Cpu/Api/Memory.h"

using namespace cuda2ir;
using namespace cuda2ir::cpu;

namespace {
/// Only the heap's size changes what a kernel does.
struct Configuration {
  unsigned Flags = 0;
  cudaFuncCache Cache = cudaFuncCachePreferNone;
  std::map<cudaLimit, size_t> Limits = {
      {cudaLimitStackSize, 1024},
      {cudaLimitPrintfFifoSize, 8 << 20},
      {cudaLimitMallocHeapSize, 8 << 20},
      {cudaLimitDevRuntimePendingLaunchCount, 2048},
      {cudaLimitMaxL2FetchGranularity, 64},
      {cudaLimitPersistingL2CacheSize, 0}};
};
} // namespace

static Configuration &configured() { return lasting<Configuration>(); }

uint64_t cpu::heapLimit() {
  return configured().Limits[cudaLimitMallocHeapSize];
}

static cudaError_t checkLimit(cudaLimit Which) {
  return require(configured().Limits.contains(Which),
                 cudaErrorUnsupportedLimit);
}

cudaError_t cudaGetDeviceCount(int *Count) {
  return serveAlways(__func__, [&] { return give(Count, 1); });
}

cudaError_t cudaGetDevice(int *Device) {
  return serveAlways(__func__, [&] { return give(Device, 0); });
}

cudaError_t cudaSetDevice(int Device) {
  return serveAlways(__func__, [&] { return checkDevice(Device); });
}

cudaError_t cudaInitDevice(int Device, unsigned, unsigned) {
  return serve(__func__, [&] { return checkDevice(Device); });
}

cudaError_t cudaChooseDevice(int *Device, const cudaDeviceProp *) {
  return serve(__func__, [&] { return give(Device, 0); });
}

cudaError_t cudaDriverGetVersion(int *Version) {
  return serveAlways(__func__, [&] { return give(Version, CUDART_VERSION); });
}

cudaError_t cudaRuntimeGetVersion(int *Version) {
  return serveAlways(__func__, [&] { return give(Version, CUDART_VERSION); });
}

cudaError_t cudaSetDeviceFlags(unsigned Flags) {
  return serve(__func__, [&] {
    CUDA2IR_CHECK(require(!(Flags & ~cudaDeviceMask)));
    return give(&configured().Flags, Flags);
  });
}

cudaError_t cudaGetDeviceFlags(unsigned *Flags) {
  return serve(__func__, [&] {
    return give(Flags, configured().Flags | cudaDeviceMapHost);
  });
}

cudaError_t cudaDeviceSetLimit(cudaLimit Which, size_t Value) {
  return serve(__func__, [&] {
    CUDA2IR_CHECK(checkLimit(Which));
    return give(&configured().Limits[Which], Value);
  });
}

cudaError_t cudaDeviceGetLimit(size_t *Value, cudaLimit Which) {
  return serve(__func__, [&] {
    CUDA2IR_CHECK(checkLimit(Which));
    return give(Value, configured().Limits[Which]);
  });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache Cache) {
  return serve(__func__, [&] { return give(&configured().Cache, Cache); });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache *Cache) {
  return serve(__func__, [&] { return give(Cache, configured().Cache); });
}

cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig Banks) {
  return serve(__func__, [&] {
    return require(Banks <= cudaSharedMemBankSizeEightByte);
  });
}

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig *Banks) {
  return serve(__func__,
               [&] { return give(Banks, cudaSharedMemBankSizeFourByte); });
}

cudaError_t cudaDeviceCanAccessPeer(int *Can, int Device, int Peer) {
  return serve(__func__, [&] {
    CUDA2IR_CHECK(checkDevice(Device | Peer));
    return give(Can, 0);
  });
}

cudaError_t cudaDeviceEnablePeerAccess(int, unsigned) {
  return serve(__func__, [&] { return cudaErrorInvalidDevice; });
}

cudaError_t cudaDeviceSynchronize() {
  return serve(__func__, [&] {
    for (auto &[Handle, Stream] : Handles<CUstream_st>::all())
      if (Stream->Capturing)
        return Stream->Capturing->invalidate(cudaErrorStreamCaptureUnsupported);
    return waitForDevice();
  });
}

cudaError_t cudaDeviceReset() {
  return serveAlways(__func__, [&] {
    freeAllMemory();
    Handles<cudaArray>::all().clear();
    resetVariables();
    resetKernelStates();
    configured() = {};
    clearDeviceFailure();
    return cudaSuccess;
  });
}

// There is no cache to reset and no profiler to tell.
cudaError_t cudaCtxResetPersistingL2Cache() {
  return serve(__func__, [] { return cudaSuccess; });
}
extern "C" cudaError_t cudaProfilerStart() { return cudaSuccess; }
extern "C" cudaError_t cudaProfilerStop() { return cudaSuccess; }

#if CUDART_VERSION < 13000
cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
cudaError_t cudaThreadExit() { return cudaDeviceReset(); }
#endif
