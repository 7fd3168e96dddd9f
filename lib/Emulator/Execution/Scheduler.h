// Runs the threads of one block at a time. One call of the compiled code is a
// sweep: it takes a range of threads, one after another, from a stop to their
// next. A stop is the kernel's start, its end, or a barrier or warp operation
// at which the code was split. A thread that has to wait anywhere else ends the
// sweep and keeps its fiber, and the rest get another. Waiting threads resume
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

/// Where a thread is between two sweeps. All zeros for the start and the end.
struct Stop {
  uint32_t Location : 25 = 0;
  uint32_t Id : 4 = 0, IsAligned : 1 = 0; ///< Of a barrier.
  uint32_t IsBarrier : 1 = 0, IsWarpOperation : 1 = 0;

  uint32_t bits() const { return std::bit_cast<uint32_t>(*this); }
};

/// An object that stays in its place for as long as a block runs.
struct View {
  uint64_t Start = 0, Size = 0;
  char *Host = nullptr;
};
constexpr unsigned MaxViews = 32;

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
  /// A sweep takes the threads from Thread up to SweepEnd, which may shrink
  /// during any call. They start at From, and each leaves its stop in Stops.
  uint32_t SweepEnd = 0;
  Stop From;
  Stop *Stops = nullptr;
  View Views[MaxViews];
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
    std::chrono::steady_clock::time_point Began =
        std::chrono::steady_clock::now();
  };
  void begin(const Setup &Given);
  void select(uint32_t NewSlot);
  void startBlock(uint32_t Serial, Dim3 Index);
  /// Runs the selected block until it ends, or may be waiting for another.
  /// False once the launch has been stopped, and then Ending says why.
  bool resume();
  bool hasEnded() const { return !Alive; }

  const Setup &setup() const { return Given; }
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
  /// Where the block's threads keep their values from one sweep to the next.
  char *frames(size_t Bytes);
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
  /// The same in three steps, so that code can be split at the second.
  void giveToWarp(WarpOperation Operation, uint32_t Mask, uint64_t Value,
                  uint32_t Source, uint32_t Clamp, uint32_t Location);
  void waitForWarp();
  uint64_t takeFromWarp();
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
    Fiber *Stack = nullptr; ///< While it is suspended.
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
  bool beginSweep();
  bool passTogether();
  void recordStops(uint32_t End);
  void cutSweep();
  void enter(uint32_t First, uint32_t End);
  void countForThread();
  void leave(uint32_t Index);
  [[gnu::noinline]] void stopWaitingForExited(uint32_t WarpIndex);
  void arrive(uint32_t Index, uint32_t Id, uint32_t Count, bool Predicate,
              uint32_t Kind, uint32_t Location);
  void switchTo(Fiber &Stack);
  uint64_t suspend();
  void tryBarrier(uint32_t Id, uint32_t WarpIndex);
  void joinWarp(uint32_t Index);
  void tryWarp(uint32_t Index, unsigned Lane);
  void reportDeadlock();
  bool checkClock();

  Setup Given;
  double MemoryCheckedAt = 0; ///< In seconds since the launch began.
  std::vector<Thread> Threads;
  std::vector<Warp> Warps;
  std::vector<Stop> Stops;
  std::shared_ptr<char[]> Frames;
  Barrier Barriers[BarrierCount];
  std::deque<uint32_t> Ready;
  std::vector<Actor> Met; ///< For passTogether.
  uint32_t Block = 0, Started = 0, Alive = 0, Suspended = 0;
  uint32_t SweepFirst = 0, Sweeps = 0;
  uint32_t Counted = 0;          ///< The thread that Ticks and Polls are of.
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
    std::vector<Stop> Stops;
    std::shared_ptr<char[]> Frames;
    decltype(Scheduler::Barriers) Barriers;
    std::deque<uint32_t> Ready;
    std::vector<uint32_t> Sleeping;
    Dim3 Index;
    uint32_t Block = 0, Started = 0, Alive = 0, Suspended = 0, AtBarriers = 0;
  };
  void swapWith(ParkedBlock &Other);
  std::vector<ParkedBlock> Parked;
  uint32_t Slot = 0;
};

} // namespace cuda2ir::emulator
