// `mbarrier`. Its eight bytes of shared memory hold its whole state.
//
// To the checks, an arrival is a release fence and an atomic update, and a wait
// that succeeds is an atomic read. Even phases use the first four bytes for
// this and odd phases the others, so a wait acquires nothing of the next phase.

#include "Emulator/Execution/EmulatedGpu.h"

namespace cuda2ir::emulator {
namespace {

struct State {
  uint64_t Pending : 20, Expected : 20, Parity : 1;
  int64_t Bytes : 23; ///< That are expected and have not come.
};
static_assert(sizeof(State) == 8);

class MemoryBarrier {
public:
  MemoryBarrier(EmulatedGpu &Gpu, uint32_t Location, uint64_t Address)
      : Gpu(Gpu), Location(Location), Address(Address) {
    const Object *In = Gpu.Mem.find(Address, {});
    if (In && In->isShared() && In->holds(Address, 8) && Address % 8 == 0)
      Host = In->Host + (Address - In->Start);
    else
      Gpu.access({Location, Access::InShared, 8}, Address, 8);
  }

  /// False if the address was bad, which has been reported.
  explicit operator bool() const { return Host; }
  State state() const {
    return std::bit_cast<State>(loadBits(Host, sizeof(State)));
  }
  Phase phase() const { return {Host, bool(state().Parity)}; }

  /// Returns the state before.
  State update(uint32_t Arrivals, int32_t Bytes, ArrivalForm Form) {
    State Old = state(), New = Old;
    if (Form.Releases)
      Gpu.releaseInCluster();
    touch(Old.Parity, Access::Writes | Access::Updates);
    New.Bytes = Old.Bytes + Bytes;
    New.Pending = Old.Pending - Arrivals;
    if (Form.Drops)
      New.Expected = Old.Expected - Arrivals;
    if (!New.Pending && !New.Bytes && (Arrivals || Bytes)) {
      New.Pending = New.Expected;
      New.Parity = !Old.Parity;
    }
    std::memcpy(Host, &New, sizeof New);
    Gpu.Threads.noteProgress();
    return Old;
  }

  bool hasEnded(bool Parity) {
    if (state().Parity == Parity)
      Gpu.Threads.sleep(Location);
    if (state().Parity == Parity)
      return false;
    touch(Parity, 0);
    Gpu.Copies.observeEnd({Host, Parity});
    return true;
  }

private:
  void touch(bool Parity, uint32_t Flags) {
    Gpu.access({Location, Flags | Access::Atomic, 4}, Address + 4 * Parity, 4);
  }

  EmulatedGpu &Gpu;
  uint32_t Location;
  uint64_t Address;
  char *Host = nullptr;
};

} // namespace

void initBarrier(EmulatedGpu &Gpu, uint32_t Location, uint64_t *Words) {
  auto Bytes =
      std::bit_cast<std::array<char, 8>>(State{Words[2], Words[2], 0, 0});
  if (char *Host = Gpu.access({Location, Access::Writes | Access::InShared, 8},
                              Words[1], 8, Bytes.data()))
    std::ranges::copy(Bytes, Host);
}

void arriveAtBarrier(EmulatedGpu &Gpu, uint32_t Location, uint64_t *Words) {
  if (MemoryBarrier Barrier{Gpu, Location, Words[1]})
    Words[1] = std::bit_cast<uint64_t>(
        Barrier.update(Words[2], Words[3], formOf<ArrivalForm>(Words)));
}

void arriveAfterCopies(EmulatedGpu &Gpu, uint32_t Location, uint64_t *Words) {
  if (MemoryBarrier Barrier{Gpu, Location, Words[1]}) {
    Gpu.Copies.endWith(Barrier.phase(), Completion::Group);
    Barrier.update(formOf<bool>(Words), 0, {});
  }
}

void completeBytes(EmulatedGpu &Gpu, uint32_t Location, uint64_t Address,
                   uint32_t Bytes) {
  if (MemoryBarrier Barrier{Gpu, Location, Address}) {
    Gpu.Copies.endWith(Barrier.phase(), Completion::Barrier);
    Barrier.update(0, -Bytes, {});
  }
}

void testBarrier(EmulatedGpu &Gpu, uint32_t Location, uint64_t *Words) {
  MemoryBarrier Barrier(Gpu, Location, Words[1]);
  bool Parity = formOf<bool>(Words) ? Words[2] & 1
                                    : std::bit_cast<State>(Words[2]).Parity;
  Words[1] = !Barrier || Barrier.hasEnded(Parity);
}

void countPending(EmulatedGpu &, uint32_t, uint64_t *Words) {
  Words[1] = std::bit_cast<State>(Words[1]).Pending;
}

} // namespace cuda2ir::emulator
