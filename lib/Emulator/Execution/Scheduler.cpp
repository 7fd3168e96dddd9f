#include "Emulator/Execution/Scheduler.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "Support/Assert.h"

namespace cuda2ir::emulator {

static constexpr int32_t TickBudget = 1 << 16;
/// The stack that a fiber has for recursion, and for calls to host functions.
static constexpr size_t RecursionBytes = 256 << 10, HostBytes = 64 << 10;
/// Sleeping threads hang once they have woken this often to no purpose. Waking
/// a block counts for at least TurnsPerWaking, since it costs as much.
static constexpr uint64_t MaxIdleTurns = 1 << 21, TurnsPerWaking = 64;
static constexpr double MemoryCheckSeconds = 0.01;

Dim3 coordinatesOf(uint64_t Index, Dim3 Sides) {
  return {uint32_t(Index % Sides.X), uint32_t(Index / Sides.X % Sides.Y),
          uint32_t(Index / Sides.X / Sides.Y)};
}

uint64_t countOf(Dim3 Sides) { return uint64_t(Sides.X) * Sides.Y * Sides.Z; }

void Scheduler::begin(const Setup &With) {
  assert(countOf(With.Launch.Block) > 0 && "a block has threads");
  if (With.FrameBytes > Given.FrameBytes)
    Fibers.clear();
  Given = With;
  MemoryCheckedAt = 0;
  Ending = {Execution::Completed};
  Regs = {{},
          {},
          Given.Launch.Block,
          Given.Launch.Grid,
          0,
          Given.Launch.SharedBytes,
          TickBudget};
  Threads.assign(countOf(Regs.Block), {});
  for (size_t I = 0; I < Threads.size(); ++I)
    Threads[I].Index = coordinatesOf(I, Regs.Block);
  Warps.assign((Threads.size() + WarpSize - 1) / WarpSize, {});
  Stops.assign(Threads.size(), {});
  Frames.reset();
  Ready.clear();
  Sleeping.clear();
  IdleTurns = Slot = Suspended = 0;
  Parked.assign(Given.Resident, {Threads, Warps, Stops});
  Idle.clear();
  for (Fiber &Stack : Fibers) {
    Stack.rewind();
    Idle.push_back(&Stack);
  }
}

void Scheduler::swapWith(ParkedBlock &Other) {
  std::swap(Threads, Other.Threads);
  std::swap(Warps, Other.Warps);
  std::swap(Stops, Other.Stops);
  std::swap(Frames, Other.Frames);
  std::swap(Suspended, Other.Suspended);
  std::swap(Barriers, Other.Barriers);
  std::swap(Ready, Other.Ready);
  std::swap(Sleeping, Other.Sleeping);
  std::swap(Regs.BlockIndex, Other.Index);
  std::swap(Block, Other.Block);
  std::swap(Started, Other.Started);
  std::swap(Alive, Other.Alive);
  std::swap(AtBarriers, Other.AtBarriers);
}

void Scheduler::select(uint32_t NewSlot) {
  if (NewSlot == Slot)
    return;
  swapWith(Parked[Slot]);
  swapWith(Parked[Slot = NewSlot]);
}

bool Scheduler::isAlive(uint32_t Resident) const {
  uint32_t In = Resident / threadsPerSlot(),
           Index = Resident % threadsPerSlot();
  const Warp &Own = (In == Slot ? Warps : Parked[In].Warps)[Index / WarpSize];
  return Own.Alive >> Index % WarpSize & 1;
}

void Scheduler::startBlock(uint32_t Serial, Dim3 Index) {
  Block = Serial;
  Regs.BlockIndex = Index;
  Started = 0;
  Alive = Threads.size();
  HasPolled = false;
  for (Warp &Each : Warps)
    Each.Alive = ~0u;
  Warps.back().Alive >>= Warps.size() * WarpSize - Alive;
  for (; AtBarriers; AtBarriers &= AtBarriers - 1)
    Barriers[std::countr_zero(AtBarriers)] = {};
}

bool Scheduler::resume() {
  if (!Sleeping.empty()) {
    IdleTurns += std::max(Sleeping.size(), TurnsPerWaking);
    if (IdleTurns > MaxIdleTurns)
      reportDeadlock();
    Ready.insert(Ready.end(), Sleeping.begin(), Sleeping.end());
    Sleeping.clear();
  }
  PollingTurns = 0;
  for (uint32_t Turn = 1; Alive && Ending.Outcome == Execution::Completed;
       ++Turn) {
    if (Turn % 4096 == 1 && !checkClock())
      break;
    // Threads that keep polling may wait for a sleeper or for another block.
    if (PollingTurns > 2 * Threads.size()) {
      noteProgress();
      break;
    }
    if (Started < Threads.size() ||
        (!Ready.empty() && !Threads[Ready.front()].Stack)) {
      if (Idle.empty())
        Idle.push_back(&Fibers.emplace_back(
            RecursionBytes + HostBytes + 2 * Given.FrameBytes, serve, this));
      Fiber *Stack = Idle.back();
      Idle.pop_back();
      switchTo(*Stack);
    } else if (!Ready.empty()) {
      enter(Ready.front(), Ready.front() + 1);
      Ready.pop_front();
      --Suspended;
      switchTo(*std::exchange(Threads[Regs.Thread].Stack, nullptr));
    } else if (!Sleeping.empty()) {
      break;
    } else {
      reportDeadlock();
    }
  }
  return Ending.Outcome == Execution::Completed;
}

void Scheduler::switchTo(Fiber &Stack) {
  Running = &Stack;
  Regs.StackLimit = Stack.bottom() + HostBytes + Given.FrameBytes;
  Main.switchTo(Stack);
}

void Scheduler::exit() {
  cutSweep();
  locals().clear();
  Stops[Regs.Thread] = {};
  leave(Regs.Thread);
  Running->rewind();
  Idle.push_back(Running);
  Running->switchTo(Main);
}

void Scheduler::stop(Execution::OutcomeType Outcome, std::string Detail) {
  Ending = {Outcome, std::move(Detail)};
  Running->switchTo(Main);
}

uint64_t Scheduler::suspend() {
  Thread &Own = Threads[Regs.Thread];
  Own.Stack = Running;
  ++Suspended;
  Running->switchTo(Main);
  return Own.Result;
}

void Scheduler::yield() {
  cutSweep();
  Ready.push_back(Regs.Thread);
  suspend();
}

void Scheduler::poll(bool Always) {
  countForThread();
  if (!Always && ++Polls < 64)
    return;
  HasPolled = true;
  ++PollingTurns;
  yield();
}

void Scheduler::sleep(uint32_t Location) {
  cutSweep();
  Threads[Regs.Thread].Location = Location;
  Sleeping.push_back(Regs.Thread);
  suspend();
}

void Scheduler::tick() {
  Regs.Budget = TickBudget;
  if (!checkClock())
    Running->switchTo(Main);
  // Yield rarely. Optimisation changes loop counts, so it would change the
  // order of the threads too.
  countForThread();
  if (++Ticks == 16)
    yield();
}

bool Scheduler::checkClock() {
  std::chrono::duration<double> Spent =
      std::chrono::steady_clock::now() - Given.Began;
  if (Spent.count() > MemoryCheckedAt + MemoryCheckSeconds) {
    MemoryCheckedAt = Spent.count();
    checkHostMemory();
  }
  if (Spent.count() < Given.Seconds)
    return true;
  Ending = {Execution::TimedOut, describeTimeLimit(Given.Seconds)};
  if (HasPolled && countOf(Regs.Grid) > Given.Resident)
    Ending.Detail += "; it polls memory, so it may wait on a later block, and "
                     "blocks run one at a time here";
  return false;
}

uint64_t Scheduler::barrier(uint32_t Id, uint32_t Count, bool Predicate,
                            uint32_t Kind, uint32_t Location) {
  cutSweep();
  arrive(Regs.Thread, Id % BarrierCount, Count, Predicate, Kind, Location);
  return suspend();
}

void Scheduler::arrive(uint32_t Index, uint32_t Id, uint32_t Count,
                       bool Predicate, uint32_t Kind, uint32_t Location) {
  Barrier &Which = Barriers[Id];
  uint32_t WarpIndex = Index / WarpSize, Lane = 1u << Index % WarpSize;
  AtBarriers |= 1u << Id;
  Which.Count = Count;
  ++(Predicate ? Which.True : Which.False);
  Which.IsAligned &= bool(Kind & BarrierKind::Aligned);
  Which.Lanes[WarpIndex] |= Lane;
  if (Kind & BarrierKind::OnlyArrives)
    Which.Passing[WarpIndex] |= Lane;
  Threads[Index].Location = Location;
  tryBarrier(Id, WarpIndex);
}

void Scheduler::tryBarrier(uint32_t Id, uint32_t WarpIndex) {
  Barrier &Which = Barriers[Id];
  if (uint32_t Lanes = Which.Lanes[WarpIndex];
      Lanes && Lanes == Warps[WarpIndex].Alive) {
    Actor Who;
    for (; Lanes; Lanes &= Lanes - 1) {
      uint32_t Index = WarpIndex * WarpSize + std::countr_zero(Lanes);
      Who = {Block, Index, Threads[Index].Location};
      if (Which.Passing[WarpIndex] & Lanes & -Lanes)
        Ready.push_back(Index);
      else
        Which.Waiting.push_back(Who);
    }
    Which.Lanes[WarpIndex] = Which.Passing[WarpIndex] = 0;
    Which.Came += WarpSize;
    if (Which.Count)
      for (Observer *Each : Given.Observers)
        Each->arrive(Who, Id, Which.Count);
  }
  // Nobody waits for threads that have exited.
  if (!(Which.Count && Which.Came >= Which.Count) &&
      (Which.Waiting.empty() || Which.Waiting.size() < Alive))
    return;
  // Barrier 0 with the block's size as its count acts as `__syncthreads` does.
  if (Which.Count == Warps.size() * WarpSize && Id == 0)
    Which.Came = Which.Count;
  for (Observer *Each : Given.Observers)
    Each->barrier(
        {Id, Which.Count, Which.Came, Which.IsAligned, Which.Waiting});
  for (Actor Who : Which.Waiting) {
    Threads[Who.Thread].Result = Which.True | uint64_t(Which.False) << 32;
    Ready.push_back(Who.Thread);
  }
  Which.Waiting.clear();
  Which.Came = Which.True = Which.False = 0;
  Which.IsAligned = true;
  if (std::ranges::count(Which.Lanes, 0u) == WarpSize)
    AtBarriers &= ~(1u << Id);
}

uint64_t Scheduler::warpOperation(const LaneOperands &Operands,
                                  uint32_t Location) {
  giveToWarp(Operands.Operation, Operands.Mask, Operands.Value, Operands.Source,
             Operands.Clamp, Location);
  waitForWarp();
  return takeFromWarp();
}

void Scheduler::giveToWarp(WarpOperation Operation, uint32_t Mask,
                           uint64_t Value, uint32_t Source, uint32_t Clamp,
                           uint32_t Location) {
  Warp &Own = Warps[Regs.Thread / WarpSize];
  unsigned Lane = Regs.Thread % WarpSize;
  assert(!(Own.Waiting >> Lane & 1) && "a waiting lane does not run");
  Own.Lanes[Lane] = {Operation, Mask,  Value,
                     Source,    Clamp, std::exchange(Regs.OperandMark, {})};
  // A mask without the calling lane is undefined. Let the lane act alone, since
  // the others would not wait for it.
  if (!(Mask >> Lane & 1)) {
    Own.Lanes[Lane].Mask = 1u << Lane;
    for (Observer *Each : Given.Observers)
      Each->outsideMask(actor(Location), Mask);
  }
  Threads[Regs.Thread].Location = Location;
}

void Scheduler::waitForWarp() {
  cutSweep();
  joinWarp(Regs.Thread);
  suspend();
}

uint64_t Scheduler::takeFromWarp() {
  Regs.ResultMark = Threads[Regs.Thread].ResultMark;
  return Threads[Regs.Thread].Result;
}

void Scheduler::joinWarp(uint32_t Index) {
  Warps[Index / WarpSize].Waiting |= 1u << Index % WarpSize;
  tryWarp(Index / WarpSize, Index % WarpSize);
}

void Scheduler::tryWarp(uint32_t Index, unsigned Lane) {
  Warp &Own = Warps[Index];
  const LaneOperands &Asked = Own.Lanes[Lane];
  uint32_t Present = Asked.Mask & Own.Alive;
  if (Present & ~Own.Waiting)
    return;
  for (uint32_t Rest = Present; Rest; Rest &= Rest - 1)
    if (const LaneOperands &Other = Own.Lanes[std::countr_zero(Rest)];
        Other.Operation != Asked.Operation ||
        (Other.Mask & Own.Alive) != Present)
      return;
  if (Asked.Operation == WarpOperation::Sync)
    for (Observer *Each : Given.Observers)
      Each->warpBarrier(Index, Asked.Mask);
  Own.Waiting &= ~Present;
  for (uint32_t Rest = Present; Rest; Rest &= Rest - 1) {
    unsigned Next = std::countr_zero(Rest);
    Thread &Each = Threads[Index * WarpSize + Next];
    Each.Result = warpResult(Own.Lanes, Present, Next);
    if (!Given.Observers.empty())
      Each.ResultMark = warpResultMark(Own.Lanes, Present,
                                       Index * WarpSize + Next, Each.Location);
    Ready.push_back(Index * WarpSize + Next);
  }
}

uint32_t Scheduler::activeMask(uint32_t Instruction) {
  uint32_t First = Regs.Thread / WarpSize * WarpSize,
           Lane = Regs.Thread % WarpSize;
  Warp &Own = Warps[First / WarpSize];
  Own.Converging |= 1u << Lane;
  Threads[Regs.Thread].Result = Instruction;
  yield();
  if (Own.Converging >> Lane & 1) {
    uint32_t Mask = 0;
    for (uint32_t Rest = Own.Converging; Rest; Rest &= Rest - 1)
      if (Threads[First + std::countr_zero(Rest)].Result == Instruction)
        Mask |= Rest & -Rest;
    Own.Converging &= ~Mask;
    for (uint32_t Rest = Mask; Rest; Rest &= Rest - 1)
      Threads[First + std::countr_zero(Rest)].Result = Mask;
  }
  return Threads[Regs.Thread].Result;
}

void Scheduler::reportDeadlock() {
  std::vector<Actor> Waiting;
  for (uint32_t I = 0; I < Threads.size(); ++I)
    if (Warps[I / WarpSize].Alive >> I % WarpSize & 1)
      Waiting.push_back({Block, I, Threads[I].Location});
  for (Observer *Each : Given.Observers)
    Each->deadlock(Waiting);
  Ending = {Execution::Faulted, "hangs, as its threads wait at barriers or "
                                "warp operations that the others never reach"};
}

} // namespace cuda2ir::emulator
