// A fast path is a copy of a kernel that counts on something about its launch.
// A test at the kernel's start chooses between the copy and the general code:
//
//   if (width == 640 && blockDim.x == 256) { copy } else { general code }
//
// So a wrong guess costs only the test. The test reads only arguments and
// dimensions, so all threads of a grid take the same path, and its barriers are
// still reached by all.

#pragma once

#include "Passes/Passes.h"

#include "llvm/IR/IRBuilder.h"

namespace llvm {
class LoopInfo;
} // namespace llvm

namespace cuda2ir {

/// Until joinFastPaths, the copy is a kernel of its own, so that the general
/// code is optimised as it would be without it.
struct FastPath {
  /// Nothing if the kernel has none.
  static std::optional<FastPath> of(llvm::Function &Kernel);
  /// Its test is still empty.
  static FastPath create(llvm::Function &Kernel);
  static bool isCopy(const llvm::Function &F);

  /// Adds a condition, which Build computes from the arguments of Test.
  void
  require(llvm::function_ref<llvm::Value *(llvm::IRBuilder<> &)> Build) const;
  void erase() const;

  llvm::Function *Copy, *Test;
};

/// Gives a fast path to each kernel that gains from the constants in the host
/// code's launches. Simplify gets each new copy.
void expectLaunches(llvm::Module &M,
                    llvm::function_ref<void(llvm::Function &)> Simplify);

/// Lets a fast path count on aligned pointers, where that widens accesses.
void expectAlignment(llvm::Module &M, llvm::FunctionAnalysisManager &Analyses);

bool joinFastPaths(llvm::Module &M);

/// Whether F is a kernel that may be copied, and is no larger than Size in the
/// units of costOf.
bool mayCopyKernel(const llvm::Function &F, uint64_t Size = 2000);

/// Whether a copy pays for its test and its size, if it saves this much of a
/// thread's work. Both are in the units of costOf.
inline bool isWorthTest(uint64_t Saved, uint64_t Work) {
  return Saved >= 8 && Saved * 10 >= Work;
}

/// A guess at how often I runs in one thread.
uint64_t runsOf(const llvm::Instruction &I, const llvm::LoopInfo &Loops);

/// Gives a kernel an entry block that has only its local variables and no
/// terminator, and returns the block that has the rest.
llvm::BasicBlock &openEntry(llvm::Function &Kernel);

} // namespace cuda2ir
