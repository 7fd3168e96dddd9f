#include "Emulator/Counters.h"

#include "Emulator/Lowering/Lowering.h"

#include <algorithm>
#include <bit>

namespace cuda2ir::emulator {

static constexpr uint64_t SectorBytes = 32, Banks = 32, BankBytes = 4;

static void removeRepeats(std::vector<uint64_t> &Values) {
  std::ranges::sort(Values);
  Values.erase(std::unique(Values.begin(), Values.end()), Values.end());
}

void Counters::record(Actor Who, Event What) {
  if (std::pair Key(Who.Block, Who.Thread / WarpSize);
      !Last || Key != LastKey) {
    // A warp that has ended need not wait for the end of its block.
    if (Last &&
        std::all_of(Last->begin(),
                    Last->begin() +
                        std::min(WarpSize, Threads - LastKey.second * WarpSize),
                    [&](const Lane &Each) {
                      return !Each.Events.empty() && !Each.Events.back().Size &&
                             Blocks[Each.Events.back().Number].EndsKernel;
                    }))
      replay(*Last);
    Last = &Warps[LastKey = Key];
  }
  (*Last)[Who.Thread % WarpSize].Events.push_back(What);
}

void Counters::enter(Actor Who, uint32_t BasicBlock) {
  record(Who, {0, BasicBlock, 0, false, false});
}

void Counters::access(const Access &Current) {
  // The kernel here clears the reserved memory, which on a GPU the driver does.
  if (!(Current.Flags & Access::Sampled) &&
      Current.Target->Name != ReservedName)
    record(Current.Who,
           {Current.Address, Current.Who.Location,
            uint16_t(std::min<uint64_t>(Current.Size, UINT16_MAX)),
            bool(Current.Flags & Access::Writes), Current.Target->isShared()});
}

void Counters::barrier(const Meeting &Met) {
  for (auto &[Key, Lanes] : Warps)
    if (!Met.Count && Key.first == Met.Waiting.front().Block)
      replay(Lanes);
}

void Counters::replayAll() {
  for (auto &[Key, Lanes] : Warps)
    replay(Lanes);
  Warps.clear();
  Last = nullptr;
}

void Counters::countSectors(const Request &Made, Traffic &Into) {
  std::vector<std::pair<uint64_t, uint64_t>> Ranges;
  for (const Event *Each : Made)
    if (Each)
      Ranges.emplace_back(Each->Address, Each->Address + Each->Size);
  std::ranges::sort(Ranges);
  uint64_t Bytes = 0, Covered = 0;
  for (auto [Start, End] : Ranges) {
    if (End <= Covered)
      continue;
    Into.Units += roundUp(End, SectorBytes) / SectorBytes -
                  std::max(Start, roundUp(Covered, SectorBytes)) / SectorBytes;
    Bytes += End - std::max(Start, std::exchange(Covered, End));
  }
  Into.Ideal += roundUp(Bytes, SectorBytes) / SectorBytes;
}

/// A pass carries 128 bytes, so the lanes of a wide access go in groups. Two
/// groups share a pass if they need only one, and if lanes that are 1 or 2
/// apart have equal addresses.
void Counters::countPasses(const Request &Made, Traffic &Into) {
  uint64_t Size = (*std::ranges::find_if(Made, std::identity()))->Size;
  auto AreEqual = [&](unsigned Apart) {
    for (unsigned I = 0; I < WarpSize; ++I)
      if (Made[I] && Made[I ^ Apart] &&
          Made[I]->Address != Made[I ^ Apart]->Address)
        return false;
    return true;
  };
  auto TrafficOf = [&](uint64_t First, uint64_t Lanes) {
    std::vector<uint64_t> Words;
    for (const Event *Each : std::span(Made).subspan(First, Lanes))
      for (uint64_t I = 0; Each && I < Each->Size; I += BankBytes)
        Words.push_back((Each->Address + I) / BankBytes);
    removeRepeats(Words);
    uint64_t InBank[Banks] = {};
    for (uint64_t Word : Words)
      ++InBank[Word % Banks];
    return std::pair(std::ranges::max(InBank),
                     roundUp(Words.size(), Banks) / Banks);
  };
  uint64_t Group = Banks * BankBytes /
                   std::clamp<uint64_t>(std::bit_ceil(Size), BankBytes, 16);
  bool MayShare = Group < WarpSize && (AreEqual(1) || AreEqual(2));
  uint64_t Passes = 0, Ideal = 0;
  for (uint64_t First = 0; First < WarpSize; First += Group) {
    auto [Own, Fewest] = TrafficOf(First, Group);
    if (MayShare && First % (2 * Group) && Own &&
        TrafficOf(First - Group, Group).first &&
        TrafficOf(First - Group, 2 * Group).first == 1)
      Own = 0;
    Passes += Own;
    Ideal += Fewest;
  }
  Into.Units += Passes;
  Into.Ideal += std::min(Passes, Ideal);
}

/// Takes the active lanes to the end of their basic block.
void Counters::replayAccesses(Warp &Lanes, uint32_t Active) {
  for (;;) {
    Request Made = {};
    const Event *First = nullptr;
    for (unsigned I = 0; I < WarpSize; ++I) {
      Lane &Own = Lanes[I];
      if (!(Active >> I & 1) || Own.Next == Own.Events.size())
        continue;
      const Event &Next = Own.Events[Own.Next];
      if (!Next.Size || (First && (Next.Number != First->Number ||
                                   Next.IsShared != First->IsShared)))
        continue;
      First = Made[I] = &Next;
      ++Own.Next;
    }
    if (!First)
      return;
    LineCosts &At = OfLocations[First->Number];
    Traffic &Into = First->IsShared
                        ? (First->Writes ? At.SharedStores : At.SharedLoads)
                        : (First->Writes ? At.GlobalStores : At.GlobalLoads);
    ++Into.Requests;
    (First->IsShared ? countPasses : countSectors)(Made, Into);
  }
}

void Counters::replay(Warp &Lanes) {
  // A barrier may have cut a basic block in two.
  replayAccesses(Lanes, ~0U);
  for (;;) {
    uint32_t Earliest = UINT32_MAX, Active = 0, Waiting = 0;
    for (const Lane &Own : Lanes)
      if (Own.Next < Own.Events.size())
        Earliest = std::min(Earliest, Own.Events[Own.Next].Number);
    if (Earliest == UINT32_MAX)
      break;
    for (unsigned I = 0; I < WarpSize; ++I) {
      Lane &Own = Lanes[I];
      if (Own.Next == Own.Events.size())
        continue;
      uint32_t At = Own.Events[Own.Next].Number;
      Active |= uint32_t(At == Earliest) << I;
      Own.Next += At == Earliest;
      Waiting += At != Earliest && !Blocks[At].EndsKernel;
    }
    BlockCounts &Counts = OfBlocks[Earliest];
    ++Counts.Executions;
    Counts.ActiveLanes += std::popcount(Active);
    Counts.WaitingLanes += Waiting;
    replayAccesses(Lanes, Active);
  }
  for (Lane &Own : Lanes) {
    Own.Events.clear();
    Own.Next = 0;
  }
}

void Counters::addTo(KernelCosts &Costs) {
  replayAll();
  auto LineOf = [&](uint32_t Location) -> LineCosts & {
    const SourcePosition &At = Locations[Location].Position;
    return Costs.Lines[{At.File, At.Line}];
  };
  for (size_t I = 0; I < Blocks.size(); ++I)
    for (auto [Location, Count] : Blocks[I].Instructions)
      if (const BlockCounts &Own = OfBlocks[I]; Own.Executions) {
        LineCosts &Line = LineOf(Location);
        Line.Executions = std::max(Line.Executions, Own.Executions);
        Line.Instructions += Count * Own.Executions;
        Line.ActiveLanes += Count * Own.ActiveLanes;
        Line.WaitingLanes += Count * Own.WaitingLanes;
      }
  for (size_t I = 0; I < OfLocations.size(); ++I)
    for (Traffic LineCosts::*Kind :
         {&LineCosts::GlobalLoads, &LineCosts::GlobalStores,
          &LineCosts::SharedLoads, &LineCosts::SharedStores})
      if (const Traffic &Own = OfLocations[I].*Kind; Own.Requests) {
        Traffic &Sum = LineOf(I).*Kind;
        Sum = {Sum.Requests + Own.Requests, Sum.Units + Own.Units,
               Sum.Ideal + Own.Ideal};
      }
}

} // namespace cuda2ir::emulator
