// Runs the threads of one block at a time. Threads run one after another on the
// same fiber. One that has to wait keeps that fiber, and the rest get another.
// So a kernel without barriers costs one call a thread. Waiting threads resume
// in the order in which they became ready.
//
// Blocks that must run at the same time each have a slot, and are set aside
// there while another one has its turn.

#pragma once

#include "Bundle/Judge.h"
#include "Emulator/Execution/Fiber.h"
#include "Emulator/Execution/Observer.h"
#include "Emulator/Execution/Warp.h"

#include <chrono>
#include <deque>

namespace cuda2ir::emulator {

struct EmulatedGpu;

/// The state of the running thread that compiled code accesses directly.
struct Registers {
  Dim3 ThreadIndex, BlockIndex, Block, Grid;
  uint32_t Thread = 0, DynamicShared = 0;
  int32_t Budget = 0; ///< Loop iterations until it calls Scheduler::tick.
  const char *StackLimit = nullptr;
  uint64_t Clock = 0;
  /// Of the operand of the next store or warp operation, which clears it.
  Mark OperandMark;
  Mark ResultMark; ///< Of the last load or warp operation.
};

Dim3 coordinatesOf(uint64_t Index, Dim3 Sides);
uint64_t countOf(Dim3 Sides);

struct BarrierKind {
  enum : uint32_t { Aligned = 1, OnlyArrives = 2 };
};

class Scheduler {
public:
  struct Setup {
    void (*Entry)(EmulatedGpu &) = nullptr;
    EmulatedGpu *Gpu = nullptr;
    size_t FrameBytes = 0; ///< More than any one call takes of the stack.
    Geometry Launch;
    bool Backwards = false;
    double Seconds = 0;
    std::span<Observer *const> Observers;
    std::optional<Dim3> Cluster;
    uint32_t Resident = 1; ///< How many blocks run at the same time.
  };
  void begin(const Setup &Given);
  void select(uint32_t NewSlot);
  void startBlock(uint32_t Serial, Dim3 Index);
  /// Runs the selected block until it ends, or may be waiting for another.
  /// False once the launch has been stopped, and then Ending says why.
  bool resume();
  bool hasEnded() const { return !Alive; }

  uint32_t slot() const { return Slot; }
  const std::optional<Dim3> &cluster() const { return Given.Cluster; }
  uint32_t clusterSize() const {
    return countOf(Given.Cluster.value_or(Dim3()));
  }
  /// The threads of all slots are numbered in a row, in whole warps.
  uint32_t threadsPerSlot() const { return Warps.size() * WarpSize; }
  uint32_t residentThreads() const { return Given.Resident * threadsPerSlot(); }
  uint32_t residentThread() const {
    return Slot * threadsPerSlot() + Regs.Thread;
  }
  bool isAlive(uint32_t Resident) const;

  // For the running thread.
  Actor actor(uint32_t Location) const {
    return {Block, Regs.Thread, Location};
  }
  std::vector<Object> &locals() { return Threads[Regs.Thread].Locals; }
  void yield();
  /// For an access that may be a spin wait. Yields now and then, or Always.
  void poll(bool Always);
  /// Lets every other thread and block run as far as it can. The caller then
  /// looks again at whatever it waits for.
  void sleep(uint32_t Location);
  /// Something has happened that a sleeping thread may be waiting for.
  void noteProgress() { IdleTurns = 0; }
  void tick(); ///< Checks the time limit, and renews Regs.Budget.
  /// A Count of 0 means the whole block. The low word of the result counts the
  /// threads whose predicate is true, and the high word counts the others.
  uint64_t barrier(uint32_t Id, uint32_t Count, bool Predicate, uint32_t Kind,
                   uint32_t Location);
  uint64_t warpOperation(const LaneOperands &Operands, uint32_t Location);
  /// The lanes that reach the same instruction before this thread resumes.
  uint32_t activeMask(uint32_t Instruction);
  void exit();
  /// Ends the launch, and does not return to the thread.
  void stop(Execution::OutcomeType Outcome, std::string Detail);

  Registers Regs;
  Execution Ending;

private:
  struct Thread {
    Dim3 Index;
    Fiber *Stack = nullptr;
    std::vector<Object> Locals;
    uint64_t Result = 0;
    Mark ResultMark;
    uint32_t Location = 0;
  };
  struct Warp {
    uint32_t Alive = 0, Waiting = 0, Converging = 0;
    LaneOperands Lanes[WarpSize];
  };
  /// A barrier counts warps. A warp arrives when all its live lanes have.
  struct Barrier {
    uint32_t Lanes[WarpSize] = {};   ///< Of each warp that is still gathering.
    uint32_t Passing[WarpSize] = {}; ///< Those of them that only arrive.
    std::vector<Actor> Waiting;      ///< In warps that have arrived.
    uint32_t Count = 0, Came = 0, True = 0, False = 0;
    bool IsAligned = true;
  };

  static void serve(void *Self);
  void startThreads();
  void enter(uint32_t Index);
  void leave();
  [[gnu::noinline]] void stopWaitingForExited();
  void switchTo(Fiber &Stack);
  uint64_t suspend();
  void tryBarrier(uint32_t Id, uint32_t WarpIndex);
  void tryWarp(uint32_t Index, unsigned Lane);
  void reportDeadlock();
  bool checkClock();

  Setup Given;
  std::chrono::steady_clock::time_point Began;
  std::vector<Thread> Threads;
  std::vector<Warp> Warps;
  Barrier Barriers[BarrierCount];
  std::deque<uint32_t> Ready;
  uint32_t Block = 0, Started = 0, Alive = 0;
  uint32_t AtBarriers = 0;       ///< A bit for each barrier that is in use.
  uint32_t Ticks = 0, Polls = 0; ///< Since the running thread resumed.
  bool HasPolled = false;        ///< In this block.
  Fiber Main, *Running = nullptr;
  std::deque<Fiber> Fibers;
  std::vector<Fiber *> Idle;
  std::vector<uint32_t> Sleeping;
  uint32_t PollingTurns = 0; ///< Since the block resumed.
  uint64_t IdleTurns = 0;    ///< Of sleeping threads, since the last progress.

  /// The members that belong to one block, while it is not selected.
  struct ParkedBlock {
    decltype(Scheduler::Threads) Threads;
    decltype(Scheduler::Warps) Warps;
    decltype(Scheduler::Barriers) Barriers;
    std::deque<uint32_t> Ready;
    std::vector<uint32_t> Sleeping;
    Dim3 Index;
    uint32_t Block = 0, Started = 0, Alive = 0, AtBarriers = 0;
  };
  void swapWith(ParkedBlock &Other);
  std::vector<ParkedBlock> Parked;
  uint32_t Slot = 0;
};

} // namespace cuda2ir::emulator
