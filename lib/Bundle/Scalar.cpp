#include "Bundle/Scalar.h"

#include <algorithm>
#include <cfloat>
#include <charconv>
#include <cmath>

namespace cuda2ir {

// In the order of ScalarType. The 16-bit tolerances allow two units in the last
// place, since one rounding can already tip a result by one.
static constexpr ScalarInfo Scalars[] = {
    {"bool", 1, false, 0, 0, 1},
    {"i8", 1, true, 0, INT8_MIN, INT8_MAX},
    {"i16", 2, true, 0, INT16_MIN, INT16_MAX},
    {"i32", 4, true, 0, INT32_MIN, INT32_MAX},
    {"i64", 8, true, 0, -0x1p63, 0x1p63},
    {"u8", 1, false, 0, 0, UINT8_MAX},
    {"u16", 2, false, 0, 0, UINT16_MAX},
    {"u32", 4, false, 0, 0, UINT32_MAX},
    {"u64", 8, false, 0, 0, 0x1p64},
    {"f16", 2, true, 11, -65504, 65504, 2e-3, 1e-4},
    {"bf16", 2, true, 8, -0x1.fep127, 0x1.fep127, 1.6e-2, 1e-3},
    {"f32", 4, true, 24, -FLT_MAX, FLT_MAX, 1e-5, 1e-6},
    {"f64", 8, true, 53, -DBL_MAX, DBL_MAX, 1e-12, 1e-13},
};

const ScalarInfo &scalarInfo(ScalarType Type) { return Scalars[int(Type)]; }

std::optional<ScalarType> scalarTypeNamed(std::string_view Name) {
  for (const ScalarInfo &Info : Scalars)
    if (Name == Info.Name)
      return ScalarType(&Info - Scalars);
  return std::nullopt;
}

namespace {
/// Half and bfloat16 differ only in where the exponent ends.
struct ShortFloat {
  explicit ShortFloat(ScalarType Type)
      : FractionBits(scalarInfo(Type).Precision - 1),
        Bias((1 << (14 - FractionBits)) - 1),
        Infinity((2 * Bias + 1) << FractionBits) {}

  uint64_t encode(double Value) const {
    int Sign = std::signbit(Value) ? 0x8000 : 0;
    if (std::isnan(Value))
      return Infinity | 1 << (FractionBits - 1);
    if (Value == 0)
      return Sign;
    if (std::ilogb(Value) > Bias)
      return Sign | Infinity;
    int Exponent = std::max(std::ilogb(Value), 1 - Bias);
    int Significand = int(
        std::nearbyint(std::ldexp(std::fabs(Value), FractionBits - Exponent)));
    // The leading one, and any carry from rounding, add to the exponent field.
    return Sign | (((Exponent + Bias - 1) << FractionBits) + Significand);
  }

  double decode(uint64_t Bits) const {
    int Magnitude = Bits & 0x7fff;
    int Field = std::max(Magnitude >> FractionBits, 1);
    double Value = std::ldexp(Magnitude - ((Field - 1) << FractionBits),
                              Field - Bias - FractionBits);
    if (Magnitude >= Infinity)
      Value = Magnitude == Infinity ? INFINITY : NAN;
    return Bits & 0x8000 ? -Value : Value;
  }

  int FractionBits, Bias, Infinity;
};
} // namespace

uint64_t encodeFloat(ScalarType Type, double Value) {
  if (Type == ScalarType::F64)
    return std::bit_cast<uint64_t>(Value);
  if (Type == ScalarType::F32)
    return std::bit_cast<uint32_t>(float(Value));
  return ShortFloat(Type).encode(Value);
}

double decodeFloat(ScalarType Type, uint64_t Bits) {
  if (Type == ScalarType::F64)
    return std::bit_cast<double>(Bits);
  if (Type == ScalarType::F32)
    return std::bit_cast<float>(uint32_t(Bits));
  return ShortFloat(Type).decode(Bits);
}

std::string formatScalar(ScalarType Type, uint64_t Bits) {
  const ScalarInfo &Info = scalarInfo(Type);
  if (!Info.isFloat()) {
    unsigned Unused = 64 - 8 * Info.Size;
    return Info.IsSigned ? std::to_string(int64_t(Bits << Unused) >> Unused)
                         : std::to_string(Bits);
  }
  double Value = decodeFloat(Type, Bits);
  char Text[32];
  auto Written = Type == ScalarType::F64
                     ? std::to_chars(Text, std::end(Text), Value)
                     : std::to_chars(Text, std::end(Text), float(Value));
  return {Text, Written.ptr};
}

} // namespace cuda2ir
