// Texture objects, over arrays and over linear and pitched memory, and surface
// objects.

#include "Cpu/Api/Arrays.h"
#include "Cpu/Api/Findings.h"
#include "Cpu/Api/Memory.h"

using namespace cuda2ir;
using namespace cuda2ir::cpu;

namespace {
struct Described {
  cudaResourceDesc Resource;
  cudaTextureDesc Sampling;
};
using TextureObjects = std::map<cudaTextureObject_t, Described>;
using SurfaceObjects = std::map<cudaSurfaceObject_t, cudaResourceDesc>;
} // namespace

static cudaError_t setStart(emulator::Texture &Image, void *Start) {
  Image.Start = uint64_t(Start);
  return require(allocationAt(Start) && Image.Start % TextureAlignment == 0);
}

static cudaError_t setResource(emulator::Texture &Image,
                               const cudaResourceDesc &Resource) {
  TextureFormat &Format = Image.Format;
  switch (Resource.resType) {
  case cudaResourceTypeArray: {
    cudaArray_t Array = Resource.res.array.array;
    CUDA2IR_CHECK(require(Handles<cudaArray>::has(Array),
                          cudaErrorInvalidResourceHandle));
    Format = Array->Format;
    Image.RowBytes = Array->rowBytes();
    if (Array->Flags & cudaArrayCubemap)
      Image.Kind = emulator::Texture::Cubemap;
    return setStart(Image, Array->Start);
  }
  case cudaResourceTypeLinear: {
    const auto &Linear = Resource.res.linear;
    CUDA2IR_CHECK(describeChannels(Format, Linear.desc));
    uint64_t Texels = Linear.sizeInBytes / Format.texelBytes();
    CUDA2IR_CHECK(require(Texels <= MaxLinearTexture));
    Format.IsBuffer = true;
    Format.Sides[0] = Texels;
    return setStart(Image, Linear.devPtr);
  }
  case cudaResourceTypePitch2D: {
    const auto &Pitched = Resource.res.pitch2D;
    CUDA2IR_CHECK(describeChannels(Format, Pitched.desc));
    CUDA2IR_CHECK(
        require(Pitched.width && Pitched.height &&
                std::max(Pitched.width, Pitched.height) <= MaxTextureSide &&
                Pitched.pitchInBytes % TexturePitchAlignment == 0));
    Format.Dimensions = 2;
    Format.Sides = {uint32_t(Pitched.width), uint32_t(Pitched.height), 1};
    Image.RowBytes = Pitched.pitchInBytes;
    return setStart(Image, Pitched.devPtr);
  }
  case cudaResourceTypeMipmappedArray:
    stopUnsupported("with a mipmapped array");
  }
  return cudaErrorInvalidValue;
}

static cudaError_t setSampling(emulator::Texture &Image,
                               const cudaTextureDesc &Sampling) {
  if (Sampling.sRGB)
    stopUnsupported("with sRGB conversion");
  TextureFormat &Format = Image.Format;
  const ScalarInfo &Channel = scalarInfo(Format.Channel);
  Format.ReadsNormalized =
      Sampling.readMode == cudaReadModeNormalizedFloat && !Channel.isFloat();
  CUDA2IR_CHECK(require(!Format.ReadsNormalized || Channel.Size < 4,
                        cudaErrorInvalidNormSetting));
  if (Format.IsBuffer)
    return cudaSuccess;
  bool GivesFloats = Channel.isFloat() || Format.ReadsNormalized;
  Format.Interpolates = Sampling.filterMode == cudaFilterModeLinear;
  CUDA2IR_CHECK(require(!Format.Interpolates || GivesFloats,
                        cudaErrorInvalidFilterSetting));
  bool IsCubemap = Image.Kind == emulator::Texture::Cubemap;
  if (IsCubemap && Sampling.seamlessCubemap && Format.Interpolates)
    stopUnsupported("with a filter across the faces of a cubemap");
  Format.HasNormalizedCoordinates = Sampling.normalizedCoords || IsCubemap;
  for (unsigned Axis = 0; Axis < Format.Dimensions; ++Axis)
    Format.Modes[Axis] = AddressMode(Sampling.addressMode[Axis]);
  std::memcpy(Image.Border.data(), Sampling.borderColor, sizeof(Image.Border));
  return cudaSuccess;
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *Object,
                                    const cudaResourceDesc *Resource,
                                    const cudaTextureDesc *Sampling,
                                    const cudaResourceViewDesc *View) {
  return serve(__func__, [&] {
    CUDA2IR_CHECK(require(Object && Resource && Sampling));
    if (View)
      stopUnsupported("with a resource view");
    emulator::Texture Image;
    CUDA2IR_CHECK(setResource(Image, *Resource));
    CUDA2IR_CHECK(setSampling(Image, *Sampling));
    *Object = addTexture(Image);
    lasting<TextureObjects>()[*Object] = {*Resource, *Sampling};
    return cudaSuccess;
  });
}

template <class Objects> static cudaError_t destroy(uint64_t Object) {
  if (!lasting<Objects>().erase(Object))
    return require(!Object);
  removeTexture(Object);
  return cudaSuccess;
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t Object) {
  return serve(__func__, [&] { return destroy<TextureObjects>(Object); });
}

template <class T>
static cudaError_t describe(T *To, cudaTextureObject_t Object,
                            T Described::*Part) {
  auto &All = lasting<TextureObjects>();
  return All.contains(Object) ? give(To, All[Object].*Part)
                              : cudaErrorInvalidValue;
}

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc *Resource,
                                             cudaTextureObject_t Object) {
  return serve(__func__, [&] {
    return describe(Resource, Object, &Described::Resource);
  });
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc *Sampling,
                                            cudaTextureObject_t Object) {
  return serve(__func__, [&] {
    return describe(Sampling, Object, &Described::Sampling);
  });
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *Object,
                                    const cudaResourceDesc *Resource) {
  return serve(__func__, [&] {
    CUDA2IR_CHECK(require(Object && Resource &&
                          Resource->resType == cudaResourceTypeArray));
    emulator::Texture Image;
    CUDA2IR_CHECK(setResource(Image, *Resource));
    Image.Kind = emulator::Texture::Surface;
    *Object = addTexture(Image);
    lasting<SurfaceObjects>()[*Object] = *Resource;
    return cudaSuccess;
  });
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t Object) {
  return serve(__func__, [&] { return destroy<SurfaceObjects>(Object); });
}

cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc *Resource,
                                             cudaSurfaceObject_t Object) {
  return serve(__func__, [&] {
    auto &All = lasting<SurfaceObjects>();
    return All.contains(Object) ? give(Resource, All[Object])
                                : cudaErrorInvalidValue;
  });
}
