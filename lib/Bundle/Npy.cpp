// Buffers as NumPy's .npy files. The kernel's signature decides the type, and a
// file must agree with it, unless the caller lets wider floats be rounded. A
// vector or a struct of one scalar type is that many scalars, any other struct
// is bytes, and bfloat16, which NumPy lacks, is uint16.

#include "Bundle/Inputs.h"

#include "Support/Files.h"
#include "Support/InputFiles.h"

#include <algorithm>
#include <charconv>

namespace cuda2ir {

static constexpr std::string_view Magic = "\x93NUMPY";

/// The type of all of the element's scalars, or bytes if it has no one type.
static ScalarType commonType(const ElementLayout &Element) {
  ScalarType Type = Element.Members.front().Type;
  uint64_t Bytes = 0;
  for (const ElementMember &Member : Element.Members)
    if (Member.Type == Type)
      Bytes += Member.Count * scalarInfo(Type).Size;
  return Bytes == Element.Size ? Type : ScalarType::U8;
}

static ScalarType storedType(const ElementLayout &Element) {
  ScalarType Type = commonType(Element);
  return Type == ScalarType::BF16 ? ScalarType::U16 : Type;
}

static std::string descriptorOf(ScalarType Type) {
  const ScalarInfo &Info = scalarInfo(Type);
  return std::string{Info.Size == 1 ? '|' : '<', Info.Name[0]} +
         std::to_string(Info.Size);
}

/// What stands between Open and Close, as the value of Key in the header.
static std::optional<std::string_view> valueOf(std::string_view Header,
                                               const std::string &Key,
                                               char Open, char Close) {
  size_t At = Header.find("'" + Key + "':");
  if (At != Header.npos)
    At = Header.find_first_not_of(' ', At + Key.size() + 3);
  if (At == Header.npos || Header[At] != Open)
    return std::nullopt;
  size_t End = Header.find(Close, ++At);
  if (End == Header.npos)
    return std::nullopt;
  return Header.substr(At, End - At);
}

static Result<uint64_t> countOf(std::string_view Shape) {
  uint64_t Count = 1;
  for (size_t At; (At = Shape.find_first_not_of(", ")) != Shape.npos;) {
    uint64_t Side = 0;
    auto Read =
        std::from_chars(Shape.data() + At, Shape.data() + Shape.size(), Side);
    if (Read.ec != std::errc() || (Side && Count > MaxRunBytes / Side))
      return inputError("its shape is damaged or too large");
    Count *= Side;
    Shape.remove_prefix(Read.ptr - Shape.data());
  }
  return Count;
}

static std::string roundFloats(std::string_view Data, ScalarType From,
                               ScalarType To) {
  unsigned Wide = scalarInfo(From).Size, Narrow = scalarInfo(To).Size;
  std::string Rounded(Data.size() / Wide * Narrow, '\0');
  for (size_t I = 0; I < Data.size() / Wide; ++I)
    storeBits(
        &Rounded[I * Narrow], Narrow,
        encodeFloat(To, decodeFloat(From, loadBits(&Data[I * Wide], Wide))));
  return Rounded;
}

Result<std::string> parseNpy(std::string_view File,
                             const ElementLayout &Element, bool MayRound) {
  if (File.size() < 12 || !File.starts_with(Magic))
    return inputError("it is not a .npy file");
  if (File[6] < 1 || File[6] > 3)
    return inputError("its version of the .npy format is not 1, 2 or 3");
  unsigned Width = File[6] == 1 ? 2 : 4;
  uint64_t Length = loadBits(&File[8], Width);
  File.remove_prefix(8 + Width);
  if (Length > File.size())
    return inputError("it is truncated in its header");
  std::string_view Header = File.substr(0, Length), Data = File.substr(Length);

  auto Descriptor = valueOf(Header, "descr", '\'', '\'');
  auto Shape = valueOf(Header, "shape", '(', ')');
  if (!Descriptor || !Shape)
    return inputError("it does not hold a plain array of numbers");
  if (valueOf(Header, "fortran_order", 'F', 'e') != "als")
    return inputError("it is not in C order; use numpy.ascontiguousarray");
  ScalarType Type = storedType(Element);
  const ScalarInfo &Wanted = scalarInfo(commonType(Element));
  for (ScalarType Wider : {ScalarType::F32, ScalarType::F64})
    if (MayRound && Wanted.isFloat() && scalarInfo(Wider).Size > Wanted.Size &&
        *Descriptor == descriptorOf(Wider))
      Type = Wider;
  if (*Descriptor != descriptorOf(Type))
    return inputError("its dtype is '" + std::string(*Descriptor) +
                      "', and the buffer needs '" + descriptorOf(Type) + "'");
  CUDA2IR_TRY_VALUE(Count, countOf(*Shape));
  if (uint64_t Bytes = Count * scalarInfo(Type).Size; Bytes != Data.size())
    return inputError("it is truncated or damaged: its shape takes " +
                      std::to_string(Bytes) + " bytes, and it has " +
                      std::to_string(Data.size()));
  std::string Values = Type == storedType(Element)
                           ? std::string(Data)
                           : roundFloats(Data, Type, commonType(Element));
  if (Values.empty() || Values.size() % Element.Size)
    return inputError("it must hold one or more whole elements of " +
                      std::to_string(Element.Size) + " bytes");
  return Values;
}

Result<std::string> readNpy(const std::filesystem::path &Path,
                            const ElementLayout &Element, bool MayRound) {
  noteInput(Path);
  CUDA2IR_TRY_VALUE(File, readFile(Path));
  return parseNpy(File, Element, MayRound);
}

std::string formatNpy(const ElementLayout &Element, std::string_view Bytes) {
  ScalarType Type = storedType(Element);
  uint64_t Columns = Element.Size / scalarInfo(Type).Size;
  std::string Header = "{'descr': '" + descriptorOf(Type) +
                       "', 'fortran_order': False, 'shape': (" +
                       std::to_string(Bytes.size() / Element.Size) + "," +
                       (Columns > 1 ? " " + std::to_string(Columns) : "") +
                       "), }";
  // The data starts at a multiple of 64 bytes.
  Header.append(63 - (Header.size() + 10) % 64, ' ') += '\n';
  std::string File(Magic);
  File.append({1, 0, char(Header.size()), char(Header.size() >> 8)});
  return File.append(Header).append(Bytes);
}

} // namespace cuda2ir
