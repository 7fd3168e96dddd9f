// The run-time test that chooses between two versions of a loop. It bounds each
// address over all iterations, inner loops included, and compares the bounds.
// All of it is arithmetic modulo 2^64, so a wild address cannot fool it, and it
// fails where a narrower index would wrap.

#pragma once

#include "Passes/Analysis/Accesses.h"

#include <set>

namespace llvm {
class SCEVExpander;
} // namespace llvm

namespace cuda2ir {

class Guard {
public:
  Guard(const llvm::Loop &L, llvm::ScalarEvolution &SE) : L(L), SE(SE) {}

  /// The most times that the loop goes back, in 64 bits; null if not known.
  const llvm::SCEV *backEdges();
  /// Whether requireApart can take the access.
  bool canBound(const Access &A) const {
    return Guard(*this).boundAddress(A.Address).has_value();
  }
  /// Requires that no access in A's group overlaps one in B's. Returns false if
  /// that cannot be tested.
  bool requireApart(const Access &A, const Access &B,
                    llvm::ArrayRef<Access> All);
  void require(llvm::CmpInst::Predicate Test, const llvm::SCEV *Left,
               const llvm::SCEV *Right);

  unsigned overlapTests() const { return Compared.size(); }
  bool isTrivial() const { return Conditions.empty() && Predicates.empty(); }
  /// Whether it can be computed before the loop, and may pass.
  bool isUsable(const llvm::SCEVExpander &Expander) const;
  /// Emits the test at the end of the preheader, and returns its result.
  llvm::Value *emit(llvm::SCEVExpander &Expander) const;

  /// What ScalarEvolution had to assume, which becomes part of the test.
  llvm::SmallVector<const llvm::SCEVPredicate *, 4> Predicates;

private:
  /// The values from Low to Low + Length, modulo the expression's width.
  struct Span {
    const llvm::SCEV *Low, *Length;
  };
  struct Condition {
    llvm::CmpInst::Predicate Test;
    const llvm::SCEV *Left, *Right;
    bool operator==(const Condition &) const = default;
  };

  std::optional<Span> bound(const llvm::SCEV *S);
  std::optional<Span> boundAddress(const llvm::SCEV *Address);
  std::optional<Span> boundGroup(unsigned Group, llvm::ArrayRef<Access> All);
  std::optional<Span> boundExtension(const llvm::SCEV *Narrow, bool IsSigned);
  const llvm::SCEV *backEdgesOf(const llvm::Loop *Inner);
  Span scale(Span Of, const llvm::SCEV *Factor);
  Span add(Span A, Span B);
  const llvm::SCEV *number(int64_t Value) const;

  const llvm::Loop &L;
  llvm::ScalarEvolution &SE;
  llvm::SmallVector<Condition> Conditions;
  std::set<std::pair<unsigned, unsigned>> Compared;
  bool AlwaysFails = false;
};

} // namespace cuda2ir
