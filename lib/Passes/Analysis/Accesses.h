// A loop's loads and stores, and what is known of their overlap at compile
// time.

#pragma once

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"

namespace cuda2ir {

struct Access {
  llvm::Instruction *Inst;
  const llvm::SCEV *Address;
  int64_t Size;
  /// Accesses at a constant distance share a group: the index of its first.
  unsigned Group = 0;
  int64_t Offset = 0; ///< From that first one.

  bool writes() const { return llvm::isa<llvm::StoreInst>(Inst); }
  llvm::Value *pointer() const {
    return llvm::getLoadStorePointerOperand(Inst);
  }
  llvm::Type *type() const { return llvm::getLoadStoreType(Inst); }
  /// Whether the two share a byte. Other must be in the same group.
  bool overlaps(const Access &Other) const {
    return Offset < Other.Offset + Other.Size && Other.Offset < Offset + Size;
  }
};

/// What keeps the loop's accesses in order, as words for a remark; or null.
const char *findObstacle(const llvm::Loop &L);

/// The loads and stores in the order of the loop's blocks, not yet in groups.
std::vector<Access> collectAccesses(const llvm::Loop &L,
                                    llvm::ScalarEvolution &SE);
void formGroups(std::vector<Access> &All, llvm::ScalarEvolution &SE);

/// Whether they never overlap, in whatever iterations.
bool areApart(const Access &A, const Access &B, llvm::AAResults &Aliases);

bool mayBeGlobal(const Access &A);

/// A rough count of the 32-bit registers that are live in the loop.
unsigned estimateRegisters(const llvm::Loop &L,
                           const llvm::DominatorTree &Dominators);

/// Says why a pass leaves the loop alone, and returns false.
bool decline(const char *Pass, const llvm::Loop &L, const llvm::Twine &Why);
void announce(const char *Pass, const llvm::Loop &L, const llvm::Twine &What);

} // namespace cuda2ir
