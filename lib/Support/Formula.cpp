#include "Support/Formula.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <unordered_set>

namespace cuda2ir {

static_assert(std::numeric_limits<Numeric>::digits >= 64);
__extension__ using Wide = __int128;
__extension__ using UnsignedWide = unsigned __int128;

/// Bounds the recursion of everything that walks a formula.
static constexpr unsigned MaxDepth = 256;

std::span<const std::string_view> formulaKindNames() {
  static constexpr std::string_view Names[] = {
      "constant", "free", "state", "opaque", "undefined", "cast", "ceil",
      "floor",    "sqrt", "log2",  "add",    "sub",       "mul",  "div",
      "rem",      "shl",  "shr",   "and",    "or",        "xor",  "min",
      "max",      "less", "equal", "select"};
  static_assert(std::size(Names) == Formula::Select + 1);
  return Names;
}

static Wide wrap(Wide Value, NumberType Type) {
  unsigned Unused = 128 - Type.Bits;
  UnsignedWide High = UnsignedWide(Value) << Unused;
  return Type.Kind == NumberType::Signed ? Wide(High) >> Unused
                                         : Wide(High >> Unused);
}

static std::optional<Numeric> convertTo(NumberType Type, Numeric Value,
                                        bool Wraps) {
  if (Type == BoolType)
    return Value != 0;
  if (Type.Kind == NumberType::Real) {
    Numeric Rounded = Type.Bits == 32 ? float(Value) : double(Value);
    return std::isfinite(Rounded) ? std::optional(Rounded) : std::nullopt;
  }
  if (!(std::abs(Value) < 0x1p100L))
    return std::nullopt;
  Wide Whole = Wide(Value), Wrapped = wrap(Whole, Type);
  return Wraps || Wrapped == Whole ? std::optional(Numeric(Wrapped))
                                   : std::nullopt;
}

static std::optional<Wide> applyToIntegers(const Formula &F, Wide A, Wide B) {
  bool IsShift = F.Kind == Formula::Shl || F.Kind == Formula::Shr;
  if (IsShift ? B < 0 || B >= F.Type.Bits
              : !B && (F.Kind == Formula::Div || F.Kind == Formula::Rem))
    return std::nullopt;
  switch (F.Kind) {
  case Formula::Add:
    return A + B;
  case Formula::Sub:
    return A - B;
  case Formula::Mul:
    return Wide(UnsignedWide(A) * UnsignedWide(B));
  case Formula::Div:
    return A / B;
  case Formula::Rem:
    return A % B;
  case Formula::Shl:
    return A << B;
  case Formula::Shr:
    return A >> B;
  case Formula::And:
    return A & B;
  case Formula::Or:
    return A | B;
  case Formula::Xor:
    return A ^ B;
  default:
    return std::nullopt;
  }
}

static Numeric applyToReals(const Formula &F, double A, double B) {
  switch (F.Kind) {
  case Formula::Ceil:
    return std::ceil(A);
  case Formula::Floor:
    return std::floor(A);
  case Formula::Sqrt:
    return std::sqrt(A);
  case Formula::Log2:
    return std::log2(A);
  case Formula::Add:
    return A + B;
  case Formula::Sub:
    return A - B;
  case Formula::Mul:
    return A * B;
  case Formula::Div:
    return A / B;
  default:
    return NAN;
  }
}

/// With one operand, B is A.
static std::optional<Numeric> apply(const Formula &F, Numeric A, Numeric B) {
  switch (F.Kind) {
  case Formula::Cast:
    return convertTo(F.Type, A, F.Operands[0]->Type.Kind != NumberType::Real);
  case Formula::Min:
    return std::min(A, B);
  case Formula::Max:
    return std::max(A, B);
  case Formula::Less:
    return A < B;
  case Formula::Equal:
    return A == B;
  default:
    break;
  }
  if (F.Type.Kind == NumberType::Real)
    return convertTo(F.Type, applyToReals(F, double(A), double(B)), false);
  if (!(std::abs(A) <= 0x1p64L && std::abs(B) <= 0x1p64L))
    return std::nullopt;
  std::optional<Wide> Exact = applyToIntegers(F, Wide(A), Wide(B));
  if (!Exact ||
      (F.Type.Kind == NumberType::Signed && wrap(*Exact, F.Type) != *Exact))
    return std::nullopt;
  return Numeric(wrap(*Exact, F.Type));
}

static FormulaRef finish(Formula F) {
  auto Mix = [&](size_t More) {
    F.Hash = (F.Hash ^ More ^ F.Hash >> 29) * 0x9e3779b97f4a7c15;
  };
  Mix(F.Kind << 16 | F.Type.Kind << 8 | F.Type.Bits);
  Mix(std::hash<Numeric>()(F.Value));
  Mix(std::hash<std::string>()(F.Name));
  for (const FormulaRef &Operand : F.Operands) {
    Mix(Operand->Hash);
    F.Depth = std::max(F.Depth, Operand->Depth + 1);
  }
  return F.Depth > MaxDepth ? nullptr : std::make_shared<Formula>(std::move(F));
}

FormulaRef makeLeaf(Formula::KindType Kind, NumberType Type, Numeric Value,
                    std::string Name) {
  return finish({Kind, Type, Value, std::move(Name)});
}

FormulaRef makeFormula(Formula::KindType Kind, NumberType Type,
                       std::vector<FormulaRef> Operands) {
  size_t Count = Kind == Formula::Select ? 3 : Kind >= Formula::Add ? 2 : 1;
  if (Operands.size() != Count || std::ranges::count(Operands, nullptr))
    return nullptr;
  std::optional<Numeric> First = constantOf(Operands[0]),
                         Last = constantOf(Operands.back());
  if (Kind == Formula::Cast && Operands[0]->Type == Type)
    return Operands[0];
  if (Kind == Formula::Select && (First || Operands[1] == Operands[2] ||
                                  (Last && Last == constantOf(Operands[1]))))
    return Operands[First == 0 ? 2 : 1];
  Formula Made{Kind, Type, 0, "", std::move(Operands)};
  if (!First || !Last)
    return finish(std::move(Made));
  std::optional<Numeric> Folded = apply(Made, *First, *Last);
  return Folded ? makeLeaf(Formula::Constant, Type, *Folded) : nullptr;
}

FormulaRef makeNot(const FormulaRef &Condition) {
  return makeFormula(Formula::Equal, BoolType,
                     {Condition, makeLeaf(Formula::Constant, BoolType, 0)});
}

std::optional<Numeric> constantOf(const FormulaRef &F) {
  return F && F->Kind == Formula::Constant ? std::optional(F->Value)
                                           : std::nullopt;
}

std::string formatNumeric(Numeric Value, NumberType Type) {
  if (Type.Kind != NumberType::Real)
    return Value < 0 ? std::to_string(int64_t(Value))
                     : std::to_string(uint64_t(Value));
  char Text[32];
  return {Text, Type.Bits == 32
                    ? std::to_chars(Text, std::end(Text), float(Value)).ptr
                    : std::to_chars(Text, std::end(Text), double(Value)).ptr};
}

void forEachPart(std::span<const FormulaRef> Roots,
                 const std::function<void(const FormulaRef &)> &Visit) {
  std::unordered_set<const Formula *> Seen;
  std::function<void(const FormulaRef &)> Walk = [&](const FormulaRef &F) {
    if (!F || !Seen.insert(F.get()).second)
      return;
    for (const FormulaRef &Operand : F->Operands)
      Walk(Operand);
    Visit(F);
  };
  for (const FormulaRef &Root : Roots)
    Walk(Root);
}

std::optional<Numeric> Evaluator::operator()(const FormulaRef &F) {
  if (!F || F->Operands.empty()) {
    auto Given = F && F->isInput() ? Inputs.find(F->Name) : Inputs.end();
    return Given == Inputs.end() ? constantOf(F)
                                 : convertTo(F->Type, Given->second, false);
  }
  if (auto Found = Known.find(F.get()); Found != Known.end())
    return Found->second;
  std::optional<Numeric> Value = (*this)(F->Operands[0]);
  if (Value && F->Kind == Formula::Select) {
    Value = (*this)(F->Operands[*Value != 0 ? 1 : 2]);
  } else if (Value) {
    std::optional<Numeric> Last = (*this)(F->Operands.back());
    Value = Last ? apply(*F, *Value, *Last) : std::nullopt;
  }
  return Known[F.get()] = Value;
}

} // namespace cuda2ir
