#include "Bundle/Compare.h"

#include <cmath>

#include "Support/Assert.h"

namespace cuda2ir {

bool scalarsAgree(ScalarType Type, uint64_t Ours, uint64_t Reference,
                  const Tolerances &Tolerance) {
  const ScalarInfo &Info = scalarInfo(Type);
  if (Ours == Reference || !Info.isFloat())
    return Ours == Reference;
  double A = decodeFloat(Type, Ours), B = decodeFloat(Type, Reference);
  if (!std::isfinite(A) || !std::isfinite(B))
    return std::isnan(A) && std::isnan(B);
  return std::fabs(A - B) <=
         Tolerance.Absolute.value_or(Info.AbsoluteTolerance) +
             Tolerance.Relative.value_or(Info.RelativeTolerance) * std::fabs(B);
}

static bool isFinite(ScalarType Type, uint64_t Bits) {
  return !scalarInfo(Type).isFloat() || std::isfinite(decodeFloat(Type, Bits));
}

BufferComparison compareBuffer(const BufferSpec &Buffer,
                               const Tolerances &Tolerance,
                               std::string_view Input, std::string_view Ours,
                               std::string_view Reference) {
  assert(Ours.size() == Buffer.bytes() && Reference.size() == Ours.size() &&
         Input.size() == Ours.size() && "each side holds the whole buffer");
  BufferComparison Found;
  if (Ours == Input && Reference == Input)
    return Found;
  for (uint64_t Index = 0; Index < Buffer.Count; ++Index) {
    // Most of a synthetic buffer is untouched.
    constexpr uint64_t Run = 256;
    auto Part = [&](std::string_view Bytes) {
      return Bytes.substr(Index * Buffer.Element.Size,
                          Run * Buffer.Element.Size);
    };
    if (Index % Run == 0 && Part(Ours) == Part(Input) &&
        Part(Reference) == Part(Input)) {
      Index += Run - 1;
      continue;
    }
    for (const ElementMember &Member : Buffer.Element.Members) {
      unsigned Size = scalarInfo(Member.Type).Size;
      for (uint64_t I = 0; I < Member.Count; ++I) {
        uint64_t At = Index * Buffer.Element.Size + Member.Offset + I * Size;
        uint64_t Before = loadBits(&Input[At], Size);
        uint64_t A = loadBits(&Ours[At], Size);
        uint64_t B = loadBits(&Reference[At], Size);
        Found.ChangedByUs += A != Before;
        Found.ChangedByReference += B != Before;
        if (scalarsAgree(Member.Type, A, B, Tolerance)) {
          Found.Evidence +=
              A != Before && B != Before && isFinite(Member.Type, A);
          continue;
        }
        if (!Found.Mismatch)
          Found.Mismatch = {
              Buffer.Name, Index,
              Member.Path +
                  (Member.Count > 1 ? "[" + std::to_string(I) + "]" : ""),
              formatScalar(Member.Type, A), formatScalar(Member.Type, B)};
        ++Found.Mismatch->Count;
      }
    }
  }
  if (Found.Mismatch)
    Found.Mismatch->Total = Buffer.Count * countScalars(Buffer.Element);
  return Found;
}

} // namespace cuda2ir
