// The emulated GPU: its memory, its threads and its C library. A compiled
// kernel calls the static functions here, through HostCall.h.

#pragma once

#include "Emulator/Execution/AsyncCopies.h"
#include "Emulator/Execution/HostFunctions.h"
#include "Emulator/Execution/Sampler.h"
#include "Emulator/Execution/Scheduler.h"

namespace cuda2ir::emulator {

/// What is known of an access at compile time. Flags are Access::Flag.
struct StaticAccess {
  uint32_t Location = 0, Flags = 0, Alignment = 1;
};

struct ClusterBarrier {
  std::vector<uint32_t> Arrivals; ///< How many each thread has made.
  uint32_t Phases = 0;            ///< That are complete.
  uint32_t FirstAbsent = 0;       ///< All threads before it have arrived.
};

/// The tables that compiled code reads. None changes during a launch.
struct CodeLinks {
  void *const *Functions = hostFunctions().data();
  const char *const *Parameters = nullptr; ///< The bytes of each.
  const uint64_t *Variables = nullptr;     ///< The addresses of a program's.
};

struct EmulatedGpu {
  /// Translates a device address to the host's. A bad access is reported, and
  /// gets the address of a scratch buffer of zeros.
  static char *resolve(EmulatedGpu &, const StaticAccess &, uint64_t Address,
                       uint64_t Size, const char *Value);
  static void copy(EmulatedGpu &, const StaticAccess &Write,
                   const StaticAccess &Read, uint64_t To, uint64_t From,
                   uint64_t Size);
  static void fill(EmulatedGpu &, const StaticAccess &, uint64_t To,
                   uint32_t Byte, uint64_t Size);
  static void fence(EmulatedGpu &, uint32_t IsOfBlock);
  static void acquire(EmulatedGpu &, uint32_t IsOfBlock);
  /// Ends the launch, which uses something that is not supported.
  static void giveUp(EmulatedGpu &, const char *What);
  /// The Object::KindType at Address, or -1 if no object is there.
  static int32_t kindOf(EmulatedGpu &, uint64_t Address);

  static uint64_t pushLocal(EmulatedGpu &, const char *Name, char *Host,
                            uint64_t Size);
  static void popLocals(EmulatedGpu &, uint64_t Count);

  // The device's C library, in Library.cpp.
  static uint64_t allocate(EmulatedGpu &, uint64_t Size);
  static void release(EmulatedGpu &, uint64_t Address);
  static int32_t print(EmulatedGpu &, uint64_t Format, uint64_t Arguments);
  static void failAssertion(EmulatedGpu &, uint64_t Text, uint64_t File,
                            uint32_t Line);

  /// Call it once the launch's objects are in memory.
  void begin(const Scheduler::Setup &Launch, bool IsCooperative);
  /// Runs blocks at the same time, numbered from First. False once the launch
  /// has been stopped, and then Threads.Ending says why.
  bool runBlocks(uint32_t First, std::span<const Dim3> Indices);

  /// Takes the launch's objects out of memory.
  void endLaunch(bool KeepsHeap) {
    Parameters.clear();
    Mem.clear(KeepsHeap);
  }

  // For Routines.h.
  Access request(const StaticAccess &, uint64_t Address, uint64_t Size,
                 const char *Value) const;
  /// The host's address, or null for a bad access, which is reported.
  char *access(Access &Request);
  char *access(const StaticAccess &, uint64_t Address, uint64_t Size,
               const char *Value = nullptr);
  /// A release fence for the running thread's cluster.
  void releaseInCluster();
  /// Ends the launch. What is a phrase, like Execution::Detail.
  void fault(const std::string &What);

  /// Fills a new shared or local object with UnsetByte.
  void beginLifetime(const Object &Made);
  void useUndefined(Actor Who, Mark Value);
  void observe(std::span<Observer *const> All);
  std::span<Observer *const> observers() const { return Observers; }
  std::string describeThread() const; ///< The thread that is running.

  CodeLinks Links;
  Scheduler Threads;
  Memory Mem;
  Shortcuts Quick;
  char UnsetByte = 0;         ///< Fills new shared and local memory.
  std::string FirstBadAccess; ///< A phrase, like Execution::Detail.
  std::string Printed;
  uint64_t HeapBytes = 0, Allocations = 0;
  uint64_t HeapLimit = 8 << 20; ///< The driver's default.
  bool HasFailedAssertion = false;
  bool WasMisaligned = false; ///< Whether FirstBadAccess was.
  std::vector<const char *> Parameters;
  std::vector<Texture> Textures; ///< A texture object is an index here, plus 1.
  AsyncCopies Copies{*this};
  std::map<uint32_t, ClusterBarrier> ClusterBarriers;
  /// Of each thread that waits for its warp at a matrix instruction.
  std::vector<uint64_t *> LaneWords;
  /// One for each further core. They are kept, since each has stacks to map.
  std::vector<std::unique_ptr<EmulatedGpu>> Helpers;

private:
  friend class Shortcuts;

  void selectBlock(uint32_t Slot);
  void waitForGrid(const StaticAccess &);
  char *locate(Access &Request);
  void refuse(const Access &Request);

  std::span<Observer *const> Observers;
  /// By the kind of object, for reads and for writes.
  std::vector<Observer *> Watching[Object::Local + 1][2];
  std::vector<char> Scratch;
};

/// `0x00ff`, with at least so many digits.
std::string toHex(uint64_t Value, int Digits = 1);
/// `block (0, 0, 0), thread (5, 0, 0)`
std::string describeThread(Dim3 Block, Dim3 Thread);
/// `reads 4 bytes at offset 400 of 'v', which has 400`
std::string describeBadAccess(const Access &Bad);
bool isInBounds(const Access &Request);
/// A bad access is either misaligned or out of bounds.
bool isMisaligned(const Access &Bad);

} // namespace cuda2ir::emulator
