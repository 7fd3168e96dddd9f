// One way to compile a kernel, as `tune --program` tries it and a profile
// records it. Every variant computes the same as the plain kernel.

#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace cuda2ir {

/// What a launch must be like to take a copy of the kernel that is made for it.
struct LaunchCase {
  std::optional<std::array<uint64_t, 3>> Block, Grid;
  std::map<std::string, int64_t> Arguments; ///< `n`, or `image.width`.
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

/// An integer or a pointer among a kernel's arguments, which a case may name.
struct ArgumentPart {
  std::string Name;
  unsigned Parameter = 0;
  uint64_t Offset = 0, Size = 0;
  bool IsPointer = false, IsSigned = false;
};

} // namespace cuda2ir
