// The one copy and the one fill that all others come down to, with the rules
// copy-out-of-bounds, use-after-free and host-pointer.

#include "Cpu/Api/Findings.h"
#include "Cpu/Api/Memory.h"

namespace cuda2ir::cpu {
namespace {

/// One side of a transfer, in the host's memory.
struct Mapped {
  char *Bytes = nullptr, *IsSet = nullptr;
  Strided Box = {};
};

} // namespace

static bool isEmpty(cudaExtent Extent) {
  return !Extent.width || !Extent.height || !Extent.depth;
}

static uint64_t offsetOf(Strided Box, uint64_t Row, uint64_t Slice) {
  return Row * Box.RowPitch + Slice * Box.SlicePitch;
}

/// From the box's first byte to the end of its last row.
static uint64_t spanOf(Strided Box, cudaExtent Extent) {
  __uint128_t Span = __uint128_t(Extent.height - 1) * Box.RowPitch +
                     __uint128_t(Extent.depth - 1) * Box.SlicePitch +
                     Extent.width;
  return Span >> 64 ? UINT64_MAX : uint64_t(Span);
}

static cudaError_t map(Mapped &Side, Strided Box, cudaExtent Extent,
                       bool MustBeKnown, const std::string &Verb) {
  CUDA2IR_CHECK(require(Box.Address));
  CUDA2IR_CHECK(require(Extent.height == 1 || Extent.width <= Box.RowPitch,
                        cudaErrorInvalidPitchValue));
  uint64_t Span = spanOf(Box, Extent);
  auto Found = findAllocation(Box.Address);
  uint64_t Offset = Found ? Box.Address - Found->Address : 0;
  // The program's other memory lies right beside what it has registered.
  if (Found && Found->Kind == Allocation::Registered && Offset >= Found->Size)
    Found.reset();
  if (!Found && !MustBeKnown) {
    Side = {reinterpret_cast<char *>(Box.Address), nullptr, Box};
    return cudaSuccess;
  }
  if (Found && !Found->isFreed() && Offset < Found->Size &&
      Span <= Found->Size - Offset) {
    Side = {Found->Host + Offset,
            Found->IsSet ? Found->IsSet + Offset : nullptr, Box};
    return cudaSuccess;
  }
  std::string What = Verb + " " + std::to_string(Span) + " bytes ";
  if (!Found)
    reportCall(Rule::HostPointer,
               What + "of the host's memory, where it expects the device's");
  else if (Found->isFreed())
    reportCall(Rule::UseAfterFree,
               What + "of '" + Found->Name + "', which has been freed");
  else
    reportCall(Rule::CopyOutOfBounds,
               What + "at offset " + std::to_string(int64_t(Offset)) + " of '" +
                   Found->Name + "', which has " + std::to_string(Found->Size) +
                   " bytes");
  return cudaErrorInvalidValue;
}

/// Calls Do with the offset of each row in Target and in Source.
template <class Function>
static void forEachRow(const Mapped &Target, const Mapped &Source,
                       cudaExtent Extent, Function Do) {
  for (uint64_t Slice = 0; Slice < Extent.depth; ++Slice)
    for (uint64_t Row = 0; Row < Extent.height; ++Row)
      Do(offsetOf(Target.Box, Row, Slice), offsetOf(Source.Box, Row, Slice));
}

/// Makes each byte of Target as set as that of Source.
static void copyIsSet(const Mapped &Target, const Mapped &Source,
                      cudaExtent Extent) {
  if (!settings().Checks)
    return;
  std::optional<Allocation> Whole = findAllocation(Target.Box.Address);
  if (!Whole || Whole->Kind != Allocation::Device)
    return;
  bool HasUnset = false;
  if (Source.IsSet)
    forEachRow(Target, Source, Extent, [&](uint64_t, uint64_t S) {
      HasUnset = HasUnset || std::memchr(Source.IsSet + S, 0, Extent.width);
    });
  if (!HasUnset && (Extent.width == Whole->Size || !Whole->IsSet))
    return markAllSet(Whole->Address);
  char *IsSet =
      trackSetBytes(Whole->Address) + (Target.Box.Address - Whole->Address);
  forEachRow(Target, Source, Extent, [&](uint64_t T, uint64_t S) {
    if (HasUnset)
      std::memmove(IsSet + T, Source.IsSet + S, Extent.width);
    else
      std::memset(IsSet + T, 1, Extent.width);
  });
}

cudaError_t makeCopy(Operation &Made, Strided To, Strided From,
                     cudaExtent Extent, cudaMemcpyKind Kind) {
  CUDA2IR_CHECK(require(unsigned(Kind) <= cudaMemcpyDefault,
                        cudaErrorInvalidMemcpyDirection));
  Made = {cudaGraphNodeTypeMemcpy};
  if (isEmpty(Extent))
    return cudaSuccess;
  auto MapBoth = [=](Mapped &Target, Mapped &Source) {
    bool Both = Kind == cudaMemcpyDeviceToDevice;
    CUDA2IR_CHECK(map(Target, To, Extent,
                      Both || Kind == cudaMemcpyHostToDevice, "writes"));
    return map(Source, From, Extent, Both || Kind == cudaMemcpyDeviceToHost,
               "reads");
  };
  // A graph runs later, when the memory may have been freed.
  Made.Run = [=] {
    Mapped Target, Source;
    if (MapBoth(Target, Source))
      return failDevice(cudaErrorIllegalAddress);
    changeMemory([&] {
      forEachRow(Target, Source, Extent, [&](uint64_t T, uint64_t S) {
        std::memmove(Target.Bytes + T, Source.Bytes + S, Extent.width);
      });
      copyIsSet(Target, Source, Extent);
    });
  };
  Mapped Target, Source;
  return MapBoth(Target, Source);
}

cudaError_t makeFill(Operation &Made, Strided To, cudaExtent Extent,
                     uint32_t Value, unsigned ValueBytes) {
  Made = {cudaGraphNodeTypeMemset};
  if (isEmpty(Extent))
    return cudaSuccess;
  Made.Run = [=] {
    Mapped Target;
    if (map(Target, To, Extent, true, "writes"))
      return failDevice(cudaErrorIllegalAddress);
    changeMemory([&] {
      forEachRow(Target, {}, Extent, [&](uint64_t At, uint64_t) {
        if (ValueBytes == 1)
          std::memset(Target.Bytes + At, int(Value), Extent.width);
        else
          for (uint64_t I = 0; I < Extent.width; I += ValueBytes)
            storeBits(Target.Bytes + At + I, ValueBytes, Value);
      });
      copyIsSet(Target, {}, Extent);
    });
  };
  Mapped Target;
  return map(Target, To, Extent, true, "writes");
}

cudaError_t submit(Operation Work, StreamIfAsync Stream) {
  CUDA2IR_CHECK(enqueue(Stream.value_or(nullptr), std::move(Work)));
  return Stream ? cudaSuccess : synchronize(nullptr);
}

cudaError_t copy(Strided To, Strided From, cudaExtent Extent,
                 cudaMemcpyKind Kind, StreamIfAsync Stream) {
  Operation Work;
  CUDA2IR_CHECK(makeCopy(Work, To, From, Extent, Kind));
  return submit(std::move(Work), Stream);
}

} // namespace cuda2ir::cpu
