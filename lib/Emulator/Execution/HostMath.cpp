#include "Emulator/Execution/HostMath.h"

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>
#include <numbers>

namespace cuda2ir::emulator::host {
namespace {

struct Layout {
  int Exponent, Fraction;

  int leastExponent() const { return 2 - (1 << (Exponent - 1)); }
  uint32_t sign() const { return 1u << (Exponent + Fraction); }
  uint32_t infinity() const { return sign() - (1u << Fraction); }
};

Layout layoutOf(Format Which) {
  constexpr Layout Layouts[] = {{5, 10}, {8, 7}, {8, 23},
                                {8, 10}, {4, 3}, {5, 2}};
  return Layouts[static_cast<uint32_t>(Which)];
}

/// E4M3 has no infinity, and spends that exponent on numbers.
uint32_t largest(Format Which) {
  return Which == Format::E4M3 ? 0x7e : layoutOf(Which).infinity() - 1;
}

class RoundingScope {
public:
  explicit RoundingScope(Rounding Mode) {
    std::fesetround(Mode == Rounding::Zero   ? FE_TOWARDZERO
                    : Mode == Rounding::Down ? FE_DOWNWARD
                    : Mode == Rounding::Up   ? FE_UPWARD
                                             : FE_TONEAREST);
  }
  ~RoundingScope() { std::fesetround(FE_TONEAREST); }
};

/// Keeps the digits that a double has, and sets the last if any is lost.
double keepOdd(uint64_t Magnitude) {
  int Lost = std::max(64 - std::countl_zero(Magnitude) - 53, 0);
  uint64_t Kept = Magnitude >> Lost;
  return static_cast<double>((Kept | (Kept << Lost != Magnitude)) << Lost);
}

/// The GPU first turns an angle into revolutions, as a float.
double reduceAngle(float X) {
  constexpr float PerRadian = std::numbers::inv_pi_v<float> / 2;
  double Turns = std::bit_cast<float>(
      narrow(double{X} * PerRadian, Format::F32, Rounding::Zero, false));
  return std::fmod(Turns, 1) * 2 * std::numbers::pi;
}

} // namespace

float widen(uint32_t Bits, Format From) {
  Layout L = layoutOf(From);
  uint32_t Magnitude = Bits & (L.sign() - 1);
  float Result = Magnitude == L.infinity() ? INFINITY : NAN;
  if (Magnitude <= largest(From))
    // In a float's place the fields are right but for the exponent's bias.
    Result = std::bit_cast<float>(Magnitude << (23 - L.Fraction)) *
             std::bit_cast<float>((253 + L.leastExponent()) << 23);
  return Bits & L.sign() ? -Result : Result;
}

uint32_t narrow(double X, Format To, Rounding Mode, uint32_t Finite) {
  Layout L = layoutOf(To);
  int Padding = To == Format::TF32 ? 13 : 0;
  if (std::isnan(X))
    return (L.sign() - 1) << Padding;

  auto Bits = std::bit_cast<uint64_t>(X);
  bool Negative = std::signbit(X);
  int Biased = static_cast<int>(Bits >> 52 & 0x7ff);
  uint64_t Digits = (Bits << 12 >> 12) | uint64_t{Biased != 0} << 52;
  int Above = Biased - 1023 - L.leastExponent();
  int Lost = std::min(52 - L.Fraction - std::min(Above, 0), 63);
  uint64_t Kept = Digits >> Lost, Rest = Digits - (Kept << Lost);
  uint64_t Half = uint64_t{1} << (Lost - 1);

  bool Outward = Mode == (Negative ? Rounding::Down : Rounding::Up);
  bool Nearest = Mode == Rounding::Nearest || Mode == Rounding::NearestAway;
  if (Nearest)
    Kept += Rest > Half ||
            (Rest == Half && (Kept & 1 || Mode == Rounding::NearestAway));
  else
    Kept += Outward && Rest;
  uint64_t Magnitude =
      (static_cast<uint64_t>(std::max(Above, 0)) << L.Fraction) + Kept;
  if (Magnitude > largest(To))
    Magnitude =
        largest(To) + (!Finite && (Nearest || Outward || std::isinf(X)));
  return static_cast<uint32_t>(Magnitude | (Negative ? L.sign() : 0))
         << Padding;
}

double oddSum(double X, double Y, Rounding Mode) {
  double Sum = X + Y;
  if (Sum == 0 && Mode == Rounding::Down)
    return std::signbit(X) || std::signbit(Y) ? -0.0 : 0.0;
  double OfY = Sum - X, Error = (X - (Sum - OfY)) + (Y - OfY);
  if (!std::isfinite(Sum) || Error == 0)
    return Sum;
  bool TooLarge = std::signbit(Error) != std::signbit(Sum);
  return std::bit_cast<double>((std::bit_cast<uint64_t>(Sum) - TooLarge) | 1);
}

double oddInteger(uint64_t Bits, uint32_t Signed) {
  return Signed && Bits >> 63 ? -keepOdd(-Bits) : keepOdd(Bits);
}

// Volatile keeps the arithmetic from moving to where the rounding mode is
// unset.
double directed(Basic What, double X, double Y, double Z, Rounding Mode) {
  RoundingScope Scope(Mode);
  volatile double First = X;
  volatile double Result = What == Basic::Add        ? First + Y
                           : What == Basic::Multiply ? First * Y
                           : What == Basic::Fma      ? std::fma(First, Y, Z)
                           : What == Basic::Divide   ? First / Y
                                                     : std::sqrt(First);
  return Result;
}

double directedInteger(uint64_t Bits, uint32_t Signed, Rounding Mode) {
  double High = Signed ? static_cast<double>(static_cast<int64_t>(Bits) >> 32)
                       : static_cast<double>(Bits >> 32);
  return directed(Basic::Add, High * 0x1p32, static_cast<uint32_t>(Bits), 0,
                  Mode);
}

// By way of double, so that the result hardly depends on the C library.
float sine(float X) { return static_cast<float>(std::sin(reduceAngle(X))); }
float cosine(float X) { return static_cast<float>(std::cos(reduceAngle(X))); }
static double radians(float Turns) {
  return 2 * std::numbers::pi * std::remainder(Turns, 1.0);
}
float sineOfTurns(float X) { return static_cast<float>(std::sin(radians(X))); }
float cosineOfTurns(float X) {
  return static_cast<float>(std::cos(radians(X)));
}
float exp2(float X) { return static_cast<float>(std::exp2(double{X})); }
float log2(float X) { return static_cast<float>(std::log2(double{X})); }
float tanh(float X) { return static_cast<float>(std::tanh(double{X})); }

uint32_t permuteBytes(uint32_t Low, uint32_t High, uint32_t Selectors) {
  uint64_t Bytes = uint64_t{High} << 32 | Low;
  uint32_t Result = 0;
  for (unsigned I = 0; I < 4; ++I, Selectors >>= 4) {
    uint32_t Byte = Bytes >> (Selectors & 7) * 8 & 0xff;
    Result |= (Selectors & 8 ? (Byte >> 7) * 0xff : Byte) << I * 8;
  }
  return Result;
}

uint32_t findNthSet(uint32_t Mask, uint32_t Base, int32_t Offset) {
  if (Offset == 0)
    return Base < 32 && Mask >> Base & 1 ? Base : UINT32_MAX;
  int Step = Offset > 0 ? 1 : -1;
  for (uint32_t At = Base; At < 32; At += Step)
    if (Mask >> At & 1 && (Offset -= Step) == 0)
      return At;
  return UINT32_MAX;
}

} // namespace cuda2ir::emulator::host
