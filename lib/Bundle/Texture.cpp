#include "Bundle/Texture.h"

#include <charconv>
#include <utility>

namespace cuda2ir {

/// Removes and returns the text before the next Separator.
static std::string_view takeUntil(std::string_view &Text, char Separator) {
  std::string_view First = Text.substr(0, Text.find(Separator));
  Text.remove_prefix(std::min(Text.size(), First.size() + 1));
  while (First.starts_with(' '))
    First.remove_prefix(1);
  return First;
}

static bool parseCount(std::string_view Text, uint32_t Most, uint32_t &Count) {
  auto [End, Error] = std::from_chars(Text.begin(), Text.end(), Count);
  return Error == std::errc() && End == Text.end() && Count && Count <= Most;
}

static bool parseTexel(std::string_view Text, TextureFormat &Format) {
  using enum ScalarType;
  constexpr std::pair<std::string_view, ScalarType> Types[] = {
      {"char", I8}, {"uchar", U8}, {"short", I16}, {"ushort", U16},
      {"int", I32}, {"uint", U32}, {"half", F16},  {"float", F32}};
  if (Text.ends_with('2') || Text.ends_with('4')) {
    Format.Channels = Text.back() - '0';
    Text.remove_suffix(1);
  }
  for (auto [Name, Type] : Types)
    if (Name == Text) {
      Format.Channel = Type;
      return true;
    }
  return false;
}

static bool parseSides(std::string_view Text, TextureFormat &Format) {
  Format.Dimensions = std::ranges::count(Text, 'x') + 1;
  // The limits of every GPU that CUDA supports. Only a buffer may be so wide.
  constexpr uint32_t Most[] = {1 << 27, 1 << 16, 1 << 14};
  for (unsigned Axis = 0; Axis < Format.Dimensions; ++Axis)
    if (Format.Dimensions > 3 ||
        !parseCount(takeUntil(Text, 'x'), Most[Format.Dimensions - 1],
                    Format.Sides[Axis]))
      return false;
  return true;
}

static bool parseMode(std::string_view Word, TextureFormat &Format) {
  constexpr std::string_view Modes[] = {"wrap", "clamp", "mirror", "border"};
  if (const auto *Mode = std::ranges::find(Modes, Word);
      Mode != std::end(Modes))
    Format.Modes.fill(AddressMode(Mode - Modes));
  else if (Word == "point" || Word == "linear")
    Format.Interpolates = Word == "linear";
  else if (Word == "normalized")
    Format.HasNormalizedCoordinates = true;
  else if (Word == "as-float")
    Format.ReadsNormalized = true;
  else if (Word == "buffer")
    Format.IsBuffer = true;
  else
    return takeUntil(Word, '=') == "layers" &&
           parseCount(Word, 2048, Format.Layers);
  return true;
}

static Status check(const TextureFormat &Format) {
  const ScalarInfo &Channel = scalarInfo(Format.Channel);
  if (Format.ReadsNormalized && (Channel.isFloat() || Channel.Size > 2))
    return usageError("'as-float' needs integers of 8 or 16 bits");
  if (Format.Interpolates && !Channel.isFloat() && !Format.ReadsNormalized)
    return usageError("'linear' needs floats, or 'as-float'");
  if (Format.Layers && Format.Dimensions == 3)
    return usageError("a texture of three dimensions has no layers");
  if (Format.IsBuffer &&
      (Format.Dimensions > 1 || Format.Layers || Format.Interpolates ||
       Format.HasNormalizedCoordinates ||
       Format.Modes != TextureFormat().Modes))
    return usageError("a 'buffer' has one dimension, and no mode but "
                      "'as-float'");
  return success();
}

Result<TextureFormat> parseTexture(std::string_view Text) {
  TextureFormat Format;
  if (!parseTexel(takeUntil(Text, ','), Format))
    return usageError("a texture begins with its type, such as float, int2 "
                      "or uchar4");
  if (!parseSides(takeUntil(Text, ','), Format))
    return usageError("a texture's type is followed by its size, such as "
                      "64x32, within a GPU's limits");
  while (!Text.empty())
    if (std::string_view Word = takeUntil(Text, ','); !parseMode(Word, Format))
      return usageError("'" + std::string(Word) +
                        "' is not one of point, linear, clamp, border, wrap, "
                        "mirror, normalized, as-float, buffer and layers=N");
  CUDA2IR_TRY(check(Format));
  return Format;
}

} // namespace cuda2ir
