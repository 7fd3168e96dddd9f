#include "Core/Inputs.h"

#include <algorithm>
#include <cmath>

namespace cuda2ir {

/// Both signs, since a lost sign is a common miscompile; and small, so that
/// sums and products seldom overflow.
static FillRange usualRange(ScalarType Type) {
  const ScalarInfo &Info = scalarInfo(Type);
  if (Type == ScalarType::Bool)
    return {0, 1};
  if (Info.isFloat())
    return {-1, 1};
  return Info.IsSigned ? FillRange{-128, 127} : FillRange{0, 255};
}

static uint64_t randomScalar(ScalarType Type, FillRange Range, uint64_t Bits) {
  if (scalarInfo(Type).isFloat()) {
    // An explicit fma, because a compiler may or may not fuse `a * b + c`.
    double Value = std::fma(double(Bits >> 11) * 0x1p-53,
                            Range.High - Range.Low, Range.Low);
    return encodeFloat(Type, std::min(Value, Range.High));
  }
  int64_t Low = std::ceil(Range.Low), High = std::floor(Range.High);
  return uint64_t(Low) + Bits % uint64_t(High - Low + 1);
}

/// Floats wrap where they could no longer tell neighbours apart.
static uint64_t iotaScalar(ScalarType Type, uint64_t Position) {
  const ScalarInfo &Info = scalarInfo(Type);
  if (Info.isFloat())
    return encodeFloat(Type, Position % (uint64_t(1) << Info.Precision));
  return Type == ScalarType::Bool ? Position % 2 : Position;
}

std::string makeInput(const BufferSpec &Buffer, uint64_t Seed) {
  const FillRecipe &Fill = Buffer.Fill;
  if (Fill.Kind == FillRecipe::Data)
    return Fill.Bytes;
  std::string Bytes(Buffer.bytes(), '\0');
  if (Fill.Kind == FillRecipe::Zeros)
    return Bytes;

  // By name, so that adding an argument leaves the others' values alone.
  uint64_t Stream = mixBits(Seed);
  for (unsigned char Letter : Buffer.Name)
    Stream = mixBits(Stream ^ Letter);

  uint64_t Position = 0;
  for (uint64_t At = 0; At < Bytes.size(); At += Buffer.Element.Size)
    for (const ElementMember &Member : Buffer.Element.Members) {
      unsigned Size = scalarInfo(Member.Type).Size;
      FillRange Range = Fill.Range ? *Fill.Range : usualRange(Member.Type);
      uint64_t NanPeriod =
          scalarInfo(Member.Type).isFloat() ? Fill.NanPeriod : 0;
      for (uint64_t I = 0; I < Member.Count; ++I, ++Position) {
        uint64_t Bits = mixBits(Stream + Position);
        storeBits(&Bytes[At + Member.Offset + I * Size], Size,
                  Fill.Kind == FillRecipe::Iota
                      ? iotaScalar(Member.Type, Position)
                  : NanPeriod && mixBits(Bits) % NanPeriod == 0
                      ? encodeFloat(Member.Type, NAN)
                      : randomScalar(Member.Type, Range, Bits));
      }
    }
  return Bytes;
}

} // namespace cuda2ir
