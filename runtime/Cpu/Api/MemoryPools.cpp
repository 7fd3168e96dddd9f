// Stream-ordered memory. A pool keeps nothing back, so a use after
// cudaFreeAsync is found like any other.

#include "Cpu/Api/Findings.h"
#include "Cpu/Api/Graphs.h"
#include "Cpu/Api/Memory.h"

using namespace cuda2ir::cpu;

struct CUmemPoolHandle_st {
  std::map<void *, uint64_t> Sizes;
  std::map<cudaMemPoolAttr, uint64_t> Attributes = {
      {cudaMemPoolReuseFollowEventDependencies, 1},
      {cudaMemPoolReuseAllowOpportunistic, 1},
      {cudaMemPoolReuseAllowInternalDependencies, 1}};

  /// Brings the attributes that count bytes up to date.
  void measure() {
    std::erase_if(Sizes, [](auto &Each) { return !allocationAt(Each.first); });
    uint64_t Used = 0;
    for (auto [Pointer, Size] : Sizes)
      Used += Size;
    Attributes[cudaMemPoolAttrUsedMemCurrent] = Used;
    Attributes[cudaMemPoolAttrReservedMemCurrent] = Used;
    for (auto High :
         {cudaMemPoolAttrUsedMemHigh, cudaMemPoolAttrReservedMemHigh})
      Attributes[High] = std::max(Attributes[High], Used);
  }
};
using Pools = Handles<CUmemPoolHandle_st>;

static cudaMemPool_t ChosenPool = nullptr;

static cudaMemPool_t defaultPool() {
  static cudaMemPool_t Pool = Pools::add();
  return Pool;
}

static cudaMemPool_t currentPool() {
  return Pools::has(ChosenPool) ? ChosenPool : defaultPool();
}

/// The attributes before this one are ints.
static size_t sizeOf(cudaMemPoolAttr Which) {
  return Which < cudaMemPoolAttrReleaseThreshold ? 4 : 8;
}

static cudaError_t checkAttribute(cudaMemPool_t Pool, cudaMemPoolAttr Which,
                                  void *Value) {
  return require(Pools::has(Pool) && Value && Which > 0 &&
                 Which <= cudaMemPoolAttrUsedMemHigh);
}

static cudaError_t allocateFrom(cudaMemPool_t Pool, void **Pointer, size_t Size,
                                cudaStream_t Stream) {
  CUDA2IR_CHECK(require(Pools::has(Pool)));
  CUDA2IR_CHECK(enqueue(Stream, {cudaGraphNodeTypeMemAlloc}));
  CUDA2IR_CHECK(allocateFor(Pointer, Allocation::Device, Size));
  if (Capture *Into = Stream->Capturing.get()) {
    if (Size)
      Into->Unfreed.insert(*Pointer);
    return cudaSuccess;
  }
  Pool->Sizes[*Pointer] = Size;
  Pool->measure();
  return cudaSuccess;
}

cudaError_t cudaMallocAsync(void **Pointer, size_t Size, cudaStream_t Stream) {
  return serve(__func__, [&] {
    CUDA2IR_CHECK(resolve(Stream));
    return allocateFrom(currentPool(), Pointer, Size, Stream);
  });
}

cudaError_t cudaMallocFromPoolAsync(void **Pointer, size_t Size,
                                    cudaMemPool_t Pool, cudaStream_t Stream) {
  return serve(__func__, [&] {
    CUDA2IR_CHECK(resolve(Stream));
    return allocateFrom(Pool, Pointer, Size, Stream);
  });
}

cudaError_t cudaFreeAsync(void *Pointer, cudaStream_t Stream) {
  return serve(__func__, [&] {
    CUDA2IR_CHECK(resolve(Stream));
    if (!Stream->Capturing || !Pointer)
      return freeFor(Pointer);
    if (!Stream->Capturing->Unfreed.erase(Pointer))
      stopUnsupported("in a graph that did not allocate the memory");
    // Each launch uses the same address, so it lives as long as the node.
    std::shared_ptr<void> Owner(Pointer, [](void *Start) {
      if (allocationAt(Start))
        freeFor(Start);
    });
    return enqueue(Stream, {cudaGraphNodeTypeMemFree, [Owner] {}});
  });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *Pool, int Device) {
  return serve(__func__, [&] {
    CUDA2IR_CHECK(checkDevice(Device));
    return give(Pool, defaultPool());
  });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *Pool, int Device) {
  return serve(__func__, [&] {
    CUDA2IR_CHECK(checkDevice(Device));
    return give(Pool, currentPool());
  });
}

cudaError_t cudaDeviceSetMemPool(int Device, cudaMemPool_t Pool) {
  return serve(__func__, [&] {
    CUDA2IR_CHECK(checkDevice(Device));
    CUDA2IR_CHECK(require(Pools::has(Pool)));
    return give(&ChosenPool, Pool);
  });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *Pool,
                              const cudaMemPoolProps *Properties) {
  return serve(__func__, [&] {
    CUDA2IR_CHECK(require(Pool && Properties));
    if (Properties->location.type != cudaMemLocationTypeDevice ||
        Properties->allocType != cudaMemAllocationTypePinned)
      stopUnsupported("for a pool that is not of device memory");
    CUDA2IR_CHECK(checkDevice(Properties->location.id));
    return give(Pool, Pools::add());
  });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t Pool) {
  return serve(__func__, [&] {
    CUDA2IR_CHECK(require(Pool != defaultPool()));
    return Pools::remove(Pool, cudaErrorInvalidValue);
  });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t Pool, size_t) {
  return serve(__func__, [&] { return require(Pools::has(Pool)); });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t Pool, cudaMemPoolAttr Which,
                                    void *Value) {
  return serve(__func__, [&] {
    CUDA2IR_CHECK(checkAttribute(Pool, Which, Value));
    std::memcpy(&Pool->Attributes[Which], Value, sizeOf(Which));
    return cudaSuccess;
  });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t Pool, cudaMemPoolAttr Which,
                                    void *Value) {
  return serve(__func__, [&] {
    CUDA2IR_CHECK(checkAttribute(Pool, Which, Value));
    Pool->measure();
    std::memcpy(Value, &Pool->Attributes[Which], sizeOf(Which));
    return cudaSuccess;
  });
}
