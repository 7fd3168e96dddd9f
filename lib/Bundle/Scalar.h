// The numbers that buffers are made of. A value travels as its bits, in the low
// end of a uint64_t, so that NaN payloads and 64-bit integers survive, and so
// that the host needs no half-precision type.

#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

namespace cuda2ir {

static_assert(std::endian::native == std::endian::little,
              "buffers are copied to and from the GPU as they are");

enum class ScalarType {
  Bool,
  I8,
  I16,
  I32,
  I64,
  U8,
  U16,
  U32,
  U64,
  F16,
  BF16,
  F32,
  F64
};

struct ScalarInfo {
  const char *Name; ///< As manifests and messages spell it.
  unsigned Size;
  bool IsSigned;
  unsigned Precision; ///< Bits of significand; 0 for an integer.
  double Lowest, Highest;
  double RelativeTolerance, AbsoluteTolerance;

  bool isFloat() const { return Precision != 0; }
};

const ScalarInfo &scalarInfo(ScalarType Type);
std::optional<ScalarType> scalarTypeNamed(std::string_view Name);

inline uint64_t loadBits(const char *From, unsigned Size) {
  uint64_t Bits = 0;
  std::memcpy(&Bits, From, Size);
  return Bits;
}
inline void storeBits(char *To, unsigned Size, uint64_t Bits) {
  std::memcpy(To, &Bits, Size);
}

/// Rounds to the nearest value of a floating-point type, ties to even.
uint64_t encodeFloat(ScalarType Type, double Value);
double decodeFloat(ScalarType Type, uint64_t Bits);

/// With enough digits to tell any two values of the type apart.
std::string formatScalar(ScalarType Type, uint64_t Bits);

/// One step of SplitMix64. The bundle format fixes this function.
inline uint64_t mixBits(uint64_t X) {
  X += 0x9e3779b97f4a7c15;
  X = (X ^ (X >> 30)) * 0xbf58476d1ce4e5b9;
  X = (X ^ (X >> 27)) * 0x94d049bb133111eb;
  return X ^ (X >> 31);
}

} // namespace cuda2ir
