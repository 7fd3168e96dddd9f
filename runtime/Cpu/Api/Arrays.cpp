#include "Cpu/Api/Arrays.h"

#include "Cpu/Api/Findings.h"
#include "Cpu/Api/Memory.h"

using namespace cuda2ir;
using namespace cuda2ir::cpu;
using Arrays = Handles<cudaArray>;

cudaError_t cpu::describeChannels(TextureFormat &Format,
                                  const cudaChannelFormatDesc &Channels) {
  if (Channels.f > cudaChannelFormatKindNone)
    stopUnsupported("with a packed or compressed format");
  Format.Channels = 0;
  for (int Bits : {Channels.x, Channels.y, Channels.z, Channels.w}) {
    CUDA2IR_CHECK(require(!Bits || Bits == Channels.x,
                          cudaErrorInvalidChannelDescriptor));
    Format.Channels += Bits != 0;
  }
  using enum ScalarType;
  for (ScalarType Type : {I8, I16, I32, U8, U16, U32, F16, F32}) {
    const ScalarInfo &Info = scalarInfo(Type);
    auto Kind = Info.isFloat()  ? cudaChannelFormatKindFloat
                : Info.IsSigned ? cudaChannelFormatKindSigned
                                : cudaChannelFormatKindUnsigned;
    if (Kind == Channels.f && int(Info.Size * 8) == Channels.x &&
        Format.Channels != 3)
      return give(&Format.Channel, Type);
  }
  return cudaErrorInvalidChannelDescriptor;
}

static cudaError_t makeArray(cudaArray_t *Handle,
                             const cudaChannelFormatDesc *Channels,
                             cudaExtent Extent, unsigned Flags) {
  bool IsLayered = Flags & (cudaArrayLayered | cudaArrayCubemap);
  CUDA2IR_CHECK(
      require(Handle && Channels && Extent.width &&
              (IsLayered ? Extent.depth : Extent.height || !Extent.depth)));
  CUDA2IR_CHECK(require(std::max({Extent.width, Extent.height, Extent.depth}) <=
                        MaxTextureSide));
  if (Flags & cudaArrayCubemap)
    CUDA2IR_CHECK(require(Extent.width == Extent.height &&
                          (Flags & cudaArrayLayered ? Extent.depth % 6 == 0
                                                    : Extent.depth == 6)));
  if (Flags & ~(cudaArrayLayered | cudaArrayCubemap |
                cudaArraySurfaceLoadStore | cudaArrayTextureGather))
    stopUnsupported("for a sparse array");
  cudaArray Made = {*Channels, Extent, Flags};
  TextureFormat &Format = Made.Format;
  CUDA2IR_CHECK(describeChannels(Format, *Channels));
  Format.Layers = IsLayered ? Extent.depth : 0;
  Format.Dimensions = Extent.depth && !IsLayered ? 3 : Extent.height ? 2 : 1;
  Format.Sides = {uint32_t(Extent.width), std::max<uint32_t>(Extent.height, 1),
                  Format.Dimensions == 3 ? uint32_t(Extent.depth) : 1};
  CUDA2IR_CHECK(allocateFor(&Made.Start, Allocation::Device,
                            Format.texels() * Format.texelBytes()));
  return give(Handle, Arrays::add(Made));
}

/// The box at a position in an array. Its x and its width are in bytes.
static cudaError_t boxIn(Strided &Box, cudaArray_const_t Array, cudaPos At,
                         cudaExtent Extent) {
  CUDA2IR_CHECK(require(Arrays::has(Array), cudaErrorInvalidResourceHandle));
  uint64_t Row = Array->rowBytes(), Rows = Array->Format.Sides[1];
  auto Fits = [](uint64_t First, uint64_t Count, uint64_t Side) {
    return First <= Side && Count <= Side - First;
  };
  if (!Fits(At.x, Extent.width, Row) || !Fits(At.y, Extent.height, Rows) ||
      !Fits(At.z, Extent.depth, std::max<size_t>(Array->Extent.depth, 1))) {
    reportCall(Rule::CopyOutOfBounds,
               "is given a region that leaves its array");
    return cudaErrorInvalidValue;
  }
  Box = {Array->Start, Row, Row * Rows};
  Box.Address += At.x + (At.y + At.z * Rows) * Row;
  return cudaSuccess;
}

/// One side of a 3D copy. A position in an array counts elements.
static cudaError_t boxOf(Strided &Box, cudaArray_t Array, cudaPitchedPtr Linear,
                         cudaPos At, cudaExtent Extent) {
  CUDA2IR_CHECK(require(!Array != !Linear.ptr));
  if (Array)
    return boxIn(Box, Array, {At.x * Array->Format.texelBytes(), At.y, At.z},
                 Extent);
  Box = {Linear.ptr, Linear.pitch, Linear.pitch * Linear.ysize};
  Box.Address += At.x + At.y * Box.RowPitch + At.z * Box.SlicePitch;
  return cudaSuccess;
}

cudaError_t cpu::makeCopy(Operation &Made, const cudaMemcpy3DParms *Copy) {
  CUDA2IR_CHECK(require(Copy));
  cudaExtent Extent = Copy->extent;
  for (cudaArray_t Array : {Copy->srcArray, Copy->dstArray})
    if (Array) {
      CUDA2IR_CHECK(
          require(Arrays::has(Array), cudaErrorInvalidResourceHandle));
      Extent.width = Copy->extent.width * Array->Format.texelBytes();
    }
  Strided To, From;
  CUDA2IR_CHECK(boxOf(To, Copy->dstArray, Copy->dstPtr, Copy->dstPos, Extent));
  CUDA2IR_CHECK(
      boxOf(From, Copy->srcArray, Copy->srcPtr, Copy->srcPos, Extent));
  return makeCopy(Made, To, From, Extent, Copy->kind);
}

namespace {
enum Direction { IntoArray, OutOfArray };
} // namespace

static cudaError_t copyArray(Direction Way, cudaArray_const_t Array, cudaPos At,
                             Strided Linear, cudaExtent Extent,
                             cudaMemcpyKind Kind, StreamIfAsync Stream) {
  // The oldest copies have no pitch, and run on from one row to the next.
  Strided Box;
  CUDA2IR_CHECK(boxIn(Box, Array, At, Linear.RowPitch ? Extent : cudaExtent{}));
  return Way == IntoArray ? copy(Box, Linear, Extent, Kind, Stream)
                          : copy(Linear, Box, Extent, Kind, Stream);
}

cudaChannelFormatDesc cudaCreateChannelDesc(int X, int Y, int Z, int W,
                                            cudaChannelFormatKind Kind) {
  return {X, Y, Z, W, Kind};
}

cudaError_t cudaMallocArray(cudaArray_t *Array,
                            const cudaChannelFormatDesc *Channels, size_t Width,
                            size_t Height, unsigned Flags) {
  return serve(__func__, [&] {
    return makeArray(Array, Channels, {Width, Height, 0}, Flags);
  });
}

cudaError_t cudaMalloc3DArray(cudaArray_t *Array,
                              const cudaChannelFormatDesc *Channels,
                              cudaExtent Extent, unsigned Flags) {
  return serve(__func__,
               [&] { return makeArray(Array, Channels, Extent, Flags); });
}

cudaError_t cudaFreeArray(cudaArray_t Array) {
  return serve(__func__, [&] {
    if (!Array)
      return cudaSuccess;
    if (Arrays::has(Array))
      CUDA2IR_CHECK(freeFor(Array->Start));
    else
      reportCall(Rule::BadFree, "is given what is not a live array");
    return Arrays::remove(Array, cudaErrorInvalidValue);
  });
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc *Channels,
                             cudaExtent *Extent, unsigned *Flags,
                             cudaArray_t Array) {
  return serve(__func__, [&] {
    CUDA2IR_CHECK(require(Arrays::has(Array), cudaErrorInvalidResourceHandle));
    give(Channels, Array->Channels);
    give(Extent, Array->Extent);
    give(Flags, Array->Flags);
    return cudaSuccess;
  });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc *Channels,
                               cudaArray_const_t Array) {
  return cudaArrayGetInfo(Channels, nullptr, nullptr,
                          const_cast<cudaArray_t>(Array));
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t To, size_t ToX, size_t ToY,
                                     cudaArray_const_t From, size_t X, size_t Y,
                                     size_t Width, size_t Height,
                                     cudaMemcpyKind Kind) {
  return serve(__func__, [&] {
    Strided Source;
    CUDA2IR_CHECK(boxIn(Source, From, {X, Y, 0}, {Width, Height, 1}));
    return copyArray(IntoArray, To, {ToX, ToY, 0}, Source, {Width, Height, 1},
                     Kind, std::nullopt);
  });
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t To, size_t X, size_t Y,
                                const void *From, size_t Pitch, size_t Width,
                                size_t Height, cudaMemcpyKind Kind) {
  return serve(__func__, [&] {
    return copyArray(IntoArray, To, {X, Y, 0}, {From, Pitch},
                     {Width, Height, 1}, Kind, std::nullopt);
  });
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t To, size_t X, size_t Y,
                                     const void *From, size_t Pitch,
                                     size_t Width, size_t Height,
                                     cudaMemcpyKind Kind, cudaStream_t Stream) {
  return serve(__func__, [&] {
    return copyArray(IntoArray, To, {X, Y, 0}, {From, Pitch},
                     {Width, Height, 1}, Kind, Stream);
  });
}

cudaError_t cudaMemcpy2DFromArray(void *To, size_t Pitch,
                                  cudaArray_const_t From, size_t X, size_t Y,
                                  size_t Width, size_t Height,
                                  cudaMemcpyKind Kind) {
  return serve(__func__, [&] {
    return copyArray(OutOfArray, From, {X, Y, 0}, {To, Pitch},
                     {Width, Height, 1}, Kind, std::nullopt);
  });
}

cudaError_t cudaMemcpy2DFromArrayAsync(void *To, size_t Pitch,
                                       cudaArray_const_t From, size_t X,
                                       size_t Y, size_t Width, size_t Height,
                                       cudaMemcpyKind Kind,
                                       cudaStream_t Stream) {
  return serve(__func__, [&] {
    return copyArray(OutOfArray, From, {X, Y, 0}, {To, Pitch},
                     {Width, Height, 1}, Kind, Stream);
  });
}

cudaError_t cudaMemcpyToArray(cudaArray_t To, size_t X, size_t Y,
                              const void *From, size_t Size,
                              cudaMemcpyKind Kind) {
  return serve(__func__, [&] {
    return copyArray(IntoArray, To, {X, Y, 0}, From, {Size, 1, 1}, Kind,
                     std::nullopt);
  });
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t To, size_t X, size_t Y,
                                   const void *From, size_t Size,
                                   cudaMemcpyKind Kind, cudaStream_t Stream) {
  return serve(__func__, [&] {
    return copyArray(IntoArray, To, {X, Y, 0}, From, {Size, 1, 1}, Kind,
                     Stream);
  });
}

cudaError_t cudaMemcpyFromArray(void *To, cudaArray_const_t From, size_t X,
                                size_t Y, size_t Size, cudaMemcpyKind Kind) {
  return serve(__func__, [&] {
    return copyArray(OutOfArray, From, {X, Y, 0}, To, {Size, 1, 1}, Kind,
                     std::nullopt);
  });
}

cudaError_t cudaMemcpyFromArrayAsync(void *To, cudaArray_const_t From, size_t X,
                                     size_t Y, size_t Size, cudaMemcpyKind Kind,
                                     cudaStream_t Stream) {
  return serve(__func__, [&] {
    return copyArray(OutOfArray, From, {X, Y, 0}, To, {Size, 1, 1}, Kind,
                     Stream);
  });
}
