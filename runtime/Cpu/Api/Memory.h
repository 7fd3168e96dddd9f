// The memory that the program has asked for, and transfers between its parts.

#pragma once

#include "Cpu/Api/Streams.h"
#include "Cpu/Device.h"

namespace cuda2ir::cpu {

/// Names the allocation after the current API call.
cudaError_t allocateFor(void **Pointer, Allocation::KindType Kind,
                        uint64_t Size, unsigned Flags = 0);
/// As cudaFreeHost if IsPinned, and otherwise as cudaFree.
cudaError_t freeFor(void *Pointer, bool IsPinned = false);
void freeAllMemory();
/// One finding for each place that allocated what is still live.
Diagnostics findLeaks();

/// The live allocation that holds this byte.
std::optional<Allocation> allocationAt(const void *Pointer);

/// The first byte of a box, and the distances between its rows and its slices.
struct Strided {
  uint64_t Address = 0, RowPitch = 0, SlicePitch = 0;

  Strided() = default;
  Strided(const void *Start, uint64_t RowPitch = 0, uint64_t SlicePitch = 0)
      : Address(uint64_t(Start)), RowPitch(RowPitch), SlicePitch(SlicePitch) {}
};

/// These check their arguments, and then make the operation. The width of an
/// extent is in bytes.
cudaError_t makeCopy(Operation &Made, Strided To, Strided From,
                     cudaExtent Extent, cudaMemcpyKind Kind);
cudaError_t makeCopy(Operation &Made, const cudaMemcpy3DParms *Parameters);
cudaError_t makeFill(Operation &Made, Strided To, cudaExtent Extent,
                     uint32_t Value, unsigned ValueBytes = 1);

/// A call that waits for its work has no stream.
using StreamIfAsync = std::optional<cudaStream_t>;
cudaError_t submit(Operation Work, StreamIfAsync Stream);
cudaError_t copy(Strided To, Strided From, cudaExtent Extent,
                 cudaMemcpyKind Kind, StreamIfAsync Stream);

} // namespace cuda2ir::cpu
