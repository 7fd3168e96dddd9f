#include "Emulator/Execution/Claims.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace cuda2ir::emulator {

Claims::Claims(AllClaims &All)
    : All(All), Chunks(All.Saving.size()),
      Groups(allocateZeroed(Chunks.size() * AllClaims::GroupsInChunk *
                            sizeof(Group))) {}

void Claims::enterChunk(uint64_t Chunk, bool Writes) {
  Chunks[Chunk] |= 1 << Writes;
  if (!Writes)
    return;
  std::call_once(All.Saving[Chunk], [&] {
    const Object &Of = All.Of;
    uint64_t First = Chunk * ChunkBytes,
             Size = std::min(ChunkBytes, Of.Size - First);
    std::memcpy(All.OldBytes.get() + First, Of.Host + First, Size);
    if (Of.IsSet)
      std::memcpy(All.OldIsSet.get() + First, Of.IsSet + First, Size);
  });
}

AllClaims::AllClaims(const Object &Of)
    : Of(Of), Saving(roundUp(Of.Size, Claims::ChunkBytes) / Claims::ChunkBytes),
      OldBytes(allocateZeroed(Of.Size)), OldIsSet(allocateZeroed(Of.Size)) {}

bool AllClaims::conflictIn(uint64_t Chunk,
                           const std::vector<const Claims *> &Users) const {
  Claims::Group Earlier[GroupsInChunk] = {};
  unsigned Conflicts = 0;
  for (const Claims *Core : Users)
    for (uint64_t I = 0; I < GroupsInChunk; ++I) {
      auto [Read, Written] = Core->groups()[Chunk * GroupsInChunk + I].Bytes;
      auto &[WasRead, WasWritten] = Earlier[I].Bytes;
      Conflicts |= (Written & (WasRead | WasWritten)) | (Read & WasWritten);
      WasRead |= Read;
      WasWritten |= Written;
    }
  return Conflicts;
}

bool AllClaims::conflict() const {
  std::vector<const Claims *> Users;
  for (uint64_t Chunk = 0; Chunk < Saving.size(); ++Chunk) {
    Users.clear();
    bool IsWritten = false;
    for (const Claims &Core : Cores)
      if (uint8_t Uses = Core.Chunks[Chunk]) {
        Users.push_back(&Core);
        IsWritten |= Uses >> 1;
      }
    if (IsWritten && Users.size() > 1 && conflictIn(Chunk, Users))
      return true;
  }
  return false;
}

// Only the written bytes, since the host may use their neighbours meanwhile.
void AllClaims::rollBack() const {
  for (const Claims &Core : Cores)
    for (uint64_t I = 0; I < Saving.size() * GroupsInChunk; ++I) {
      if (!(Core.Chunks[I / GroupsInChunk] >> 1)) {
        I += GroupsInChunk - 1;
        continue;
      }
      for (unsigned Rest = Core.groups()[I].Bytes[1]; Rest; Rest &= Rest - 1) {
        uint64_t At = I * Claims::GroupBytes + std::countr_zero(Rest);
        Of.Host[At] = OldBytes.get()[At];
        if (Of.IsSet)
          Of.IsSet[At] = OldIsSet.get()[At];
      }
    }
}

} // namespace cuda2ir::emulator
