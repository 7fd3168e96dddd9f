// The functions of the emulator that compiled code calls. The code knows each
// by its place in one table, so it can be compiled in one process and run in
// another.

#pragma once

#include "Emulator/Execution/Routines.h"
#include "Emulator/Execution/Warp.h"

#include <span>

namespace cuda2ir::emulator {

struct View;

std::span<void *const> hostFunctions();

uint64_t callBarrier(EmulatedGpu &Gpu, uint32_t Id, uint32_t Count,
                     uint32_t Predicate, uint32_t Kind, uint32_t Location);
void callGiveToWarp(EmulatedGpu &Gpu, WarpOperation Operation,
                    uint32_t Location, uint32_t Mask, uint64_t Value,
                    uint32_t Source, uint32_t Clamp);
void callWaitForWarp(EmulatedGpu &Gpu);
uint64_t callTakeFromWarp(EmulatedGpu &Gpu);
uint32_t callActiveMask(EmulatedGpu &Gpu, uint32_t Location);
void callTick(EmulatedGpu &Gpu);
void callYield(EmulatedGpu &Gpu);
void callExit(EmulatedGpu &Gpu);
void callFault(EmulatedGpu &Gpu, const char *What);
uint64_t callClock(EmulatedGpu &Gpu);
void callUse(EmulatedGpu &Gpu, uint64_t Bits, uint32_t Location);
void callEnter(EmulatedGpu &Gpu, uint32_t BasicBlock);
char *callFrames(EmulatedGpu &Gpu, uint64_t Bytes);
/// Fills the Index-th View with the object at Address, or with an empty one.
const View *callView(EmulatedGpu &Gpu, uint32_t Index, uint64_t Address);
float addAtomically(float *Host, float Value, uint64_t Address);

} // namespace cuda2ir::emulator
