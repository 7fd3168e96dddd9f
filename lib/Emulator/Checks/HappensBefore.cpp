#include "Emulator/Checks/HappensBefore.h"

#include <algorithm>

#include "Support/Assert.h"

namespace cuda2ir::emulator {

/// If more threads of a block than this have fenced, the whole block counts as
/// published.
static constexpr size_t MaxSummarized = 4;

static void raise(uint32_t &Time, uint32_t To) { Time = std::max(Time, To); }

void HappensBefore::summarize() {
  Summary Kept{ToDevice.OfAll};
  for (uint32_t Thread = 0; Thread < MaxThreads; ++Thread)
    if (ToDevice.OfThread[Thread] > std::max(Kept.OfAll, BlockBegan))
      Kept.OfThread.emplace_back(Thread, ToDevice.OfThread[Thread]);
  if (Kept.OfThread.size() > MaxSummarized)
    Kept = {std::ranges::max(ToDevice.OfThread)};
  if (Kept.OfAll > BlockBegan || !Kept.OfThread.empty())
    Ended[Block] = std::move(Kept);
}

void HappensBefore::swapWith(ParkedBlock &Other) {
  std::swap(Block, Other.Block);
  std::swap(BlockKnown, Other.BlockKnown);
  std::swap(WarpKnown, Other.WarpKnown);
  std::swap(LaneKnown, Other.LaneKnown);
  std::swap(Arrived, Other.Arrived);
  std::swap(Fenced, Other.Fenced);
  std::swap(Acquired, Other.Acquired);
  std::swap(FromDevice, Other.FromDevice);
  std::swap(Secured, Other.Secured);
  std::swap(ToBlock, Other.ToBlock);
  std::swap(ToDevice, Other.ToDevice);
  std::swap(HasFences, Other.HasFences);
  std::swap(HasGroupBarriers, Other.HasGroupBarriers);
  std::swap(HasBlockFences, Other.HasBlockFences);
}

void HappensBefore::switchBlock(uint32_t FromSlot, uint32_t ToSlot) {
  if (HasFences)
    summarize();
  swapWith(Parked[FromSlot]);
  swapWith(Parked[ToSlot]);
}

// The barrier times of the last block need no clearing, since they are older
// than any access of the new one.
void HappensBefore::beginBlock() {
  if (HasFences) {
    summarize();
    Fenced = Acquired = FromDevice = Secured = {};
  }
  if (HasFences || !Parked.empty())
    SharedFlags.clear();
  Parked.clear();
  for (Arrivals &Each : Arrived)
    Each.Fenced = Each.Acquired = 0;
  HasFences = HasGroupBarriers = HasBlockFences = false;
  BlockBegan = ++Now;
}

void HappensBefore::shareFences(std::span<const Actor> Met) {
  for (auto *Each : {&Fenced, &Acquired, &FromDevice, &Secured}) {
    uint32_t Latest = 0;
    for (Actor Who : Met)
      raise(Latest, (*Each)[Who.Thread]);
    for (Actor Who : Met)
      (*Each)[Who.Thread] = Latest;
  }
}

void HappensBefore::arrive(Actor OneLane, uint32_t Id, uint32_t) {
  Arrivals &At = Arrived[Id];
  uint32_t Warp = OneLane.Thread / WarpSize;
  for (unsigned Other = 0; Other < WarpSize; ++Other) {
    raise(At.Known[Other], WarpKnown[Warp][Other]);
    raise(At.Fenced, Fenced[Warp * WarpSize + Other]);
    raise(At.Acquired, Acquired[Warp * WarpSize + Other]);
  }
  At.Known[Warp] = ++Now;
}

void HappensBefore::barrier(const Meeting &Met) {
  if (!Met.Count) {
    BlockKnown = ++Now;
    if (HasFences)
      shareFences(Met.Waiting);
    return;
  }
  // A warp that only arrived learns nothing, and what it did since is unknown.
  HasGroupBarriers = HasFinerOrder = true;
  Arrivals At = std::exchange(Arrived[Met.Id], {});
  uint32_t Last = ~0u;
  for (Actor Who : Met.Waiting) {
    if (uint32_t Warp = Who.Thread / WarpSize;
        std::exchange(Last, Warp) != Warp)
      for (unsigned Other = 0; Other < WarpSize; ++Other)
        raise(WarpKnown[Warp][Other], At.Known[Other]);
    raise(Fenced[Who.Thread], At.Fenced);
    for (auto *Each : {&Acquired, &FromDevice, &Secured})
      raise((*Each)[Who.Thread], At.Acquired);
  }
}

void HappensBefore::warpBarrier(uint32_t Warp, uint32_t Lanes) {
  HasFinerOrder = true;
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

void HappensBefore::fence(Actor Who, bool IsOfBlock) {
  assert(Who.Thread < MaxThreads && "larger blocks are refused");
  Block = Who.Block;
  HasFences = HasFinerOrder = true;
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

void HappensBefore::acquire(Actor Who, bool IsOfBlock) {
  if (!IsOfBlock)
    Secured[Who.Thread] = Acquired[Who.Thread];
  FromDevice[Who.Thread] = Secured[Who.Thread];
}

void HappensBefore::synchronize(const Access &Current) {
  auto &Flags = Current.Target->isShared() ? SharedFlags : GlobalFlags;
  // Each block of a cluster has its own address for a shared flag.
  auto Key =
      reinterpret_cast<uintptr_t>(Current.Target->Host) + Current.offset();
  if (!Current.Target->isShared())
    Key = Current.Address;
  uint32_t Thread = Current.Who.Thread;
  if (!(Current.Flags & Access::Writes) || Current.Flags & Access::Atomic)
    if (auto Left = Flags.find(Key); Left != Flags.end()) {
      Block = Current.Who.Block;
      HasFences = true;
      raise(Acquired[Thread], Left->second);
      raise(FromDevice[Thread], Left->second);
      if (Current.Flags & Access::Acquires || Current.Target->isShared())
        raise(Secured[Thread], Left->second);
    }
  if (uint32_t Known = std::max(Fenced[Thread], Acquired[Thread]);
      Known && Current.Flags & Access::Writes)
    raise(Flags[Key], Known);
}

bool HappensBefore::isAcquired(Epoch Earlier, Actor Who) const {
  if (Earlier.Time >= Acquired[Who.Thread])
    return false;
  if (Earlier.Block == Who.Block)
    return Earlier.Time <
           std::max(ToBlock.OfAll, ToBlock.OfThread[Earlier.Thread]);
  if (Earlier.Time >= FromDevice[Who.Thread])
    return false;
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
