// Texture addressing and filtering, by the CUDA Programming Guide's appendix on
// texture fetching. It knows nothing of the rest of the emulator.

#pragma once

#include "Bundle/Texture.h"

#include <functional>

namespace cuda2ir::emulator {

/// Four channels, each the bits of a float or of a 32-bit integer.
using Texel = std::array<uint32_t, 4>;

struct Texture {
  TextureFormat Format;
  uint64_t Start = 0;    ///< The address of the first texel.
  uint64_t RowBytes = 0; ///< Slices and layers follow with no more padding.
  Texel Border = {};
  /// The layers of a cubemap are its faces.
  enum KindType { Plain, Cubemap, Surface } Kind = Plain;
};

struct TexturePoint {
  unsigned Dimensions = 1;
  std::array<float, 3> Coordinates = {};
  uint32_t Layer = 0;
};

/// The point of a cubemap's face that a direction meets.
TexturePoint projectOnCube(const TexturePoint &Direction);

class Sampler {
public:
  /// Gives the bytes at an address, or null if they cannot be read.
  using Reader = std::function<const char *(uint64_t Address, unsigned Size)>;

  Sampler(const Texture &Image, Reader Read)
      : Image(Image), Format(Image.Format), Read(std::move(Read)) {}

  /// As `tex1Dfetch`. An index outside the texture gives zeros.
  Texel fetch(int64_t Index) const;
  /// As `tex1D`, `tex2D`, `tex3D` and their layered forms.
  Texel sample(const TexturePoint &Point) const;
  /// As `tex2Dgather`: one channel of the four texels that a filter would read.
  Texel gather(const TexturePoint &Point, unsigned Channel) const;

private:
  using Indices = std::array<int64_t, 3>;
  /// The first texel that a linear filter reads, and the weights of the next.
  struct Footprint {
    Indices First = {};
    std::array<double, 3> Weights = {};
  };

  unsigned dimensionsOf(const TexturePoint &Point) const {
    return std::min(Point.Dimensions, Format.Dimensions);
  }
  double inTexels(const TexturePoint &Point, unsigned Axis) const;
  Footprint footprintOf(const TexturePoint &Point) const;
  std::optional<int64_t> confine(int64_t Index, unsigned Axis) const;
  Texel texelAt(const Indices &At, uint32_t Layer) const;
  Texel decode(uint64_t Offset) const;

  const Texture &Image;
  const TextureFormat &Format;
  Reader Read;
};

} // namespace cuda2ir::emulator
