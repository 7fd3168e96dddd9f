#include "Bundle/Inputs.h"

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

/// Floats wrap around before consecutive integers would round to one value.
static uint64_t iotaScalar(ScalarType Type, uint64_t Position) {
  const ScalarInfo &Info = scalarInfo(Type);
  if (Info.isFloat())
    return encodeFloat(Type, Position % (uint64_t(1) << Info.Precision));
  return Type == ScalarType::Bool ? Position % 2 : Position;
}

/// Sets one member of every element. Its first scalar is number First, of Step
/// in an element.
template <typename Word>
static void fillMember(std::string &Bytes, const BufferSpec &Buffer,
                       const ElementMember &Member, uint64_t First,
                       uint64_t Step, uint64_t Stream) {
  auto Each = [&](auto Value) {
    for (uint64_t Index = 0; Index < Buffer.Count; ++Index)
      for (uint64_t I = 0; I < Member.Count; ++I)
        storeBits(&Bytes[Index * Buffer.Element.Size + Member.Offset +
                         I * sizeof(Word)],
                  sizeof(Word), Value(First + Index * Step + I));
  };
  const FillRecipe &Fill = Buffer.Fill;
  ScalarType Type = Member.Type;
  if (Fill.Kind == FillRecipe::Iota)
    return Each([&](uint64_t Position) { return iotaScalar(Type, Position); });

  FillRange Range = Fill.Range ? *Fill.Range : usualRange(Type);
  if (!scalarInfo(Type).isFloat()) {
    int64_t Low = std::ceil(Range.Low), High = std::floor(Range.High);
    return Each([=](uint64_t Position) {
      return uint64_t(Low) +
             mixBits(Stream + Position) % uint64_t(High - Low + 1);
    });
  }
  Each([=, NanPeriod = Fill.NanPeriod](uint64_t Position) {
    uint64_t Bits = mixBits(Stream + Position);
    if (NanPeriod && mixBits(Bits) % NanPeriod == 0)
      return encodeFloat(Type, NAN);
    // An explicit fma, because a compiler may or may not fuse `a * b + c`.
    double Value = std::fma(double(int64_t(Bits >> 11)) * 0x1p-53,
                            Range.High - Range.Low, Range.Low);
    return encodeFloat(Type, std::min(Value, Range.High));
  });
}

std::string makeInput(const BufferSpec &Buffer, uint64_t Seed) {
  const FillRecipe &Fill = Buffer.Fill;
  if (Fill.Kind == FillRecipe::Data)
    return Fill.Bytes;
  std::string Bytes(Buffer.bytes(), '\0');
  if (Fill.Kind == FillRecipe::Zeros)
    return Bytes;

  // Seeded by name, so that adding an argument does not change the others.
  uint64_t Stream = mixBits(Seed);
  for (unsigned char Letter : Buffer.Name)
    Stream = mixBits(Stream ^ Letter);

  uint64_t First = 0, Step = countScalars(Buffer.Element);
  for (const ElementMember &Member : Buffer.Element.Members) {
    unsigned Size = scalarInfo(Member.Type).Size;
    (Size == 1   ? fillMember<uint8_t>
     : Size == 2 ? fillMember<uint16_t>
     : Size == 4
         ? fillMember<uint32_t>
         : fillMember<uint64_t>)(Bytes, Buffer, Member, First, Step, Stream);
    First += Member.Count;
  }
  return Bytes;
}

} // namespace cuda2ir
