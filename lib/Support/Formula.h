// A number that follows from named inputs by C++'s arithmetic. Formulas never
// change and share their parts, so walk them with a record of what was seen.
// Only constants are folded: `n - n` stays, as two reads of one input need not
// be certain to agree.

#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

namespace cuda2ir {

/// Holds every 64-bit integer and every double exactly.
using Numeric = long double;

struct NumberType {
  enum KindType { Signed, Unsigned, Real };
  KindType Kind = Signed;
  unsigned Bits = 32; ///< 1 for `bool`.

  bool operator==(const NumberType &) const = default;
};
inline constexpr NumberType BoolType = {NumberType::Unsigned, 1};

struct Formula;
/// Null stands for a number of which nothing is known.
using FormulaRef = std::shared_ptr<const Formula>;

struct Formula {
  enum KindType {
    Constant,
    Free,      ///< An input that a caller may choose, such as a parameter.
    State,     ///< An input that may be tied to others, such as a global.
    Opaque,    ///< An input that stands for code that was not followed.
    Undefined, ///< Has no value.
    Cast,
    Ceil,
    Floor,
    Sqrt,
    Log2,
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Shl,
    Shr,
    And,
    Or,
    Xor,
    Min,
    Max,
    Less,
    Equal,
    Select
  };
  KindType Kind = Undefined;
  NumberType Type;
  /// Of a constant; or the usual value of an input, with 0 for none.
  Numeric Value = 0;
  std::string Name; ///< Identifies an input.
  std::vector<FormulaRef> Operands;
  unsigned Depth = 0;
  size_t Hash = 0; ///< Of all the above.

  bool isInput() const { return Kind >= Free && Kind <= Opaque; }
};

/// In the order of Formula::KindType.
std::span<const std::string_view> formulaKindNames();

FormulaRef makeLeaf(Formula::KindType Kind, NumberType Type, Numeric Value,
                    std::string Name = "");
/// Null if an operand is null or missing, if constant operands leave the result
/// undefined, or if the formula would be too deep.
FormulaRef makeFormula(Formula::KindType Kind, NumberType Type,
                       std::vector<FormulaRef> Operands);
FormulaRef makeNot(const FormulaRef &Condition);

std::optional<Numeric> constantOf(const FormulaRef &F);
/// As an option takes it.
std::string formatNumeric(Numeric Value, NumberType Type);

/// Visits each distinct part once, operands first.
void forEachPart(std::span<const FormulaRef> Roots,
                 const std::function<void(const FormulaRef &)> &Visit);

/// The values of formulas for one choice of their inputs.
class Evaluator {
public:
  using InputValues = std::unordered_map<std::string, Numeric>;
  explicit Evaluator(const InputValues &Inputs) : Inputs(Inputs) {}

  /// Nothing if an input has no value, or C++ leaves the result undefined.
  std::optional<Numeric> operator()(const FormulaRef &F);

private:
  const InputValues &Inputs;
  std::unordered_map<const Formula *, std::optional<Numeric>> Known;
};

} // namespace cuda2ir
