// `tex`, `tld4`, `suld` and `sust`.

#include "Emulator/Execution/EmulatedGpu.h"
#include "Emulator/Execution/Routines.h"

namespace cuda2ir::emulator {

void readTexture(EmulatedGpu &Gpu, uint32_t Location, uint64_t *Words) {
  auto Form = formOf<TextureForm>(Words);
  if (Words[1] - 1 >= Gpu.Textures.size() ||
      Gpu.Textures[Words[1] - 1].Kind == Texture::Surface)
    return Gpu.fault("reads through what is not a texture object");
  const Texture &Image = Gpu.Textures[Words[1] - 1];
  if (Image.Format.IsBuffer != (Form.Kind == TextureForm::Fetches))
    return EmulatedGpu::giveUp(
        Gpu, Image.Format.IsBuffer
                 ? "floating-point coordinates on a texture that is a 'buffer'"
                 : "tex1Dfetch on a texture that is not a 'buffer'");
  if (Form.IsCube != (Image.Kind == Texture::Cubemap))
    return EmulatedGpu::giveUp(
        Gpu, Form.IsCube ? "texCubemap on a texture that is no cubemap"
                         : "a cubemap as a plain texture");
  Sampler From(Image, [&](uint64_t Address, unsigned Size) {
    return Gpu.access({Location, Access::InGlobal | Access::Sampled}, Address,
                      Size);
  });
  TexturePoint Point{Form.Dimensions, {}, uint32_t(Words[2])};
  for (unsigned Axis = 0; Axis < Form.Dimensions; ++Axis)
    Point.Coordinates[Axis] = std::bit_cast<float>(uint32_t(Words[3 + Axis]));
  if (Form.IsCube)
    Point = projectOnCube(Point);
  std::ranges::copy(
      Form.Kind == TextureForm::Fetches   ? From.fetch(int32_t(Words[3]))
      : Form.Kind == TextureForm::Gathers ? From.gather(Point, Form.Channel)
                                          : From.sample(Point),
      Words + 1);
}

void accessSurface(EmulatedGpu &Gpu, uint32_t Location, uint64_t *Words) {
  auto Form = formOf<SurfaceForm>(Words);
  if (Words[1] - 1 >= Gpu.Textures.size() ||
      Gpu.Textures[Words[1] - 1].Kind != Texture::Surface)
    return Gpu.fault("goes through what is not a surface object");
  const Texture &Image = Gpu.Textures[Words[1] - 1];
  const TextureFormat &Format = Image.Format;
  uint32_t Size = Form.Count * Form.Bytes;
  const int64_t Last[] = {std::max(Format.Layers, 1u) - 1,
                          int64_t(Image.RowBytes / Size * Size) - Size,
                          Format.Sides[1] - 1, Format.Sides[2] - 1};
  int64_t At[4];
  bool IsInside = true;
  for (unsigned I = 0; I < 4; ++I) {
    At[I] =
        std::max<int64_t>(std::min<int64_t>(int32_t(Words[2 + I]), Last[I]), 0);
    IsInside &= At[I] == int32_t(Words[2 + I]) && Last[I] >= 0;
  }
  if (!IsInside && Form.Outside == SurfaceForm::Traps)
    return Gpu.fault("goes outside a surface, with cudaBoundaryModeTrap");

  if (At[1] % Size)
    return Gpu.fault("gives a surface an x that is no multiple of the " +
                     std::to_string(Size) + " bytes that it accesses");

  std::array<char, 32> Values = {};
  for (unsigned I = 0; Form.Writes && I < Form.Count; ++I)
    storeBits(&Values[I * Form.Bytes], Form.Bytes, Words[6 + I]);
  auto [Layer, X, Y, Z] = At;
  if (IsInside || Form.Outside == SurfaceForm::Clamps)
    if (char *Host = Gpu.access(
            {Location, Access::InGlobal | Access::Sampled |
                           (Form.Writes ? uint32_t(Access::Writes) : 0)},
            Image.Start + ((Layer + Z) * Format.Sides[1] + Y) * Image.RowBytes +
                X,
            Size, Form.Writes ? Values.data() : nullptr))
      std::memcpy(Form.Writes ? Host : Values.data(),
                  Form.Writes ? Values.data() : Host, Size);
  for (unsigned I = 0; I < Form.Count; ++I)
    Words[1 + I] = loadBits(&Values[I * Form.Bytes], Form.Bytes);
}

} // namespace cuda2ir::emulator
