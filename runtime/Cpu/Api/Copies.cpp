// Copies and sets of linear memory and of variables.

#include "Cpu/Api/Memory.h"

using namespace cuda2ir::cpu;

static cudaError_t fill(Strided To, cudaExtent Extent, int Value,
                        StreamIfAsync Stream) {
  Operation Work;
  CUDA2IR_CHECK(makeFill(Work, To, Extent, Value));
  return submit(std::move(Work), Stream);
}

static cudaError_t copyBox(const cudaMemcpy3DParms *Parameters,
                           StreamIfAsync Stream) {
  Operation Work;
  CUDA2IR_CHECK(makeCopy(Work, Parameters));
  return submit(std::move(Work), Stream);
}

static cudaError_t copyBetween(void *To, int ToDevice, const void *From,
                               int FromDevice, size_t Size,
                               StreamIfAsync Stream) {
  CUDA2IR_CHECK(checkDevice(ToDevice | FromDevice));
  return copy(To, From, {Size, 1, 1}, cudaMemcpyDeviceToDevice, Stream);
}

/// Direction is that of a copy between the symbol and the host.
static cudaError_t copySymbol(const void *Symbol, const void *Other,
                              size_t Size, size_t Offset, cudaMemcpyKind Kind,
                              cudaMemcpyKind Direction, StreamIfAsync Stream) {
  auto Found = findVariable(Symbol);
  CUDA2IR_CHECK(require(Found.has_value(), cudaErrorInvalidSymbol));
  CUDA2IR_CHECK(require(Kind == Direction || Kind == cudaMemcpyDefault ||
                            Kind == cudaMemcpyDeviceToDevice,
                        cudaErrorInvalidMemcpyDirection));
  Strided To(reinterpret_cast<void *>(Found->Address + Offset)), From(Other);
  if (Direction == cudaMemcpyDeviceToHost)
    std::swap(To, From);
  return copy(To, From, {Size, 1, 1}, Kind, Stream);
}

cudaError_t cudaMemcpy(void *To, const void *From, size_t Size,
                       cudaMemcpyKind Kind) {
  return serve(__func__, [&] {
    return copy(To, From, {Size, 1, 1}, Kind, std::nullopt);
  });
}

cudaError_t cudaMemcpyAsync(void *To, const void *From, size_t Size,
                            cudaMemcpyKind Kind, cudaStream_t Stream) {
  return serve(__func__,
               [&] { return copy(To, From, {Size, 1, 1}, Kind, Stream); });
}

cudaError_t cudaMemcpy2D(void *To, size_t ToPitch, const void *From,
                         size_t FromPitch, size_t Width, size_t Height,
                         cudaMemcpyKind Kind) {
  return serve(__func__, [&] {
    return copy({To, ToPitch}, {From, FromPitch}, {Width, Height, 1}, Kind,
                std::nullopt);
  });
}

cudaError_t cudaMemcpy2DAsync(void *To, size_t ToPitch, const void *From,
                              size_t FromPitch, size_t Width, size_t Height,
                              cudaMemcpyKind Kind, cudaStream_t Stream) {
  return serve(__func__, [&] {
    return copy({To, ToPitch}, {From, FromPitch}, {Width, Height, 1}, Kind,
                Stream);
  });
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms *Parameters) {
  return serve(__func__, [&] { return copyBox(Parameters, std::nullopt); });
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms *Parameters,
                              cudaStream_t Stream) {
  return serve(__func__, [&] { return copyBox(Parameters, Stream); });
}

cudaError_t cudaMemcpyPeer(void *To, int ToDevice, const void *From,
                           int FromDevice, size_t Size) {
  return serve(__func__, [&] {
    return copyBetween(To, ToDevice, From, FromDevice, Size, std::nullopt);
  });
}

cudaError_t cudaMemcpyPeerAsync(void *To, int ToDevice, const void *From,
                                int FromDevice, size_t Size,
                                cudaStream_t Stream) {
  return serve(__func__, [&] {
    return copyBetween(To, ToDevice, From, FromDevice, Size, Stream);
  });
}

cudaError_t cudaMemcpyToSymbol(const void *Symbol, const void *From,
                               size_t Size, size_t Offset,
                               cudaMemcpyKind Kind) {
  return serve(__func__, [&] {
    return copySymbol(Symbol, From, Size, Offset, Kind, cudaMemcpyHostToDevice,
                      std::nullopt);
  });
}

cudaError_t cudaMemcpyToSymbolAsync(const void *Symbol, const void *From,
                                    size_t Size, size_t Offset,
                                    cudaMemcpyKind Kind, cudaStream_t Stream) {
  return serve(__func__, [&] {
    return copySymbol(Symbol, From, Size, Offset, Kind, cudaMemcpyHostToDevice,
                      Stream);
  });
}

cudaError_t cudaMemcpyFromSymbol(void *To, const void *Symbol, size_t Size,
                                 size_t Offset, cudaMemcpyKind Kind) {
  return serve(__func__, [&] {
    return copySymbol(Symbol, To, Size, Offset, Kind, cudaMemcpyDeviceToHost,
                      std::nullopt);
  });
}

cudaError_t cudaMemcpyFromSymbolAsync(void *To, const void *Symbol, size_t Size,
                                      size_t Offset, cudaMemcpyKind Kind,
                                      cudaStream_t Stream) {
  return serve(__func__, [&] {
    return copySymbol(Symbol, To, Size, Offset, Kind, cudaMemcpyDeviceToHost,
                      Stream);
  });
}

cudaError_t cudaMemset(void *To, int Value, size_t Size) {
  return serve(__func__,
               [&] { return fill(To, {Size, 1, 1}, Value, std::nullopt); });
}

cudaError_t cudaMemsetAsync(void *To, int Value, size_t Size,
                            cudaStream_t Stream) {
  return serve(__func__, [&] { return fill(To, {Size, 1, 1}, Value, Stream); });
}

cudaError_t cudaMemset2D(void *To, size_t Pitch, int Value, size_t Width,
                         size_t Height) {
  return serve(__func__, [&] {
    return fill({To, Pitch}, {Width, Height, 1}, Value, std::nullopt);
  });
}

cudaError_t cudaMemset2DAsync(void *To, size_t Pitch, int Value, size_t Width,
                              size_t Height, cudaStream_t Stream) {
  return serve(__func__, [&] {
    return fill({To, Pitch}, {Width, Height, 1}, Value, Stream);
  });
}

cudaError_t cudaMemset3D(cudaPitchedPtr To, int Value, cudaExtent Extent) {
  return serve(__func__, [&] {
    return fill({To.ptr, To.pitch, To.pitch * To.ysize}, Extent, Value,
                std::nullopt);
  });
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr To, int Value, cudaExtent Extent,
                              cudaStream_t Stream) {
  return serve(__func__, [&] {
    return fill({To.ptr, To.pitch, To.pitch * To.ysize}, Extent, Value, Stream);
  });
}

cudaError_t cudaGetSymbolAddress(void **Pointer, const void *Symbol) {
  return serve(__func__, [&] {
    auto Found = findVariable(Symbol);
    return Found ? give(Pointer, reinterpret_cast<void *>(Found->Address))
                 : cudaErrorInvalidSymbol;
  });
}

cudaError_t cudaGetSymbolSize(size_t *Size, const void *Symbol) {
  return serve(__func__, [&] {
    auto Found = findVariable(Symbol);
    return Found ? give(Size, Found->Size) : cudaErrorInvalidSymbol;
  });
}
