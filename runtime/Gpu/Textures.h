// The texture objects of one launch.

#pragma once

#include "Bundle/Texture.h"
#include "Gpu/CudaDriver.h"

namespace cuda2ir {

class Textures {
public:
  explicit Textures(CudaDriver &Driver) : Driver(Driver) {}

  /// Unless the format is a buffer, the texels are copied into a CUDA array.
  Result<CUtexObject> create(const TextureFormat &Format, CUdeviceptr Texels);
  Status release();

private:
  Result<CUarray> copyToArray(const TextureFormat &Format, CUdeviceptr Texels);

  CudaDriver &Driver;
  std::vector<CUarray> Arrays;
  std::vector<CUtexObject> Objects;
};

} // namespace cuda2ir
