// An asynchronous copy moves its bytes at once, which gives a correct kernel
// its result. For the checks, the copy stays pending until a thread has waited
// for it.

#pragma once

#include "Emulator/Execution/Observer.h"
#include "Emulator/Execution/Routines.h"

#include <map>

namespace cuda2ir::emulator {

/// One phase of an mbarrier.
struct Phase {
  const char *Barrier = nullptr; ///< Its host address.
  bool Parity = false;

  auto operator<=>(const Phase &) const = default;
};

/// The pending copies of the blocks that are running. Each function acts for
/// the running thread.
class AsyncCopies {
public:
  explicit AsyncCopies(EmulatedGpu &Gpu) : Gpu(Gpu) {}
  void clear();

  /// Side is the copy's access to shared memory, which has just been made.
  void begin(Completion Kind, const Access &Side);
  void commit(Completion Kind);
  /// Waits until only the latest Groups are pending.
  void await(Completion Kind, uint32_t Groups);
  /// When the phase ends, so have all of the thread's copies of this kind. With
  /// Completion::Barrier, only its latest has.
  void endWith(Phase When, Completion Kind);
  /// The thread has seen that the phase is over.
  void observeEnd(Phase Over);

private:
  struct Copy {
    Completion Kind;
    PendingCopy Shown;
  };
  struct OfThread {
    std::vector<Copy> Pending;
    std::vector<uint64_t> Commits[2]; ///< The last serial number of each group.
  };
  struct Range {
    uint32_t Thread;
    Completion Kind;
    uint64_t First, Last;
  };

  OfThread &own();
  std::vector<Copy> end(const Range &Which);

  EmulatedGpu &Gpu;
  std::vector<OfThread> Threads;
  std::map<Phase, std::vector<Range>> ByPhase;
  uint64_t Serial = 0;
};

/// Tells the mbarrier at Address that the latest copy has brought these bytes.
/// In MemoryBarriers.cpp.
void completeBytes(EmulatedGpu &Gpu, uint32_t Location, uint64_t Address,
                   uint32_t Bytes);

} // namespace cuda2ir::emulator
