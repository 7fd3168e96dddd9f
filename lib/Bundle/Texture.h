// How a texture object reads its memory, and the words that say so in an option
// and in a bundle: `float4,64x32,linear,wrap,normalized`.

#pragma once

#include "Bundle/Scalar.h"
#include "Support/Result.h"

#include <algorithm>
#include <array>

namespace cuda2ir {

/// In the order of CUDA's own enumerations.
enum class AddressMode { Wrap, Clamp, Mirror, Border };

struct TextureFormat {
  ScalarType Channel = ScalarType::F32;
  unsigned Channels = 1;
  unsigned Dimensions = 1;
  std::array<uint32_t, 3> Sides = {1, 1, 1};
  uint32_t Layers = 0;   ///< 0 if it is not layered.
  bool IsBuffer = false; ///< Plain memory for `tex1Dfetch`, not a CUDA array.
  bool Interpolates = false;
  bool HasNormalizedCoordinates = false;
  bool ReadsNormalized = false; ///< Integers are read as floats of at most 1.
  std::array<AddressMode, 3> Modes = {AddressMode::Clamp, AddressMode::Clamp,
                                      AddressMode::Clamp};

  unsigned texelBytes() const { return Channels * scalarInfo(Channel).Size; }
  uint64_t texels() const {
    return uint64_t(Sides[0]) * Sides[1] * Sides[2] * std::max(Layers, 1u);
  }
};

/// Fails as a usage error, also for a format that CUDA does not allow.
Result<TextureFormat> parseTexture(std::string_view Text);

} // namespace cuda2ir
