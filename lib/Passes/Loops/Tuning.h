// Passes that bring ordinary code level with nvcc's. LLVM's limits for
// unrolling suit a CPU: on a GPU an array that stays in memory costs far more
// than code does, and only unrolling puts several loads in flight. The rest put
// loops and addresses in the form that ptxas makes most of.

#ifndef CUDA2IR_PASSES_LOOPS_TUNING_H
#define CUDA2IR_PASSES_LOOPS_TUNING_H

#include "llvm/Transforms/Scalar/LoopPassManager.h"

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace cuda2ir::tuning {

/// Makes them known by name, and part of `default<O2>` and `default<O3>`.
void registerTuningPasses(llvm::PassBuilder &Builder);

/// For a loop whose number of iterations has a constant bound. With Compact, it
/// is unrolled only to get an array into registers.
void chooseFullUnrolling(llvm::Loop &L, llvm::ScalarEvolution &SE,
                         llvm::LoopInfo &Loops, bool Compact);

/// For an innermost loop that waits for its loads.
void choosePartialUnrolling(llvm::Loop &L, llvm::ScalarEvolution &SE);

/// Unrolls loops whose step is not a constant, without counting their
/// iterations.
bool unrollStridedLoops(llvm::Function &F,
                        llvm::FunctionAnalysisManager &Analyses);

/// Gives the last branch of each loop the form that ptxas can unroll.
bool shapeLatches(llvm::Function &F, llvm::FunctionAnalysisManager &Analyses);

/// Tells the loads and stores of tensor-core fragments which memory they use.
bool placeMatrices(llvm::Function &F, llvm::FunctionAnalysisManager &Analyses);

/// Gives accesses of shared arrays the alignment that their offsets imply.
bool alignShared(llvm::Function &F, llvm::FunctionAnalysisManager &Analyses);

/// Gives accesses that are a constant apart one address between them.
bool shareAddresses(llvm::Function &F, llvm::FunctionAnalysisManager &Analyses);

/// Chooses between the values of local variables, in place of their addresses.
bool chooseValues(llvm::Function &F, llvm::FunctionAnalysisManager &Analyses);

/// Whether L is small and innermost, loads, and may be unrolled by any count.
bool waitsForLoads(const llvm::Loop &L);

/// The most iterations that L can make, or 0 if no constant bounds them.
unsigned boundOf(const llvm::Loop &L, llvm::ScalarEvolution &SE);

/// Whether L walks over a local array whose every index unrolling would fix.
bool keepsArrayInMemory(const llvm::Loop &L, llvm::ScalarEvolution &SE,
                        llvm::LoopInfo &Loops);

/// Whether L indexes what is, or after inlining may be, a thread's own
/// variable.
bool mayIndexVariable(const llvm::Loop &L, llvm::ScalarEvolution &SE);

} // namespace cuda2ir::tuning

#endif
