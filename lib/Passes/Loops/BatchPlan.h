// Whether the loads of a loop can start early, for how many iterations at once,
// and what must be tested first. BatchLoads.cpp carries the plan out.

#pragma once

#include "Passes/Loops/Guard.h"
#include "Passes/Loops/Versioning.h"

#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

namespace cuda2ir {

constexpr int64_t VectorBytes = 16;

class BatchPlan {
public:
  BatchPlan(llvm::Loop &L, llvm::ScalarEvolution &SE, llvm::AAResults &Aliases,
            llvm::DominatorTree &Dominators)
      : Test(Guard(L, SE)), Expander(SE, "batch"), L(L), SE(SE),
        Aliases(Aliases), Dominators(Dominators) {}

  /// Whether the loop is to be batched. If it could gain and cannot be batched,
  /// a remark says why.
  bool make();

  /// Where a load gets its value.
  struct Source {
    enum { Early, Forwarded, InPlace } Kind = Early;
    const Access *Store = nullptr;
    unsigned Iteration = 0;
  };
  Source sourceOf(const Access &Load, unsigned Iteration) const;
  bool isVector(const Access &Load) const;

  std::vector<Access> All;
  /// By group: bytes from one iteration to the next, or null if they vary.
  llvm::SmallVector<const llvm::SCEV *> Steps;
  const llvm::SCEV *BackEdges = nullptr;
  unsigned Batch = 0;
  std::optional<Guard> Test;
  llvm::SCEVExpander Expander;

private:
  /// How far a store's address is from a load's: a number of the loop's steps,
  /// plus a number of bytes.
  struct Distance {
    int Iterations;
    int64_t Bytes;
  };
  using Neighbours = llvm::SmallVector<std::pair<const Access *, Distance>, 2>;

  void findSteps();
  std::optional<Distance> measure(const Access &Load, const Access &Store,
                                  Guard &In) const;
  bool separate(const Access &Load);

  llvm::Loop &L;
  llvm::ScalarEvolution &SE;
  llvm::AAResults &Aliases;
  llvm::DominatorTree &Dominators;
  /// The loads that may start early, each with the stores that may overlap it.
  llvm::DenseMap<const Access *, Neighbours> Movable;
  bool HasStores = false;
};

} // namespace cuda2ir
