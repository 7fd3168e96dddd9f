// What the passes that unroll loops ask about a loop.

#pragma once

#include "Passes/Passes.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"

namespace cuda2ir {

/// A loop whose step is at least this strides over threads.
inline constexpr unsigned WarpSize = 32;

/// Roughly the machine instructions that are left of I once arrays are in
/// registers and constant offsets are in the accesses.
unsigned costOf(const llvm::Instruction &I);

/// Roughly the machine instructions of one iteration.
uint64_t sizeOf(const llvm::Loop &L);

/// Whether L has a barrier, a warp operation or a call that may hold one.
bool isConvergent(const llvm::Loop &L);

/// Whether L reads memory other than local variables, at an address that moves.
bool hasLoads(const llvm::Loop &L);

/// Whether L is a small innermost loop that reads memory, and that may be
/// unrolled by any count. Unrolling such a loop puts several loads in flight.
bool waitsForLoads(const llvm::Loop &L);

/// The most iterations that L can make, or 0 if no constant bounds them.
unsigned boundOf(const llvm::Loop &L, llvm::ScalarEvolution &SE);

/// Whether L walks over a local array that could live in registers once
/// unrolling has made each of its indices a constant.
bool keepsArrayInMemory(const llvm::Loop &L, llvm::ScalarEvolution &SE,
                        llvm::LoopInfo &Loops);

/// Whether L indexes a local variable, or a pointer that inlining may turn into
/// one.
bool mayIndexVariable(const llvm::Loop &L, llvm::ScalarEvolution &SE);

} // namespace cuda2ir
