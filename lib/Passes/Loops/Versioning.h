// A compiler must assume that two pointers may overlap, so it keeps a loop's
// loads and stores in order, and the thread waits for each. PromoteAccumulators
// and BatchLoads make a faster version of such a loop. A test for overlap runs
// once, before the loop, and picks the new version or the old one. Neither pass
// changes any arithmetic.

#pragma once

#include "Passes/Passes.h"

#include "llvm/Transforms/Utils/ValueMapper.h"

namespace llvm {
class DominatorTree;
class LoopInfo;
} // namespace llvm

namespace cuda2ir {

/// Calls Transform on each loop that F has now, from the outside in, after
/// putting the loop in LLVM's canonical form. Transform returns whether it
/// changed the loop, and only the first 32 are changed. The result says whether
/// F may have changed.
bool transformLoops(llvm::Function &F, llvm::FunctionAnalysisManager &Analyses,
                    llvm::function_ref<bool(llvm::Loop &)> Transform);

/// Returns a copy of L that runs in its place when Test holds. L must be in the
/// canonical form, and its preheader ends up with the branch on Test.
llvm::Loop *copyLoop(llvm::Loop &L, llvm::Value &Test, llvm::StringRef Suffix,
                     llvm::ValueToValueMapTy &Map, llvm::LoopInfo &Loops,
                     llvm::DominatorTree &Dominators);

// Loop metadata, for the version that promoteAccumulators makes, and for a loop
// that runs only what a faster version leaves to it.
constexpr char PromotedMark[] = "cuda2ir.loop.promoted";
constexpr char FallbackMark[] = "cuda2ir.loop.fallback";

} // namespace cuda2ir
