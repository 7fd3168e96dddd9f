#include "Emulator/Execution/HostFunctions.h"

#include "Emulator/Execution/EmulatedGpu.h"

#include <array>
#include <cmath>
#include <utility>

namespace cuda2ir::emulator {

uint64_t callBarrier(EmulatedGpu &Gpu, uint32_t Id, uint32_t Count,
                     uint32_t Predicate, uint32_t Kind, uint32_t Location) {
  return Gpu.Threads.barrier(Id, Count, Predicate, Kind, Location);
}
uint64_t callWarp(EmulatedGpu &Gpu, WarpOperation Operation, uint32_t Location,
                  uint32_t Mask, uint64_t Value, uint32_t Source,
                  uint32_t Clamp) {
  return Gpu.Threads.warpOperation({Operation, Mask, Value, Source, Clamp},
                                   Location);
}
uint32_t callActiveMask(EmulatedGpu &Gpu, uint32_t Location) {
  return Gpu.Threads.activeMask(Location);
}
void callTick(EmulatedGpu &Gpu) { Gpu.Threads.tick(); }
void callYield(EmulatedGpu &Gpu) { Gpu.Threads.poll(true); }
void callExit(EmulatedGpu &Gpu) { Gpu.Threads.exit(); }
void callFault(EmulatedGpu &Gpu, const char *What) { Gpu.fault(What); }
/// The clock advances each time it is read, so a loop that waits for it ends.
uint64_t callClock(EmulatedGpu &Gpu) { return Gpu.Threads.Regs.Clock += 1000; }

void callUse(EmulatedGpu &Gpu, uint64_t Bits, uint32_t Location) {
  Gpu.useUndefined(Gpu.Threads.actor(Location), std::bit_cast<Mark>(Bits));
}

float addAtomically(float *Host, float Value, uint64_t Address) {
  // In global memory, this instruction flushes denormals.
  auto Flushed = [&](float X) {
    return Address >= Memory::SharedEnd && std::fpclassify(X) == FP_SUBNORMAL
               ? std::copysign(0.f, X)
               : X;
  };
  return std::exchange(*Host, Flushed(Flushed(*Host) + Flushed(Value)));
}

static auto tableOf(auto *...Functions) {
  return std::array{reinterpret_cast<void *>(Functions)...};
}

std::span<void *const> hostFunctions() {
  static const auto Table = tableOf(
      EmulatedGpu::resolve, EmulatedGpu::copy, EmulatedGpu::fill,
      EmulatedGpu::fence, EmulatedGpu::acquire, EmulatedGpu::giveUp,
      EmulatedGpu::kindOf, EmulatedGpu::pushLocal, EmulatedGpu::popLocals,
      EmulatedGpu::allocate, EmulatedGpu::release, EmulatedGpu::print,
      EmulatedGpu::failAssertion, callBarrier, callWarp, callActiveMask,
      callTick, callYield, callExit, callFault, callClock, callUse,
      addAtomically, multiplyMatrices, loadFragment, storeFragment, loadTiles,
      storeTiles, transposeTile, copyAsync, copyBulk, storeAsync, commitCopies,
      awaitCopies, initBarrier, arriveAtBarrier, arriveAfterCopies, testBarrier,
      countPending, readClusterRegister, arriveInCluster, waitInCluster,
      mapToRank, rankOfAddress, isInCluster, readTexture, host::widen,
      host::narrow, host::oddSum, host::oddInteger, host::directed,
      host::directedInteger, host::sine, host::cosine, host::sineOfTurns,
      host::cosineOfTurns, host::exp2, host::log2, host::tanh,
      host::permuteBytes, host::findNthSet);
  return Table;
}

} // namespace cuda2ir::emulator
