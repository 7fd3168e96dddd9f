// One way to compile a kernel, as `tune --program` tries it and a profile
// records it. Every variant computes the same as the plain kernel.

#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

namespace cuda2ir {

using ArgumentValue = std::variant<int64_t, double>;

/// What a launch must be like to take a copy of the kernel that is made for it.
struct LaunchCase {
  std::optional<std::array<uint64_t, 3>> Block, Grid;
  std::map<std::string, ArgumentValue> Arguments; ///< `n`, or `image.width`.
  std::set<std::string> Aligned; ///< Pointers that are multiples of Alignment.

  static constexpr unsigned Alignment = 16;
  bool operator==(const LaunchCase &) const = default;
};

struct Variant {
  /// Tested in this order. Any other launch runs the plain code, and the
  /// settings below then apply only to the cases, except the last two.
  std::vector<LaunchCase> Cases;
  unsigned Unroll = 0; ///< A count for innermost loops, or 0 to leave it open.
  bool InlineAll = false;
  bool LoopPasses = true;
  unsigned Registers = 0; ///< The most for a thread, or 0 to leave it open.
  bool SpillToShared = false;

  /// As Unroll: every loop with a constant count is unrolled completely.
  static constexpr unsigned FullUnroll = ~0u;
  bool operator==(const Variant &) const = default;
};

/// A number or a pointer among a kernel's arguments, which a case may name.
struct ArgumentPart {
  std::string Name;
  unsigned Parameter = 0;
  uint64_t Offset = 0, Size = 0;
  enum KindType { Signed, Unsigned, Real, Pointer } Kind = Signed;

  bool takes(const ArgumentValue &Value) const {
    return Kind != Pointer &&
           std::holds_alternative<double>(Value) == (Kind == Real);
  }
  /// The Size bytes that a launch would pass for Value.
  uint64_t bitsOf(const ArgumentValue &Value) const {
    if (Kind != Real)
      return std::get<int64_t>(Value) & (~uint64_t(0) >> (64 - 8 * Size));
    double Number = std::get<double>(Value);
    return Size == 4 ? std::bit_cast<uint32_t>(float(Number))
                     : std::bit_cast<uint64_t>(Number);
  }
};

} // namespace cuda2ir
