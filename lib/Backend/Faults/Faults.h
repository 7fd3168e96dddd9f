// Guards against what LLVM 22's NVPTX back end, or ptxas, gets wrong.
//
// Each guard rewrites valid input into an equivalent form that the faulty code
// does not recognise. Its test in test/faults also shows the fault in plain
// llc, so that test fails when an upgrade of LLVM makes the guard needless.

#pragma once

#include "Backend/PrintedPtx.h"
#include "Support/Result.h"

namespace llvm {
class Function;
class Module;
class PassInstrumentationCallbacks;
} // namespace llvm

namespace cuda2ir {

/// Stops the optimiser from making a floating-point operation of an integer
/// one on a float's bits.
void keepSignBitOperations(llvm::PassInstrumentationCallbacks &Callbacks);

/// Rewrites the aliases and initialisers that NVPTX would misprint, and refuses
/// the symbols that PTX cannot express. Runs before the back end.
Status guardSymbols(llvm::Module &M);

/// Keeps the layout of a static kernel's parameters. The first runs before the
/// back end, and the second takes its result afterwards.
std::vector<std::string> exposeStaticKernels(llvm::Module &M);
void hideStaticKernels(const std::vector<std::string> &Exposed,
                       PrintedPtx &Ptx);

/// Hides the array indices that may wrap from the back end's passes on IR. Runs
/// before them, and revealIndices must undo it after them.
void hideWrappingIndices(llvm::Function &F);
void revealIndices(llvm::Function &F);

/// Keeps ptxas from taking one conversion from 64 bits for another. Runs just
/// before instruction selection.
void separateLowWords(llvm::Function &F);

/// Rewrites the instructions that NVPTX would select wrongly. No pass that
/// simplifies IR may run between this and instruction selection.
void guardInstructions(llvm::Function &F);

// These edit one function of the printed PTX. No two touch the same statement.

/// Rewrites the 16-bit instructions that ptxas would assemble wrongly.
void guardAssembler(const ptx::Function &F, PrintedPtx &Ptx);

/// Rewrites the instructions that it would assemble wrongly because of what
/// wrote their operands.
void guardRegisters(const ptx::Function &F, PrintedPtx &Ptx);

/// Rewrites the comparisons that ptxas would drop although a NaN fails them.
void guardComparisons(const ptx::Function &F, PrintedPtx &Ptx);

/// Rewrites the tests of an integer `abs` that ptxas would fold.
void keepSignTests(const ptx::Function &F, PrintedPtx &Ptx);

/// Keeps ptxas from merging an atomic's loop with the loop around it.
void separateRetryLoops(const ptx::Function &F, PrintedPtx &Ptx);

/// Keeps ptxas from taking an early return for the end of a thread.
void joinBeforeReturning(const ptx::Function &F, PrintedPtx &Ptx);

/// Call before the back end starts.
void giveLoopsOneEntry(llvm::Function &F);

} // namespace cuda2ir
