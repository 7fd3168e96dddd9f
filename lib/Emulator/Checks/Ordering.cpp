#include "Emulator/Checks/Ordering.h"

#include <algorithm>

namespace cuda2ir::emulator {

/// Where more threads of a block fence, all of it counts as published.
static constexpr size_t MaxSummarized = 4;

static void raise(uint32_t &Time, uint32_t To) { Time = std::max(Time, To); }

// What is known of earlier blocks' threads needs no clearing, as it is older
// than any access of this block.
void Ordering::beginBlock() {
  if (HasFences) {
    Summary Kept{ToDevice.OfAll};
    for (uint32_t Thread = 0; Thread < MaxThreads; ++Thread)
      if (ToDevice.OfThread[Thread] > std::max(Kept.OfAll, BlockBegan))
        Kept.OfThread.emplace_back(Thread, ToDevice.OfThread[Thread]);
    if (Kept.OfThread.size() > MaxSummarized)
      Kept = {std::ranges::max(ToDevice.OfThread)};
    if (Kept.OfAll > BlockBegan || !Kept.OfThread.empty())
      Ended[Block] = std::move(Kept);
    Fenced = Acquired = {};
    SharedFlags.clear();
  }
  HasFences = HasGroupBarriers = HasBlockFences = false;
  BlockBegan = Now;
}

void Ordering::shareFences(std::span<const Actor> Met) {
  for (auto *Each : {&Fenced, &Acquired}) {
    uint32_t Latest = 0;
    for (Actor Who : Met)
      raise(Latest, (*Each)[Who.Thread]);
    for (Actor Who : Met)
      (*Each)[Who.Thread] = Latest;
  }
}

void Ordering::barrier(std::span<const Actor> Arrived, bool IsOfBlock, bool) {
  ++Now;
  if (HasFences)
    shareFences(Arrived);
  if (IsOfBlock) {
    BlockKnown = Now;
    return;
  }
  HasGroupBarriers = true;
  Times Joined = {};
  for (Actor Who : Arrived)
    if (uint32_t Warp = Who.Thread / WarpSize;
        std::exchange(Joined[Warp], Now) != Now)
      for (unsigned Other = 0; Other < WarpSize; ++Other)
        raise(Joined[Other], WarpKnown[Warp][Other]);
  for (unsigned Warp = 0; Warp < WarpSize; ++Warp)
    if (Joined[Warp] == Now)
      WarpKnown[Warp] = Joined;
}

void Ordering::warpBarrier(uint32_t Warp, uint32_t Lanes) {
  ++Now;
  Actor Met[WarpSize];
  size_t Count = 0;
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
    if (Lanes >> Lane & 1)
      Met[Count++].Thread = Warp * WarpSize + Lane;
  if (HasFences)
    shareFences({Met, Count});
  if (Count == WarpSize) {
    WarpKnown[Warp][Warp] = Now;
    return;
  }
  Times Joined = {};
  for (Actor Who : std::span(Met, Count))
    for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
      raise(Joined[Lane],
            Lanes >> Lane & 1 ? Now : LaneKnown[Who.Thread][Lane]);
  for (Actor Who : std::span(Met, Count))
    LaneKnown[Who.Thread] = Joined;
}

void Ordering::fence(Actor Who, bool IsOfBlock) {
  Block = Who.Block;
  HasFences = true;
  HasBlockFences |= IsOfBlock;
  Fenced[Who.Thread] = ++Now;
  bool MayKnowAny =
      HasGroupBarriers || (HasBlockFences && Acquired[Who.Thread]);
  uint32_t First = MayKnowAny ? 0 : Who.Thread / WarpSize * WarpSize;
  for (Published *To : {&ToBlock, IsOfBlock ? &ToBlock : &ToDevice}) {
    raise(To->OfAll, BlockKnown);
    for (uint32_t Other = First;
         Other < (MayKnowAny ? MaxThreads : First + WarpSize); ++Other)
      raise(To->OfThread[Other],
            std::max(knownOf(Other, Who.Thread),
                     std::min(ToBlock.OfThread[Other], Acquired[Who.Thread])));
    To->OfThread[Who.Thread] = Now;
  }
}

void Ordering::synchronize(const Access &Made) {
  auto &Flags = Made.Target->isShared() ? SharedFlags : GlobalFlags;
  uint32_t Thread = Made.Who.Thread;
  if (!(Made.Flags & Access::Writes) || Made.Flags & Access::Atomic)
    if (auto Left = Flags.find(Made.Address); Left != Flags.end()) {
      Block = Made.Who.Block;
      HasFences = true;
      raise(Acquired[Thread], Left->second);
    }
  if (uint32_t Known = std::max(Fenced[Thread], Acquired[Thread]);
      Known && Made.Flags & Access::Writes)
    raise(Flags[Made.Address], Known);
}

bool Ordering::isAcquired(Stamp Earlier, Actor Who) const {
  if (Earlier.Time >= Acquired[Who.Thread])
    return false;
  if (Earlier.Block == Who.Block)
    return Earlier.Time <
           std::max(ToBlock.OfAll, ToBlock.OfThread[Earlier.Thread]);
  auto Found = Ended.find(Earlier.Block);
  return Found != Ended.end() && (Earlier.Time < Found->second.OfAll ||
                                  std::ranges::any_of(
                                      Found->second.OfThread,
                                      [&](auto Entry) {
                                        return Entry.first == Earlier.Thread &&
                                               Earlier.Time < Entry.second;
                                      }));
}

} // namespace cuda2ir::emulator
