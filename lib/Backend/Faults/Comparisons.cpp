// ptxas works out the range of a `float`, and drops a comparison that holds for
// the whole range. It forgets NaN, so `fabsf(x) + 1 > 0` is always true. It
// leaves the unordered comparisons alone, so such a comparison is written as
// the negation of its opposite, which costs nothing in machine code.
//
// The ranges are followed in the lines that NVPTX has printed, as ptxas sees
// them. A range that is too narrow only makes a needless replacement.

#include "Backend/Faults/Faults.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>
#include <optional>

using namespace llvm;

namespace cuda2ir {
namespace {

/// The values that a `float` may have, other than NaN.
struct Range {
  float Low = -INFINITY, High = INFINITY;
};

Range join(Range A, Range B) {
  return {std::fmin(A.Low, B.Low), std::fmax(A.High, B.High)};
}

Range negate(Range A) { return {-A.High, -A.Low}; }

Range add(Range A, Range B) { return {A.Low + B.Low, A.High + B.High}; }

Range larger(Range A, Range B) {
  return {std::fmax(A.Low, B.Low), std::fmax(A.High, B.High)};
}

Range magnitude(Range A) { return larger(larger(A, negate(A)), {0, 0}); }

Range multiply(Range A, Range B) {
  auto Point = [](float X, float Y) {
    float Product = X == 0 || Y == 0 ? 0 : X * Y;
    return Range{Product, Product};
  };
  return join(join(Point(A.Low, B.Low), Point(A.Low, B.High)),
              join(Point(A.High, B.Low), Point(A.High, B.High)));
}

/// The ranges of one function's registers.
class Ranges {
public:
  Range of(const ptx::Operand &Source) const {
    StringRef Operand = Source.Text;
    uint32_t Bits = 0;
    int64_t Integer = 0;
    if (Operand.consume_front("0f") && !Operand.getAsInteger(16, Bits))
      return {bit_cast<float>(Bits), bit_cast<float>(Bits)};
    if (!Operand.getAsInteger(0, Integer))
      return {bit_cast<float>(uint32_t(Integer)),
              bit_cast<float>(uint32_t(Integer))};
    return Known.lookup(Operand);
  }

  void follow(const ptx::Statement &S) {
    if (S.Operands.size() < 2 || (!S.has("f32") && !S.has("b32")))
      return;
    if (std::optional<Range> Result = compute(S)) {
      auto [Entry, IsFirst] = Known.try_emplace(S.Operands[0].Text, *Result);
      if (!IsFirst)
        Entry->second = join(Entry->second, *Result);
    }
  }

private:
  std::optional<Range> compute(const ptx::Statement &S) const {
    StringRef Name = S.Name, Operation = S.mnemonic();
    auto Sources = ArrayRef(S.Operands).drop_front();
    Range A = of(Sources[0]), B = Sources.size() > 1 ? of(Sources[1]) : Range();
    if (Operation == "mov")
      return A;
    if (Operation == "selp")
      return join(A, B);
    if (S.has("sat"))
      return Range{0, 1};
    if (Operation == "cvt" && Name.contains(".f32.u"))
      return Range{0, 0x1p64};
    if (Operation == "cvt" && Name.contains(".f32.s"))
      return Range{-0x1p63, 0x1p63};
    if (!Name.ends_with(".f32"))
      return std::nullopt;
    if (Operation == "abs")
      return magnitude(A);
    if (Operation == "neg")
      return negate(A);
    if (Operation == "add" || Operation == "sub")
      return add(A, Operation == "add" ? B : negate(B));
    if (Operation == "max")
      return larger(A, B);
    if (Operation == "min")
      return negate(larger(negate(A), negate(B)));
    if (Operation == "ex2")
      return Range{std::exp2(A.Low), std::exp2(A.High)};
    if (Operation == "sin" || Operation == "cos" || Operation == "tanh")
      return Range{-1, 1};
    if (Sources.size() < 2 || (Operation != "mul" && Operation != "fma"))
      return std::nullopt;
    if (Sources[0].Text == Sources[1].Text)
      A = B = magnitude(A);
    return Sources.size() == 2 ? multiply(A, B)
                               : add(multiply(A, B), of(Sources[2]));
  }

  StringMap<Range> Known;
};

/// If Test holds for all numbers in the ranges, returns its opposite.
StringRef oppositeIfCertain(StringRef Test, Range A, Range B) {
  if (Test == "ge" && A.Low >= B.High)
    return "ltu";
  if (Test == "gt" && A.Low > B.High)
    return "leu";
  if (Test == "le" && A.High <= B.Low)
    return "gtu";
  if (Test == "lt" && A.High < B.Low)
    return "geu";
  return "";
}

void keepComparison(const ptx::Statement &S, const Ranges &Registers,
                    PrintedPtx &Ptx) {
  StringRef Name = S.Name;
  ArrayRef<ptx::Operand> Operands = S.Operands;
  if (!Name.consume_front("setp.") || !Name.ends_with(".f32") ||
      Operands.size() != 3 || Operands[0].Kind != ptx::Operand::Single)
    return;
  auto [Test, Type] = Name.split('.');
  StringRef Opposite = oppositeIfCertain(Test, Registers.of(Operands[1]),
                                         Registers.of(Operands[2]));
  if (!Opposite.empty())
    Ptx.replaceLine(S, formatv("setp.{0}.{1} {2}, {3}, {4}; not.pred {2}, {2};",
                               Opposite, Type, Operands[0].Text,
                               Operands[1].Text, Operands[2].Text));
}

} // namespace

void guardComparisons(const ptx::Function &F, PrintedPtx &Ptx) {
  Ranges Registers;
  for (const ptx::Statement &S : make_filter_range(F.Body, leadsLine)) {
    if (fillsLine(S))
      keepComparison(S, Registers, Ptx);
    Registers.follow(S);
  }
}

} // namespace cuda2ir
