// `tex` and `tld4`.

#include "Emulator/Execution/EmulatedGpu.h"
#include "Emulator/Execution/Routines.h"

namespace cuda2ir::emulator {

void readTexture(EmulatedGpu &Gpu, uint32_t Location, uint64_t *Words) {
  auto Form = formOf<TextureForm>(Words);
  if (Words[1] - 1 >= Gpu.Textures.size())
    return Gpu.fault("reads through what is not a texture object");
  const Texture &Image = Gpu.Textures[Words[1] - 1];
  if (Image.Format.IsBuffer != (Form.Kind == TextureForm::Fetches))
    return EmulatedGpu::giveUp(
        Gpu, Image.Format.IsBuffer
                 ? "floating-point coordinates on a texture that is a 'buffer'"
                 : "tex1Dfetch on a texture that is not a 'buffer'");
  Sampler From(Image, [&](uint64_t Address, unsigned Size) {
    return Gpu.access({Location, Access::InGlobal | Access::Sampled}, Address,
                      Size);
  });
  TexturePoint Point{Form.Dimensions, {}, uint32_t(Words[2])};
  for (unsigned Axis = 0; Axis < Form.Dimensions; ++Axis)
    Point.Coordinates[Axis] = std::bit_cast<float>(uint32_t(Words[3 + Axis]));
  std::ranges::copy(
      Form.Kind == TextureForm::Fetches   ? From.fetch(int32_t(Words[3]))
      : Form.Kind == TextureForm::Gathers ? From.gather(Point, Form.Channel)
                                          : From.sample(Point),
      Words + 1);
}

} // namespace cuda2ir::emulator
