#include "Emulator/Execution/Sampler.h"

#include <cmath>

namespace cuda2ir::emulator {

TexturePoint projectOnCube(const TexturePoint &Direction) {
  auto [X, Y, Z] = Direction.Coordinates;
  unsigned Axis = std::abs(Z) >= std::max(std::abs(X), std::abs(Y)) ? 2
                  : std::abs(Y) >= std::abs(X)                      ? 1
                                                                    : 0;
  float Major = Direction.Coordinates[Axis];
  unsigned Face = 2 * Axis + (Major < 0);
  const float Across[] = {-Z, Z, X, X, X, -X}, Down[] = {-Y, -Y, Z, -Z, -Y, -Y};
  return {2,
          {(Across[Face] / std::abs(Major) + 1) / 2,
           (Down[Face] / std::abs(Major) + 1) / 2},
          6 * Direction.Layer + Face};
}

Texel Sampler::decode(uint64_t Offset) const {
  Texel Result = {};
  const ScalarInfo &Info = scalarInfo(Format.Channel);
  const char *Bytes = Read(Image.Start + Offset, Format.texelBytes());
  for (unsigned I = 0; Bytes && I < Format.Channels; ++I) {
    uint32_t Bits = loadBits(Bytes + I * Info.Size, Info.Size);
    if (unsigned Unused = 32 - 8 * Info.Size; Format.Channel == ScalarType::F16)
      Bits = std::bit_cast<uint32_t>(float(decodeFloat(Format.Channel, Bits)));
    else if (Info.IsSigned)
      Bits = int32_t(Bits << Unused) >> Unused;
    if (Format.ReadsNormalized)
      Bits = std::bit_cast<uint32_t>(
          float(std::max(int32_t(Bits) / Info.Highest, -1.0)));
    Result[I] = Bits;
  }
  return Result;
}

Texel Sampler::fetch(int64_t Index) const {
  return Index >= 0 && Index < Format.Sides[0]
             ? decode(Index * Format.texelBytes())
             : Texel();
}

/// Applies the address mode. Nothing stands for the border.
std::optional<int64_t> Sampler::confine(int64_t Index, unsigned Axis) const {
  int64_t Side = Format.Sides[Axis];
  AddressMode Mode = Format.Modes[Axis];
  if (Index >= 0 && Index < Side)
    return Index;
  if (Mode == AddressMode::Border)
    return std::nullopt;
  // Only normalised coordinates wrap or mirror.
  if (Mode == AddressMode::Clamp || !Format.HasNormalizedCoordinates)
    return std::clamp<int64_t>(Index, 0, Side - 1);
  int64_t Period = Mode == AddressMode::Wrap ? Side : 2 * Side;
  Index = (Index % Period + Period) % Period;
  return Index < Side ? Index : Period - 1 - Index;
}

Texel Sampler::texelAt(const Indices &At, uint32_t Layer) const {
  auto X = confine(At[0], 0), Y = confine(At[1], 1), Z = confine(At[2], 2);
  if (!X || !Y || !Z)
    return Image.Border;
  uint64_t Slice = Format.Layers ? std::min(Layer, Format.Layers - 1) : *Z;
  return decode((Slice * Format.Sides[1] + *Y) * Image.RowBytes +
                *X * Format.texelBytes());
}

double Sampler::inTexels(const TexturePoint &Point, unsigned Axis) const {
  double X = Point.Coordinates[Axis];
  if (Format.HasNormalizedCoordinates)
    X *= Format.Sides[Axis];
  return std::isnan(X) ? 0 : std::clamp(X, -0x1p50, 0x1p50);
}

Sampler::Footprint Sampler::footprintOf(const TexturePoint &Point) const {
  Footprint Result;
  for (unsigned Axis = 0; Axis < dimensionsOf(Point); ++Axis) {
    // A weight has eight bits of fraction.
    auto Fixed = int64_t(std::floor((inTexels(Point, Axis) - 0.5) * 256 + 0.5));
    Result.First[Axis] = Fixed >> 8;
    Result.Weights[Axis] = (Fixed & 255) / 256.0;
  }
  return Result;
}

Texel Sampler::sample(const TexturePoint &Point) const {
  unsigned Dimensions = dimensionsOf(Point);
  if (!Format.Interpolates) {
    Indices At = {};
    for (unsigned Axis = 0; Axis < Dimensions; ++Axis)
      At[Axis] = int64_t(std::floor(inTexels(Point, Axis)));
    return texelAt(At, Point.Layer);
  }
  // A GPU samples a line as an image of one row, at its upper edge. So half of
  // the result comes from the border above it, if there is one.
  if (Dimensions == 1 && Format.Modes[1] == AddressMode::Border)
    Dimensions = 2;
  Footprint Near = footprintOf(Point);
  if (Dimensions > dimensionsOf(Point))
    Near.Weights[1] = 0.5;
  std::array<double, 4> Sums = {};
  for (unsigned Corner = 0; Corner < 1u << Dimensions; ++Corner) {
    Indices At = Near.First;
    double Weight = 1;
    for (unsigned Axis = 0; Axis < Dimensions; ++Axis) {
      bool IsNext = Corner >> Axis & 1;
      At[Axis] += IsNext;
      Weight *= IsNext ? Near.Weights[Axis] : 1 - Near.Weights[Axis];
    }
    if (Weight == 0)
      continue;
    Texel Value = texelAt(At, Point.Layer);
    for (unsigned I = 0; I < 4; ++I)
      Sums[I] += Weight * std::bit_cast<float>(Value[I]);
  }
  Texel Result;
  for (unsigned I = 0; I < 4; ++I)
    Result[I] = std::bit_cast<uint32_t>(float(Sums[I]));
  return Result;
}

Texel Sampler::gather(const TexturePoint &Point, unsigned Channel) const {
  Indices First = footprintOf(Point).First;
  auto At = [&](int Right, int Down) {
    return texelAt({First[0] + Right, First[1] + Down, 0},
                   Point.Layer)[Channel];
  };
  return {At(0, 1), At(1, 1), At(1, 0), At(0, 0)};
}

} // namespace cuda2ir::emulator
