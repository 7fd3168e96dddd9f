#include "Validate/Values.h"

#include <charconv>
#include <cmath>

namespace cuda2ir {

static std::string quote(std::string_view Text) {
  return "'" + std::string(Text) + "'";
}

static bool consume(std::string_view &Text, std::string_view Prefix) {
  if (!Text.starts_with(Prefix))
    return false;
  Text.remove_prefix(Prefix.size());
  return true;
}

std::string_view trimSpaces(std::string_view Text) {
  while (consume(Text, " "))
    continue;
  return Text.substr(0, Text.find_last_not_of(' ') + 1);
}

static Result<uint64_t> parseInteger(std::string_view Text, ScalarType Type) {
  const ScalarInfo &Info = scalarInfo(Type);
  std::string_view Digits = Text;
  bool IsNegative = !consume(Digits, "+") && consume(Digits, "-");
  int Base = consume(Digits, "0x") || consume(Digits, "0X") ? 16 : 10;
  uint64_t Magnitude = 0;
  const char *End = Digits.data() + Digits.size();
  auto Read = std::from_chars(Digits.data(), End, Magnitude, Base);
  if (Read.ec == std::errc::invalid_argument || Read.ptr != End)
    return usageError(quote(Text) + " is not an integer");

  uint64_t Mask = UINT64_MAX >> (64 - 8 * Info.Size);
  uint64_t Highest = Mask >> Info.IsSigned;
  uint64_t Deepest = Info.IsSigned ? Highest + 1 : 0;
  if (Read.ec != std::errc() || Magnitude > (IsNegative ? Deepest : Highest))
    return usageError(std::string(Text) + " is out of range (" +
                      formatScalar(Type, Deepest) + " to " +
                      formatScalar(Type, Highest) + ")");
  return (IsNegative ? -Magnitude : Magnitude) & Mask;
}

static Result<double> parseReal(std::string_view Text) {
  std::string_view Digits = Text;
  if (!Digits.starts_with("+-"))
    consume(Digits, "+");
  // People copy `0.5f` from their source.
  if (Digits.ends_with('f') && Digits.find('.') != std::string_view::npos)
    Digits.remove_suffix(1);
  double Value = 0;
  const char *End = Digits.data() + Digits.size();
  auto Read = std::from_chars(Digits.data(), End, Value);
  if (Read.ec == std::errc::invalid_argument || Read.ptr != End)
    return usageError(quote(Text) + " is not a number");
  if (Read.ec != std::errc())
    return usageError(std::string(Text) + " is out of range");
  return Value;
}

Result<uint64_t> parseScalar(std::string_view Text, ScalarType Type) {
  Text = trimSpaces(Text);
  if (Type == ScalarType::Bool) {
    bool IsTrue = Text == "true" || Text == "1";
    if (!IsTrue && Text != "false" && Text != "0")
      return usageError(quote(Text) + " is not true, false, 1 or 0");
    return uint64_t(IsTrue);
  }
  if (!scalarInfo(Type).isFloat())
    return parseInteger(Text, Type);
  CUDA2IR_TRY_VALUE(Value, parseReal(Text));
  uint64_t Bits = encodeFloat(Type, Value);
  double Stored = decodeFloat(Type, Bits);
  if (std::isinf(Stored) != std::isinf(Value) || (Stored == 0) != (Value == 0))
    return usageError(std::string(Text) + " is out of range for " +
                      scalarInfo(Type).Name);
  return Bits;
}

Result<Dim3> parseDim3(std::string_view Text) {
  Dim3 Sides;
  for (uint32_t *Side : {&Sides.X, &Sides.Y, &Sides.Z}) {
    size_t Comma = Text.find(',');
    auto Value = parseScalar(Text.substr(0, Comma), ScalarType::U32);
    if (!Value || *Value == 0)
      break;
    *Side = *Value;
    if (Comma == std::string_view::npos)
      return Sides;
    Text.remove_prefix(Comma + 1);
  }
  return usageError("expected X, X,Y or X,Y,Z, each from 1 to 4294967295");
}

std::string formatOption(const Sides &Shape) {
  std::string Text;
  for (uint64_t Side : Shape)
    Text += (Text.empty() ? "" : ",") + std::to_string(Side);
  while (Text.ends_with(",1"))
    Text.resize(Text.size() - 2);
  return Text;
}

Result<double> parseTolerance(std::string_view Text) {
  CUDA2IR_TRY_VALUE(Value, parseReal(trimSpaces(Text)));
  if (!std::isfinite(Value) || Value < 0)
    return usageError("a tolerance must be finite and not negative");
  return Value;
}

static Result<FillRecipe> parseFill(std::string_view Text) {
  if (Text.empty() || Text == ":random")
    return FillRecipe{FillRecipe::Random};
  if (Text == ":zeros")
    return FillRecipe{FillRecipe::Zeros};
  if (Text == ":iota")
    return FillRecipe{FillRecipe::Iota};
  std::string_view Bounds = Text;
  if (Text.ends_with(')') && consume(Bounds, ":nans(")) {
    Bounds.remove_suffix(1);
    auto Period = parseScalar(Bounds, ScalarType::U64);
    if (!Period || *Period == 0)
      return usageError(
          "':nans(N)' makes one value in N a NaN, so N is 1 or more");
    return FillRecipe{FillRecipe::Random, {}, "", *Period};
  }
  if (!consume(Bounds, ":random(") || !Bounds.ends_with(')') ||
      Bounds.find(',') == std::string_view::npos)
    return usageError(quote(Text) + " is not one of :zeros, :iota, :random, "
                                    ":random(LOW,HIGH) and :nans(N)");
  Bounds.remove_suffix(1);
  size_t Comma = Bounds.find(',');
  CUDA2IR_TRY_VALUE(Low, parseReal(trimSpaces(Bounds.substr(0, Comma))));
  CUDA2IR_TRY_VALUE(High, parseReal(trimSpaces(Bounds.substr(Comma + 1))));
  return FillRecipe{FillRecipe::Random, FillRange{Low, High}};
}

Result<BufferSpec> parseBuffer(std::string_view Text) {
  if (!consume(Text, "[") || Text.find(']') == std::string_view::npos)
    return usageError("expected a buffer, such as [1000] or [1000]:zeros");
  size_t Close = Text.find(']');
  auto Count = parseScalar(Text.substr(0, Close), ScalarType::U64);
  if (!Count || *Count == 0)
    return usageError(quote(Text.substr(0, Close)) +
                      " is not a number of elements, which is 1 or more");
  CUDA2IR_TRY_VALUE(Fill, parseFill(Text.substr(Close + 1)));
  return BufferSpec{"", {}, *Count, Fill};
}

Result<ElementAddress> parseAddress(std::string_view Text) {
  if (!consume(Text, "&") || Text.empty())
    return usageError("expected an address, such as &a or &a[16]");
  size_t Open = Text.rfind('[');
  if (!Text.ends_with(']') || Open == std::string_view::npos)
    return ElementAddress{std::string(trimSpaces(Text))};
  std::string_view Digits = Text.substr(Open + 1, Text.size() - Open - 2);
  auto Index = parseScalar(Digits, ScalarType::U64);
  if (!Index)
    return usageError(quote(Digits) + " is not an index, which is 0 or more");
  return ElementAddress{std::string(trimSpaces(Text.substr(0, Open))), *Index};
}

} // namespace cuda2ir
