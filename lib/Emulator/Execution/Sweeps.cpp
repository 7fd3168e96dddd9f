// The part of the Scheduler that hands threads to the compiled code. It learns
// where they stopped only when the sweep ends, or one of them has to wait. Then
// it acts on the stops in the threads' order, as if each had called it.

#include "Emulator/Execution/Scheduler.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "Support/Assert.h"

namespace cuda2ir::emulator {

void Scheduler::serve(void *Argument) {
  Scheduler &Self = *static_cast<Scheduler *>(Argument);
  while (true) {
    while (Self.beginSweep())
      do {
        // A loop around a barrier is no loop in the compiled code.
        if (++Self.Sweeps % 256 == 0 && !Self.checkClock())
          Self.Running->switchTo(Self.Main);
        Self.Regs.Stops = Self.Stops.data();
        Self.Given.Entry(*Self.Given.Gpu);
      } while (Self.passTogether());
    Self.Idle.push_back(Self.Running);
    Self.Running->switchTo(Self.Main);
  }
}

/// False if no thread is ready, or the next one has a fiber of its own. While
/// any thread is suspended, more are likely to be, so a sweep takes only one.
bool Scheduler::beginSweep() {
  if (uint32_t Left = Threads.size() - Started) {
    uint32_t First = Given.Backwards ? Left - 1 : Started,
             Count = Given.Backwards || Suspended ? 1 : Left;
    Started += Count;
    Regs.From = {};
    enter(First, First + Count);
    return true;
  }
  if (Ready.empty() || Threads[Ready.front()].Stack)
    return false;
  uint32_t First = Ready.front(), End = First;
  Regs.From = Stops[First];
  do {
    Ready.pop_front();
    ++End;
  } while (!Suspended && !Ready.empty() && Ready.front() == End &&
           Stops[End].bits() == Regs.From.bits());
  enter(First, End);
  return true;
}

void Scheduler::enter(uint32_t First, uint32_t End) {
  Regs.Thread = SweepFirst = Counted = First;
  Regs.SweepEnd = End;
  Regs.ThreadIndex = Threads[First].Index;
  Ticks = Polls = 0;
}

void Scheduler::countForThread() {
  if (std::exchange(Counted, Regs.Thread) != Regs.Thread)
    Ticks = Polls = 0;
}

char *Scheduler::frames(size_t Bytes) {
  if (!Frames)
    Frames = std::make_unique_for_overwrite<char[]>(Bytes);
  return Frames.get();
}

/// Ends a sweep. If it brought all live threads to the same barrier, begins the
/// next and returns true.
bool Scheduler::passTogether() {
  uint32_t First = SweepFirst, End = Regs.SweepEnd;
  if (End - First != Alive || AtBarriers || Stops[First].IsWarpOperation ||
      std::memcmp(&Stops[First], &Stops[First] + 1,
                  (Alive - 1) * sizeof(Stop))) {
    recordStops(End);
    return false;
  }
  Stop At = Stops[First];
  if (!At.IsBarrier) {
    Alive = 0;
    for (Warp &Each : Warps)
      Each.Alive = 0;
    return false;
  }
  if (!Given.Observers.empty()) {
    Met.resize(Alive);
    for (uint32_t Index = First; Index < End; ++Index)
      Met[Index - First] = {Block, Index, At.Location};
    uint32_t Came = ((End - 1) / WarpSize - First / WarpSize + 1) * WarpSize;
    for (Observer *Each : Given.Observers)
      Each->barrier({At.Id, 0, Came, bool(At.IsAligned), Met});
  }
  Regs.From = At;
  enter(First, End);
  return true;
}

/// Lets the sweep's threads before End exit, or begin to wait.
void Scheduler::recordStops(uint32_t End) {
  for (; SweepFirst < End; ++SweepFirst)
    if (Stop At = Stops[SweepFirst]; At.IsBarrier)
      arrive(SweepFirst, At.Id, 0, false,
             At.IsAligned ? uint32_t(BarrierKind::Aligned) : 0, At.Location);
    else if (At.IsWarpOperation)
      joinWarp(SweepFirst);
    else
      leave(SweepFirst);
}

/// Leaves only the running thread in the sweep, before it waits.
void Scheduler::cutSweep() {
  assert(SweepFirst <= Regs.Thread && Regs.Thread < Regs.SweepEnd &&
         "the compiled code says which thread calls");
  recordStops(Regs.Thread);
  for (; Regs.SweepEnd > Regs.Thread + 1; --Regs.SweepEnd)
    if (Regs.From.bits())
      Ready.push_front(Regs.SweepEnd - 1);
    else
      --Started;
}

void Scheduler::leave(uint32_t Index) {
  --Alive;
  Warp &Own = Warps[Index / WarpSize];
  Own.Alive &= ~(1u << Index % WarpSize);
  if (Own.Waiting | AtBarriers) [[unlikely]]
    stopWaitingForExited(Index / WarpSize);
}

void Scheduler::stopWaitingForExited(uint32_t WarpIndex) {
  Warp &Own = Warps[WarpIndex];
  for (uint32_t Rest = Own.Waiting; Rest; Rest &= (Rest - 1) & Own.Waiting)
    tryWarp(WarpIndex, std::countr_zero(Rest));
  for (uint32_t Rest = AtBarriers; Rest; Rest &= Rest - 1)
    tryBarrier(std::countr_zero(Rest), WarpIndex);
}

} // namespace cuda2ir::emulator
