// Which bytes of an object each core has read or written, while a launch runs
// on all cores under the checks. Checks/Speculation.h says why. Each core keeps
// its own notes, so that an access needs no atomic instruction.

#pragma once

#include "Emulator/Execution/Memory.h"

#include <deque>
#include <mutex>

namespace cuda2ir::emulator {

class AllClaims;

/// Of one core.
class Claims {
public:
  static constexpr uint64_t GroupBytes = 16, ChunkBytes = 4096;

  explicit Claims(AllClaims &All);

  /// Call it before an access. The bytes lie within one group.
  void claim(uint64_t Offset, uint64_t Size, bool Writes) {
    if (!(Chunks[Offset / ChunkBytes] >> Writes & 1)) [[unlikely]]
      enterChunk(Offset / ChunkBytes, Writes);
    groups()[Offset / GroupBytes].Bytes[Writes] |= ((1u << Size) - 1)
                                                   << Offset % GroupBytes;
  }

private:
  friend class AllClaims;
  struct Group {
    uint16_t Bytes[2]; ///< A bit for each that is read, and for each written.
  };
  Group *groups() const { return reinterpret_cast<Group *>(Groups.get()); }
  void enterChunk(uint64_t Chunk, bool Writes);

  AllClaims &All;
  std::vector<uint8_t> Chunks; ///< Bit 0 if it is read, and bit 1 if written.
  Zeroed Groups;
};

class AllClaims {
public:
  explicit AllClaims(const Object &Of);
  /// One thread at a time may call it.
  Claims &addCore() { return Cores.emplace_back(*this); }

  // For these two, no core may be running.
  /// Whether a core has written a byte that another has accessed.
  bool conflict() const;
  /// Undoes every write.
  void rollBack() const;

private:
  friend class Claims;
  static constexpr uint64_t GroupsInChunk =
      Claims::ChunkBytes / Claims::GroupBytes;
  bool conflictIn(uint64_t Chunk,
                  const std::vector<const Claims *> &Users) const;

  Object Of;
  std::deque<Claims> Cores;
  /// A chunk is saved before any core writes to it.
  std::vector<std::once_flag> Saving;
  Zeroed OldBytes, OldIsSet;
};

} // namespace cuda2ir::emulator
