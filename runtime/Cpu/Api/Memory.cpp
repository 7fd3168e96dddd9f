// Allocating and freeing, with the rules bad-free and leak.

#include "Cpu/Api/Memory.h"

#include "Cpu/Api/CallSite.h"
#include "Cpu/Api/Findings.h"
#include "Emulator/Execution/Memory.h"

#include <mutex>

namespace cuda2ir::cpu {
namespace {

struct Origin {
  uint64_t Serial, Size;
  std::string Function;
  CallSite Site;
  unsigned Flags;
  bool IsPinned;
};

/// What the program has allocated and not freed, by address.
struct Ledger {
  std::mutex Lock; ///< For findLeaks, which runs without the API's lock.
  std::map<uint64_t, Origin> Live;
  uint64_t Count = 0, DeviceBytes = 0;
};

} // namespace

static uint64_t freeMemory() {
  return emulator::hostMemoryBytes() - lasting<Ledger>().DeviceBytes;
}

std::optional<Allocation> allocationAt(const void *Pointer) {
  auto Found = findAllocation(uint64_t(Pointer));
  if (Found && !Found->isFreed() &&
      uint64_t(Pointer) - Found->Address < Found->Size)
    return Found;
  return std::nullopt;
}

cudaError_t allocateFor(void **Pointer, Allocation::KindType Kind,
                        uint64_t Size, unsigned Flags) {
  CUDA2IR_CHECK(give(Pointer, nullptr));
  if (!Size)
    return cudaSuccess;
  CUDA2IR_CHECK(require(Size <= freeMemory(), cudaErrorMemoryAllocation));
  Ledger &Books = lasting<Ledger>();
  auto Made = allocate(Kind, Size,
                       currentCall() + " #" + std::to_string(++Books.Count));
  CUDA2IR_CHECK(require(Made.has_value(), cudaErrorMemoryAllocation));
  bool IsPinned = Kind == Allocation::Pinned;
  CallSite Site = settings().Checks ? CallSite::current() : CallSite();
  std::lock_guard Held(Books.Lock);
  Books.Live[Made->Address] = {Books.Count, Size,  currentCall(),
                               Site,        Flags, IsPinned};
  Books.DeviceBytes += IsPinned ? 0 : Size;
  return give(Pointer, reinterpret_cast<void *>(Made->Address));
}

static std::string describeBadFree(uint64_t Address) {
  auto Found = findAllocation(Address);
  if (!Found)
    return "a pointer that CUDA did not allocate";
  std::string Name = "'" + Found->Name + "'";
  if (Found->isFreed())
    return Name + ", which has already been freed";
  if (Found->Address != Address)
    return "offset " + std::to_string(int64_t(Address - Found->Address)) +
           " of " + Name + ", not its start";
  return Name + ", which is not memory that it frees";
}

cudaError_t freeFor(void *Pointer, bool IsPinned) {
  if (!Pointer)
    return cudaSuccess;
  Ledger &Books = lasting<Ledger>();
  auto Found = Books.Live.find(uint64_t(Pointer));
  if (Found == Books.Live.end() || Found->second.IsPinned != IsPinned) {
    reportCall(Rule::BadFree, "is given " + describeBadFree(uint64_t(Pointer)));
    return cudaErrorInvalidValue;
  }
  release(Found->first);
  std::lock_guard Held(Books.Lock);
  Books.DeviceBytes -= IsPinned ? 0 : Found->second.Size;
  Books.Live.erase(Found);
  return cudaSuccess;
}

void freeAllMemory() {
  for (const Allocation &Each : liveAllocations())
    if (Each.Kind != Allocation::Variable)
      release(Each.Address);
  Ledger &Books = lasting<Ledger>();
  std::lock_guard Held(Books.Lock);
  Books.Live.clear();
  Books.DeviceBytes = 0;
}

Diagnostics findLeaks() {
  Ledger &Books = lasting<Ledger>();
  std::lock_guard Held(Books.Lock);
  std::map<CallSite, std::vector<const Origin *>> BySite;
  for (const auto &[Address, Each] : Books.Live)
    BySite[Each.Site].push_back(&Each);
  std::map<uint64_t, Diagnostic> InOrder;
  for (const auto &[Site, Leaked] : BySite) {
    uint64_t Bytes = 0, First = -1;
    for (const Origin *Each : Leaked) {
      Bytes += Each->Size;
      First = std::min(First, Each->Serial);
    }
    std::string Source =
        Leaked.size() == 1
            ? "'" + Leaked[0]->Function + " #" + std::to_string(First) + "'"
            : std::to_string(Leaked.size()) + " calls of " +
                  Leaked[0]->Function;
    InOrder[First] =
        Site.finding(Rule::Leak, std::to_string(Bytes) + " bytes from " +
                                     Source + " are never freed");
  }
  Diagnostics Leaks;
  for (auto &[Serial, Each] : InOrder)
    Leaks.push_back(std::move(Each));
  return Leaks;
}

static cudaError_t allocateNow(void **Pointer, Allocation::KindType Kind,
                               uint64_t Size, unsigned Flags = 0) {
  CUDA2IR_CHECK(checkNotCapturing());
  return allocateFor(Pointer, Kind, Size, Flags);
}

static cudaError_t freeNow(void *Pointer, bool IsPinned) {
  if (Pointer)
    CUDA2IR_CHECK(checkNotCapturing());
  CUDA2IR_CHECK(waitForDevice());
  return freeFor(Pointer, IsPinned);
}

static cudaError_t allocatePitched(void **Pointer, size_t *Pitch,
                                   cudaExtent Extent) {
  CUDA2IR_CHECK(give(Pitch, (Extent.width + 511) / 512 * 512));
  uint64_t Bytes;
  if (*Pitch < Extent.width ||
      __builtin_mul_overflow(*Pitch, Extent.height, &Bytes) ||
      __builtin_mul_overflow(Bytes, Extent.depth, &Bytes))
    return cudaErrorMemoryAllocation;
  return allocateNow(Pointer, Allocation::Device, Bytes);
}

static bool isOnHost(const std::optional<Allocation> &Found) {
  return Found && (Found->Kind == Allocation::Pinned ||
                   Found->Kind == Allocation::Registered);
}

/// A `__managed__` variable is at the same address on both sides.
static bool isManaged(const std::optional<Allocation> &Found) {
  return Found && !isOnHost(Found) && Found->Address == uint64_t(Found->Host);
}

/// For hints about where managed memory should be, which change no value.
static cudaError_t checkManaged(const void *Pointer, size_t Size) {
  auto Found = allocationAt(Pointer);
  return require(isManaged(Found) &&
                 Size <= Found->Address + Found->Size - uint64_t(Pointer));
}

static cudaError_t hint(const void *Pointer, size_t Size, cudaStream_t Stream) {
  CUDA2IR_CHECK(checkManaged(Pointer, Size));
  return enqueue(Stream, {});
}

} // namespace cuda2ir::cpu

using namespace cuda2ir::cpu;

cudaError_t cudaMalloc(void **Pointer, size_t Size) {
  return serve(__func__,
               [&] { return allocateNow(Pointer, Allocation::Device, Size); });
}

cudaError_t cudaMallocManaged(void **Pointer, size_t Size, unsigned Flags) {
  return serve(__func__, [&] {
    CUDA2IR_CHECK(
        require(Flags == cudaMemAttachGlobal || Flags == cudaMemAttachHost));
    return allocateNow(Pointer, Allocation::Managed, Size);
  });
}

cudaError_t cudaMallocHost(void **Pointer, size_t Size) {
  return serve(__func__,
               [&] { return allocateNow(Pointer, Allocation::Pinned, Size); });
}

cudaError_t cudaHostAlloc(void **Pointer, size_t Size, unsigned Flags) {
  return serve(__func__, [&] {
    CUDA2IR_CHECK(require(Flags < 2 * cudaHostAllocWriteCombined));
    return allocateNow(Pointer, Allocation::Pinned, Size, Flags);
  });
}

cudaError_t cudaMallocPitch(void **Pointer, size_t *Pitch, size_t Width,
                            size_t Height) {
  return serve(__func__, [&] {
    return allocatePitched(Pointer, Pitch, {Width, Height, 1});
  });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr *Made, cudaExtent Extent) {
  return serve(__func__, [&] {
    CUDA2IR_CHECK(
        give(Made, cudaPitchedPtr{nullptr, 0, Extent.width, Extent.height}));
    return allocatePitched(&Made->ptr, &Made->pitch, Extent);
  });
}

cudaError_t cudaFree(void *Pointer) {
  return serve(__func__, [&] { return freeNow(Pointer, false); });
}

cudaError_t cudaFreeHost(void *Pointer) {
  return serve(__func__, [&] { return freeNow(Pointer, true); });
}

cudaError_t cudaHostRegister(void *Pointer, size_t Size, unsigned) {
  return serve(__func__, [&] {
    auto Start = uint64_t(Pointer);
    CUDA2IR_CHECK(require(Start && Start + Size > Start));
    for (const Allocation &Each : liveAllocations())
      if (Start < Each.Address + Each.Size && Each.Address < Start + Size)
        return Each.Kind == Allocation::Registered
                   ? cudaErrorHostMemoryAlreadyRegistered
                   : cudaErrorInvalidValue;
    adopt(Pointer, Size,
          "cudaHostRegister #" + std::to_string(++lasting<Ledger>().Count));
    return cudaSuccess;
  });
}

cudaError_t cudaHostUnregister(void *Pointer) {
  return serve(__func__, [&] {
    auto Found = allocationAt(Pointer);
    CUDA2IR_CHECK(require(Found && Found->Kind == Allocation::Registered,
                          cudaErrorHostMemoryNotRegistered));
    CUDA2IR_CHECK(require(Found->Host == Pointer));
    release(Found->Address);
    return cudaSuccess;
  });
}

cudaError_t cudaHostGetDevicePointer(void **OnDevice, void *Pointer,
                                     unsigned Flags) {
  return serve(__func__, [&] {
    CUDA2IR_CHECK(require(!Flags && isOnHost(allocationAt(Pointer))));
    return give(OnDevice, Pointer);
  });
}

cudaError_t cudaHostGetFlags(unsigned *Flags, void *Pointer) {
  return serve(__func__, [&] {
    auto Found = allocationAt(Pointer);
    CUDA2IR_CHECK(require(isOnHost(Found)));
    unsigned Given = Found->Kind == Allocation::Pinned
                         ? lasting<Ledger>().Live.at(Found->Address).Flags
                         : 0;
    return give(Flags, Given | cudaHostAllocMapped);
  });
}

cudaError_t cudaMemGetInfo(size_t *Free, size_t *Total) {
  return serve(__func__, [&] {
    give(Free, freeMemory());
    give(Total, cuda2ir::emulator::hostMemoryBytes());
    return cudaSuccess;
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *Attributes,
                                     const void *Pointer) {
  return serve(__func__, [&] {
    cudaPointerAttributes Known = {};
    Known.device = cudaInvalidDeviceId;
    Known.hostPointer = const_cast<void *>(Pointer);
    if (auto Found = allocationAt(Pointer)) {
      Known.type = isOnHost(Found)    ? cudaMemoryTypeHost
                   : isManaged(Found) ? cudaMemoryTypeManaged
                                      : cudaMemoryTypeDevice;
      Known.device = 0;
      Known.devicePointer = Known.hostPointer;
      if (Known.type == cudaMemoryTypeDevice)
        Known.hostPointer = nullptr;
    }
    return give(Attributes, Known);
  });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t Stream, void *Pointer,
                                     size_t Size, unsigned) {
  return serve(__func__, [&] { return hint(Pointer, Size, Stream); });
}

// CUDA 13 gave the plain names to the second versions.
#if CUDART_VERSION < 13000
cudaError_t cudaMemPrefetchAsync(const void *Pointer, size_t Size, int,
                                 cudaStream_t Stream) {
  return serve(__func__, [&] { return hint(Pointer, Size, Stream); });
}

cudaError_t cudaMemAdvise(const void *Pointer, size_t Size, cudaMemoryAdvise,
                          int) {
  return serve(__func__, [&] { return checkManaged(Pointer, Size); });
}
#define cudaMemPrefetchAsync cudaMemPrefetchAsync_v2
#define cudaMemAdvise cudaMemAdvise_v2
#endif

extern "C" cudaError_t cudaMemPrefetchAsync(const void *Pointer, size_t Size,
                                            cudaMemLocation, unsigned,
                                            cudaStream_t Stream) {
  return serve(__func__, [&] { return hint(Pointer, Size, Stream); });
}

extern "C" cudaError_t cudaMemAdvise(const void *Pointer, size_t Size,
                                     cudaMemoryAdvise, cudaMemLocation) {
  return serve(__func__, [&] { return checkManaged(Pointer, Size); });
}
