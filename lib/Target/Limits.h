// What each architecture allows a launch. Every check and report takes its
// numbers from this one table.

#pragma once

#include <array>
#include <cstdint>

namespace cuda2ir {

struct Limits {
  unsigned Architecture;        ///< 90 for sm_90.
  uint64_t OptInSharedPerBlock; ///< Static and dynamic, after opting in.
  uint64_t SharedPerMultiprocessor;
  uint64_t ReservedSharedPerBlock; ///< The driver keeps this for itself.
  uint64_t ThreadsPerMultiprocessor;
  uint64_t RegistersPerBlock = 65536;

  static constexpr uint64_t ThreadsPerBlock = 1024;
  static constexpr std::array<uint64_t, 3> BlockSides = {1024, 1024, 64};
  static constexpr std::array<uint64_t, 3> GridSides = {0x7fffffff, 65535,
                                                        65535};
  static constexpr uint64_t SharedPerBlock = 48 * 1024;
  static constexpr uint64_t RegistersPerMultiprocessor = 65536;
  static constexpr uint64_t WarpSize = 32;

  /// The largest block that fits if each thread uses this many registers.
  uint64_t threadsForRegisters(uint64_t Registers) const;
};

/// An architecture that the table lacks gets those of the nearest earlier one.
const Limits &limitsOf(unsigned Architecture);

} // namespace cuda2ir
