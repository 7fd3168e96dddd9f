#include "Emulator/Execution/HostFunctions.h"

#include "Emulator/Execution/EmulatedGpu.h"

#include <cmath>
#include <utility>

namespace cuda2ir::emulator {

uint64_t callBarrier(EmulatedGpu &Gpu, uint32_t Id, uint32_t Count,
                     uint32_t Predicate, uint32_t Kind, uint32_t Location) {
  return Gpu.Threads.barrier(Id, Count, Predicate, Kind, Location);
}
void callGiveToWarp(EmulatedGpu &Gpu, WarpOperation Operation,
                    uint32_t Location, uint32_t Mask, uint64_t Value,
                    uint32_t Source, uint32_t Clamp) {
  Gpu.Threads.giveToWarp(Operation, Mask, Value, Source, Clamp, Location);
}
void callWaitForWarp(EmulatedGpu &Gpu) { Gpu.Threads.waitForWarp(); }
uint64_t callTakeFromWarp(EmulatedGpu &Gpu) {
  return Gpu.Threads.takeFromWarp();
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
char *callFrames(EmulatedGpu &Gpu, uint64_t Bytes) {
  return Gpu.Threads.frames(Bytes);
}

const View *callView(EmulatedGpu &Gpu, uint32_t Index, uint64_t Address) {
  const Object *Found = Address ? Gpu.Mem.find(Address, {}) : nullptr;
  // A thread may free what malloc gave, and another block may exit.
  bool Stays = Found && Found->Kind != Object::Heap &&
               !Gpu.Mem.isInAnotherBlock(Address);
  return &(Gpu.Threads.Regs.Views[Index] =
               Stays ? View{Found->Start, Found->Size, Found->Host} : View());
}

void callUse(EmulatedGpu &Gpu, uint64_t Bits, uint32_t Location) {
  Gpu.useUndefined(Gpu.Threads.actor(Location), std::bit_cast<Mark>(Bits));
}

void callEnter(EmulatedGpu &Gpu, uint32_t BasicBlock) {
  for (Observer *Each : Gpu.observers())
    Each->enter(Gpu.Threads.actor(0), BasicBlock);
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
  std::vector<void *> All = {reinterpret_cast<void *>(Functions)...};
  for (const auto &BySize : Shortcuts::Resolvers)
    for (Shortcuts::Resolver *Each : BySize)
      All.push_back(reinterpret_cast<void *>(Each));
  return All;
}

std::span<void *const> hostFunctions() {
  static const auto Table = tableOf(
      EmulatedGpu::resolve, EmulatedGpu::copy, EmulatedGpu::fill,
      EmulatedGpu::fence, EmulatedGpu::acquire, EmulatedGpu::giveUp,
      EmulatedGpu::kindOf, EmulatedGpu::pushLocal, EmulatedGpu::popLocals,
      EmulatedGpu::allocate, EmulatedGpu::release, EmulatedGpu::print,
      EmulatedGpu::failAssertion, callBarrier, callGiveToWarp, callWaitForWarp,
      callTakeFromWarp, callActiveMask, callTick, callYield, callExit,
      callFault, callClock, callUse, callEnter, callFrames, callView,
      addAtomically, multiplyMatrices, loadFragment, storeFragment, loadTiles,
      storeTiles, transposeTile, copyAsync, copyBulk, storeAsync, commitCopies,
      awaitCopies, initBarrier, arriveAtBarrier, arriveAfterCopies, testBarrier,
      countPending, readClusterRegister, arriveInCluster, waitInCluster,
      mapToRank, rankOfAddress, isInCluster, readTexture, accessSurface,
      host::widen, host::narrow, host::oddSum, host::oddInteger, host::directed,
      host::directedInteger, host::sine, host::cosine, host::sineOfTurns,
      host::cosineOfTurns, host::exp2, host::log2, host::tanh,
      host::permuteBytes, host::findNthSet);
  return Table;
}

} // namespace cuda2ir::emulator
