// The events of a run. Execution knows no checks: each check is an Observer in
// Checks/.

#pragma once

#include "Emulator/Execution/Memory.h"

#include <span>

namespace cuda2ir::emulator {

/// A thread, and the instruction that it is at.
struct Actor {
  uint32_t Block = 0;    ///< Counts the blocks in the order that they run.
  uint32_t Thread = 0;   ///< In its block, with x running fastest.
  uint32_t Location = 0; ///< An index into the LocationTable.
};

struct Access {
  enum Flag : uint32_t {
    Writes = 1,
    Atomic = 2,
    Volatile = 4,
    Polls = 8,     ///< A load that waits for a value, or guesses one for a CAS.
    Bulk = 16,     ///< Of a whole struct or vector, padding and all.
    InGlobal = 32, ///< The instruction names the address space.
    InShared = 64,
    Updates = 128, ///< An atomic whose result depends on the old value.
    Fills = 256,   ///< Value is one byte, which goes everywhere.
  };
  Actor Who;
  uint32_t Flags = 0, Alignment = 1;
  uint64_t Address = 0, Size = 0;
  const Object *Target = nullptr; ///< Null only for a bad access.
  /// What a store or an exchange is about to write.
  const char *Value = nullptr;

  uint64_t offset() const { return Address - Target->Start; }
};

class Observer {
public:
  virtual ~Observer() = default;

  virtual void beginBlock() {}
  /// Whether to call `access` for shared memory, or for global memory.
  virtual bool watches(bool /*Shared*/) const { return false; }
  /// Called before the access happens.
  virtual void access(const Access &) {}
  /// Called instead of `access` if it is out of bounds or misaligned.
  virtual void badAccess(const Access &) {}
  /// An aligned barrier is one that all must reach at the same instruction.
  virtual void barrier(std::span<const Actor>, bool /*IsOfBlock*/,
                       bool /*IsAligned*/) {}
  virtual void warpBarrier(uint32_t /*Warp*/, uint32_t /*Lanes*/) {}
  virtual void fence(Actor, bool /*IsOfBlock*/) {}
  /// All threads that have not exited wait for one another.
  virtual void deadlock(std::span<const Actor>) {}
};

} // namespace cuda2ir::emulator
