#include "Gpu/Textures.h"

namespace cuda2ir {

static CUarray_format arrayFormatOf(ScalarType Channel) {
  switch (Channel) {
  case ScalarType::I8:
    return CU_AD_FORMAT_SIGNED_INT8;
  case ScalarType::I16:
    return CU_AD_FORMAT_SIGNED_INT16;
  case ScalarType::I32:
    return CU_AD_FORMAT_SIGNED_INT32;
  case ScalarType::U8:
    return CU_AD_FORMAT_UNSIGNED_INT8;
  case ScalarType::U16:
    return CU_AD_FORMAT_UNSIGNED_INT16;
  case ScalarType::U32:
    return CU_AD_FORMAT_UNSIGNED_INT32;
  case ScalarType::F16:
    return CU_AD_FORMAT_HALF;
  default:
    return CU_AD_FORMAT_FLOAT;
  }
}

Result<CUarray> Textures::copyToArray(const TextureFormat &Format,
                                      CUdeviceptr Texels) {
  auto [Width, Height, Depth] = Format.Sides;
  CUDA_ARRAY3D_DESCRIPTOR Shape = {};
  Shape.Width = Width;
  Shape.Height = Format.Dimensions > 1 ? Height : 0;
  Shape.Depth = Format.Dimensions > 2 ? Depth : Format.Layers;
  Shape.Format = arrayFormatOf(Format.Channel);
  Shape.NumChannels = Format.Channels;
  constexpr uint32_t MostForGather = 1 << 15;
  if (Format.Layers)
    Shape.Flags = CUDA_ARRAY3D_LAYERED;
  else if (Format.Dimensions == 2 && std::max(Width, Height) <= MostForGather)
    Shape.Flags = CUDA_ARRAY3D_TEXTURE_GATHER;
  CUarray Array = nullptr;
  CUDA2IR_TRY_CALL(Driver, cuArray3DCreate, &Array, &Shape);
  Arrays.push_back(Array);

  CUDA_MEMCPY3D Copy = {};
  Copy.srcMemoryType = CU_MEMORYTYPE_DEVICE;
  Copy.srcDevice = Texels;
  Copy.srcPitch = Copy.WidthInBytes = size_t(Width) * Format.texelBytes();
  Copy.srcHeight = Copy.Height = Height;
  Copy.Depth = std::max(Depth, Format.Layers);
  Copy.dstMemoryType = CU_MEMORYTYPE_ARRAY;
  Copy.dstArray = Array;
  CUDA2IR_TRY_CALL(Driver, cuMemcpy3D, &Copy);
  return Array;
}

Result<CUtexObject> Textures::create(const TextureFormat &Format,
                                     CUdeviceptr Texels) {
  if (!Driver.cuTexObjectCreate)
    return unavailable("the NVIDIA driver has no texture objects");
  CUDA_RESOURCE_DESC Resource = {};
  if (Format.IsBuffer) {
    Resource.resType = CU_RESOURCE_TYPE_LINEAR;
    Resource.res.linear = {Texels, arrayFormatOf(Format.Channel),
                           Format.Channels,
                           Format.texels() * Format.texelBytes()};
  } else {
    CUDA2IR_TRY_VALUE(Array, copyToArray(Format, Texels));
    Resource.resType = CU_RESOURCE_TYPE_ARRAY;
    Resource.res.array.hArray = Array;
  }
  CUDA_TEXTURE_DESC Sampling = {};
  for (unsigned Axis = 0; Axis < 3; ++Axis)
    Sampling.addressMode[Axis] = CUaddress_mode(Format.Modes[Axis]);
  if (Format.Interpolates)
    Sampling.filterMode = CU_TR_FILTER_MODE_LINEAR;
  if (Format.HasNormalizedCoordinates)
    Sampling.flags |= CU_TRSF_NORMALIZED_COORDINATES;
  if (!Format.ReadsNormalized && !scalarInfo(Format.Channel).isFloat())
    Sampling.flags |= CU_TRSF_READ_AS_INTEGER;
  CUtexObject Made = 0;
  CUDA2IR_TRY_CALL(Driver, cuTexObjectCreate, &Made, &Resource, &Sampling,
                   nullptr);
  return Objects.emplace_back(Made);
}

Status Textures::release() {
  for (CUtexObject Object : Objects)
    CUDA2IR_TRY_CALL(Driver, cuTexObjectDestroy, Object);
  for (CUarray Array : Arrays)
    CUDA2IR_TRY_CALL(Driver, cuArrayDestroy, Array);
  return success();
}

} // namespace cuda2ir
