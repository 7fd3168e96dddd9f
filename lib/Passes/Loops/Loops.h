// A compiler must assume that two pointers may overlap, so it keeps a loop's
// loads and stores in order, and the thread waits for each. These passes of -O3
// test for overlap once, before the loop, and keep the loop as it was for when
// the test fails. They change no arithmetic.

#ifndef CUDA2IR_PASSES_LOOPS_LOOPS_H
#define CUDA2IR_PASSES_LOOPS_LOOPS_H

#include "llvm/IR/PassManager.h"

namespace llvm {
class Loop;
class PassBuilder;
} // namespace llvm

namespace cuda2ir::loops {

/// Makes them known by name, and part of `default<O3>`.
void registerLoopPasses(llvm::PassBuilder &Builder);

// Each returns whether it transformed the loop, which leaves no analysis valid.
bool promoteAccumulators(llvm::Loop &L,
                         llvm::FunctionAnalysisManager &Analyses);
bool batchLoads(llvm::Loop &L, llvm::FunctionAnalysisManager &Analyses);

constexpr char PromoteName[] = "cuda2ir-promote-loops";
constexpr char BatchName[] = "cuda2ir-batch-loads";

/// Loop metadata, for the two versions that promoteAccumulators leaves.
constexpr char PromotedMark[] = "cuda2ir.loop.promoted";
constexpr char FallbackMark[] = "cuda2ir.loop.fallback";

} // namespace cuda2ir::loops

#endif
