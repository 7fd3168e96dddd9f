// The events of a run. Execution knows no checks: each check is an Observer in
// Checks/.

#pragma once

#include "Emulator/Execution/Mark.h"
#include "Emulator/Execution/Memory.h"
#include "Emulator/Execution/Shortcuts.h"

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
    Writes = 1 << 0,
    Atomic = 1 << 1,
    Volatile = 1 << 2,
    /// A load that waits for a value, or guesses one for a CAS.
    Polls = 1 << 3,
    Bulk = 1 << 4,     ///< Part of a larger copy, which may include padding.
    InGlobal = 1 << 5, ///< The instruction names the address space.
    InShared = 1 << 6,
    /// An atomic or volatile write that depends on the old value.
    Updates = 1 << 7,
    Fills = 1 << 8,     ///< Value is one byte, which goes everywhere.
    Async = 1 << 9,     ///< Made by an asynchronous copy.
    OfBlock = 1 << 10,  ///< Atomic only among the threads of one block.
    Acquires = 1 << 11, ///< An atomic that needs no fence after it.
    /// An optimiser may read this when the source does not.
    Speculable = 1 << 12,
    Sampled = 1 << 13, ///< Through a texture.
    /// A shared read with no write to its object since the last barrier or
    /// before the next, provided that the block's threads all take the same
    /// barriers.
    Unraced = 1 << 14,
  };
  Actor Who;
  uint32_t Flags = 0, Alignment = 1;
  uint64_t Address = 0, Size = 0;
  const Object *Target = nullptr; ///< Null only for a bad access.
  /// What a store or an exchange is about to write.
  const char *Value = nullptr;
  /// Of the value written. For a read, an observer may set it.
  mutable Mark Undefined;

  uint64_t offset() const { return Address - Target->Start; }
};

constexpr unsigned BarrierCount = 16;

/// One completed use of a block's barrier.
struct Meeting {
  uint32_t Id = 0;
  /// How many threads it was to wait for, or 0 for the whole block.
  uint32_t Count = 0;
  /// How many came. A warp counts in full, however many lanes it has.
  uint32_t Came = 0;
  bool IsAligned = true; ///< Whether they must be at the same instruction.
  std::span<const Actor> Waiting; ///< Not those that only arrived.
};

/// The shared memory that an asynchronous copy writes or reads.
struct PendingCopy {
  uint64_t Serial = 0;
  Actor Who;
  uint64_t Address = 0, Size = 0;
  const char *Host = nullptr;
  bool Writes = false;
};

class Observer {
public:
  virtual ~Observer() = default;

  /// Called once for all the blocks that run at the same time. Each of them has
  /// a slot and shared objects of its own, and slot 0 runs first.
  virtual void beginBlock() {}
  virtual void switchBlock(uint32_t /*FromSlot*/, uint32_t /*ToSlot*/) {}
  /// Only code that is compiled to be traced tells of its basic blocks.
  virtual void enter(Actor, uint32_t /*BasicBlock*/) {}
  virtual void beginCopy(const PendingCopy &) {}
  /// A thread has waited for the copy.
  virtual void endCopy(const PendingCopy &) {}
  /// Whether to call `access` for writes to such objects, or for reads.
  virtual bool watches(Object::KindType, bool /*Writes*/) const {
    return false;
  }
  /// A shared or local object is new, and holds nothing yet.
  virtual void beginLifetime(const Object &) {}
  /// Called before the access happens.
  virtual void access(const Access &) {}
  /// Called after a plain access. To be spared the like from this instruction
  /// to this object, say in Records what they do, and return true.
  virtual bool allowsShortcut(const Access &, Records &) { return false; }
  /// Called instead of `access` if it is out of bounds or misaligned.
  virtual void badAccess(const Access &) {}
  /// A warp has reached a barrier that has a thread count.
  virtual void arrive(Actor /*OneLane*/, uint32_t /*Id*/, uint32_t /*Count*/) {}
  virtual void barrier(const Meeting &) {}
  /// A lane calls a warp operation with a mask that leaves it out.
  virtual void outsideMask(Actor, uint32_t /*Mask*/) {}
  /// An undefined value decides a branch or an address, or leaves the block.
  virtual void useUndefined(Actor, Mark) {}
  virtual void warpBarrier(uint32_t /*Warp*/, uint32_t /*Lanes*/) {}
  /// A fence or an atomic releases what the thread has done.
  virtual void fence(Actor, bool /*IsOfBlock*/) {}
  /// A fence acquires what the thread's earlier atomics have read.
  virtual void acquire(Actor, bool /*IsOfBlock*/) {}
  /// All threads that have not exited wait for one another.
  virtual void deadlock(std::span<const Actor>) {}

  Shortcuts *Quick = nullptr; ///< Of the GPU that it observes.
};

} // namespace cuda2ir::emulator
