// A mark travels with a value that is undefined, and says where it came from.
// Reading or copying such a value is harmless, and correct code does it. So the
// observers hear of it only when the value is used. Instrument/Undefined.cpp
// carries marks through registers, and Checks/UndefinedValues.cpp through
// memory.

#pragma once

#include <bit>
#include <cstdint>

namespace cuda2ir::emulator {

/// All zeros for a value that is defined.
struct Mark {
  enum OriginType { None, Register, Memory, Lane };

  uint64_t Location : 22 = 0; ///< Of the read or the shuffle.
  uint64_t Thread : 10 = 0;   ///< That made it. Not for a Register.
  /// For a Register, the location that holds the variable's name. For a Lane,
  /// its number. For Memory, whatever the observer chose.
  uint64_t Detail : 29 = 0;
  uint64_t Origin : 2 = None;
  uint64_t IsComputed : 1 = false; ///< Whether it is more than a copy.

  uint64_t bits() const { return std::bit_cast<uint64_t>(*this); }
  explicit operator bool() const { return bits(); }
};

} // namespace cuda2ir::emulator
