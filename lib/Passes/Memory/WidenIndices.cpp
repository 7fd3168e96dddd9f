// Generated code may index with one value plus thousands of constants. For each
// such index that it meets, InstCombine lists all the users of that value. The
// back end would widen the value once anyway, so this does it beforehand.
//
//   %sum = add nsw i32 %i, 7            %wide = sext i32 %i to i64
//   %at = sext i32 %sum to i64    ->    %at = add nsw i64 %wide, 7

#include "Passes/Passes.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace cuda2ir {

/// Fewer indices take no time worth saving.
static constexpr size_t MinIndices = 256;

bool widenIndices(Function &F, FunctionAnalysisManager &) {
  MapVector<Instruction *, SmallVector<Instruction *>> ByBase;
  for (Instruction &I : instructions(F))
    if (Instruction *Base = nullptr;
        I.getType()->isIntegerTy(64) &&
        match(&I, m_SExt(m_NSWAdd(m_Instruction(Base), m_ConstantInt()))) &&
        all_of(I.users(), IsaPred<GetElementPtrInst>))
      ByBase[Base].push_back(&I);

  SmallVector<WeakTrackingVH> Replaced;
  for (auto &[Base, Indices] : ByBase) {
    if (Indices.size() < MinIndices || Base->isTerminator())
      continue;
    IRBuilder<> B(&**Base->getInsertionPointAfterDef());
    Value *Wide = B.CreateSExt(Base, B.getInt64Ty());
    for (Instruction *Index : Indices) {
      Value *Offset = cast<User>(Index->getOperand(0))->getOperand(1);
      B.SetInsertPoint(Index);
      Index->replaceAllUsesWith(
          B.CreateNSWAdd(Wide, B.CreateSExt(Offset, B.getInt64Ty())));
      Replaced.emplace_back(Index);
    }
  }
  bool Changed = !Replaced.empty();
  RecursivelyDeleteTriviallyDeadInstructions(Replaced);
  return Changed;
}

} // namespace cuda2ir
