// Which core has read or written each byte of an object, while a launch runs on
// all cores under the checks. Checks/Speculation.h says why.

#pragma once

#include "Emulator/Execution/Memory.h"

#include <atomic>
#include <cstring>

namespace cuda2ir::emulator {

class Claims {
public:
  /// Cores count from 1 to this.
  static constexpr uint8_t MaxCore = 126;

  explicit Claims(const Object &Of)
      : Of(Of), Owners(allocateZeroed(Of.Size)),
        OldBytes(allocateZeroed(Of.Size)), OldIsSet(allocateZeroed(Of.Size)),
        IsChunkWritten(allocateZeroed(Of.Size / ChunkBytes + 1)) {}

  /// Call it before Core accesses the aligned Word at Offset. It is false if
  /// another core has accessed the word and one of them writes. It may also be
  /// false if the word's bytes have been accessed in different ways.
  template <class Word> bool claim(uint64_t Offset, uint8_t Core, bool Writes) {
    constexpr Word Ones = Word(~Word(0)) / 0xff;
    std::atomic_ref Owner(*reinterpret_cast<Word *>(Owners.get() + Offset));
    for (Word Seen = Owner.load(std::memory_order_acquire);;) {
      uint8_t State = Seen;
      if (Seen != Word(State * Ones))
        return false;
      if (State & Written)
        return State == (Written | Core);
      bool IsAlone = !State || State == Core;
      uint8_t Next = Writes ? Written | Core : IsAlone ? Core : ReadByMany;
      if (Next == State)
        return true;
      if (Writes && !IsAlone && sizeof(Word) > 1)
        return false;
      // Nobody writes before claiming, so these are still the first values if
      // the exchange succeeds.
      Word Bytes = 0, IsSet = 0;
      if (Writes)
        std::memcpy(&Bytes, Of.Host + Offset, sizeof Bytes);
      if (Writes && Of.IsSet)
        std::memcpy(&IsSet, Of.IsSet + Offset, sizeof IsSet);
      if (!Owner.compare_exchange_weak(Seen, Word(Next * Ones)))
        continue;
      if (!Writes)
        return true;
      if (std::atomic_ref Flag(IsChunkWritten.get()[Offset / ChunkBytes]);
          !Flag.load(std::memory_order_relaxed))
        Flag.store(1, std::memory_order_relaxed);
      std::memcpy(OldBytes.get() + Offset, &Bytes, sizeof Bytes);
      std::memcpy(OldIsSet.get() + Offset, &IsSet, sizeof IsSet);
      return IsAlone;
    }
  }

  /// Undoes every write. No core may be running.
  void rollBack() const {
    for (uint64_t I = 0; I < Of.Size; ++I)
      if (!IsChunkWritten.get()[I / ChunkBytes]) {
        I += ChunkBytes - 1;
      } else if (Owners.get()[I] & Written) {
        Of.Host[I] = OldBytes.get()[I];
        if (Of.IsSet)
          Of.IsSet[I] = OldIsSet.get()[I];
      }
  }

private:
  /// A byte's state is 0, the core that has read it, ReadByMany, or Written
  /// with the core that has written it.
  static constexpr uint8_t ReadByMany = 127, Written = 128;

  static constexpr uint64_t ChunkBytes = 1 << 16;

  Object Of;
  Zeroed Owners, OldBytes, OldIsSet, IsChunkWritten;
};

} // namespace cuda2ir::emulator
