// CUDA arrays. Each is device memory with no padding between its rows.

#pragma once

#include "Bundle/Texture.h"
#include "Cpu/Api/Call.h"

struct cudaArray {
  cudaChannelFormatDesc Channels;
  cudaExtent Extent;
  unsigned Flags;
  cuda2ir::TextureFormat Format; ///< Its channels and its shape.
  void *Start = nullptr;

  uint64_t rowBytes() const { return Extent.width * Format.texelBytes(); }
};

namespace cuda2ir::cpu {

constexpr unsigned MaxTextureSide = 131072, MaxLinearTexture = 1 << 28;
constexpr unsigned TextureAlignment = 512, TexturePitchAlignment = 32;

/// Sets the type and the number of Format's channels.
cudaError_t describeChannels(TextureFormat &Format,
                             const cudaChannelFormatDesc &Channels);

} // namespace cuda2ir::cpu
