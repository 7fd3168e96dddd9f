// The arithmetic that emulated code leaves to this program: formats
// that the CPU may lack, directed rounding and the GPU's approximations.

#pragma once

#include <cstdint>

namespace cuda2ir::emulator {

enum class Format : uint32_t { F16, BF16, F32, TF32, E4M3, E5M2, F64 };
enum class Rounding : uint32_t { Nearest, Zero, Down, Up, NearestAway };

namespace host {

/// The value of a number narrower than a float.
float widen(uint32_t Bits, Format From);

/// Rounds to a format narrower than a double. With Finite, what overflows gives
/// the largest number.
uint32_t narrow(double X, Format To, Rounding Mode, uint32_t Finite);

/// These round to odd, which `narrow` can round again without harm. Mode only
/// decides the sign of a zero.
double oddSum(double X, double Y, Rounding Mode);
double oddInteger(uint64_t Bits, uint32_t Signed);

enum class Basic : uint32_t { Add, Multiply, Fma, Divide, Root };
double directed(Basic What, double X, double Y, double Z, Rounding Mode);
double directedInteger(uint64_t Bits, uint32_t Signed, Rounding Mode);

float sine(float X);
float cosine(float X);
float sineOfTurns(float X);
float cosineOfTurns(float X);
float exp2(float X);
float log2(float X);
float tanh(float X);

/// `prmt` and `fns`.
uint32_t permuteBytes(uint32_t Low, uint32_t High, uint32_t Selectors);
uint32_t findNthSet(uint32_t Mask, uint32_t Base, int32_t Offset);

} // namespace host
} // namespace cuda2ir::emulator
