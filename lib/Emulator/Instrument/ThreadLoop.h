// Turns the code for one thread into code for a sweep, which Scheduler.h
// describes. The code is split at barriers and warp operations into sections,
// and each section gets a loop over the threads:
//
//   a = f(x);           for (x...) { frame.a[x] = f(x); stop[x] = barrier; }
//   __syncthreads();
//   g(a);               for (x...) { g(frame.a[x]); stop[x] = end; }
//
// Threads keep their order, so the results are those of one call a thread.

#pragma once

#include "Emulator/Instrument/Instrument.h"

namespace cuda2ir::emulator {

/// Marks the reads and calls that give the same to all threads of a block.
constexpr char FixedMetadata[] = "cuda2ir.fixed";
/// Marks the reads of the thread's number and index, with the offset of each in
/// Registers.
constexpr char ThreadMetadata[] = "cuda2ir.thread";
/// Marks the waits at which code may be split, with the bits of their Stop.
constexpr char StopMetadata[] = "cuda2ir.stop";
/// Marks the allocas that last as long as their thread does.
constexpr char LocalMetadata[] = "cuda2ir.local";
/// Marks the accesses to the running thread's part of the frames.
constexpr char FrameMetadata[] = "cuda2ir.frame";
/// Marks a branch on `fshr(Offset, Offset, Bits) >= Limit`, which is taken if
/// an access is outside its View or misaligned.
constexpr char BoundsMetadata[] = "cuda2ir.bounds";

template <class T> T *tag(T *I, const char *Kind, uint32_t Number = 0) {
  llvm::LLVMContext &Context = I->getContext();
  I->setMetadata(
      Kind, llvm::MDNode::get(
                Context, llvm::ConstantAsMetadata::get(llvm::ConstantInt::get(
                             llvm::Type::getInt32Ty(Context), Number))));
  return I;
}
std::optional<uint32_t> tagOf(const llvm::Instruction &I, const char *Kind);

/// Whether I may be computed again, or earlier, from the same operands.
bool isMovable(const llvm::Instruction &I);
/// Marks a call as fixed, and lets it be deleted if its result is not used.
llvm::CallInst *fixedCall(llvm::CallInst *Call);

/// Asks the host for the memory that the next block is likely to want.
void prefetchAfter(llvm::IRBuilder<> &B, llvm::Value *Host);

/// A function that runs one thread from a stop to its next.
struct Section {
  uint32_t From; ///< The bits of a Stop.
  llvm::Function *Code;
};
/// The first section begins at the start. Entry's body is of no use afterwards.
llvm::SmallVector<Section> splitAtBarriers(llvm::Function &Entry,
                                           Instrumentation &With);

/// The loop over the threads of a sweep that share y and z.
struct RowLoop {
  llvm::BasicBlock *Before, *Latch, *After;
  llvm::PHINode *Index; ///< Counts from 0, in the loop's first block.
  llvm::Value *Count;
};
/// If the accesses of a whole row can be tested before it runs, adds a copy of
/// the loop that has no tests and may be vectorised. Returns whether it did.
bool addUntestedRow(const RowLoop &Row);

/// Entry calls Kernel for one thread, and afterwards runs a sweep. Returns
/// whether it has loops that may be vectorised.
bool loopOverThreads(llvm::Function &Entry, llvm::Function &Kernel,
                     Instrumentation &With);

} // namespace cuda2ir::emulator
