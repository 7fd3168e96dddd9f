// SROA joins two 16-bit values with a shift. ptxas converts two floats to
// `__half` or `__nv_bfloat16` in one fast instruction only if it sees the
// results put in a pair, and otherwise uses two slow ones.
//
//   zext(%low) | zext(%high) << 16   ->   bitcast <%low, %high> to i32

#include "Passes/Passes.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace cuda2ir {

/// The toolkit converts in inline PTX, and LLVM to a type of its own.
static bool mayBeConverted(const Value *Half) {
  return Half->getType()->isIntegerTy(16) && isa<CallInst, BitCastInst>(Half);
}

bool packHalves(Function &F, FunctionAnalysisManager &) {
  SmallVector<WeakTrackingVH> Replaced;
  for (Instruction &I : instructions(F)) {
    Value *Low, *High;
    if (!I.getType()->isIntegerTy(32) ||
        !match(&I, m_c_Or(m_ZExt(m_Value(Low)),
                          m_Shl(m_ZExt(m_Value(High)), m_SpecificInt(16)))) ||
        !mayBeConverted(Low) || !mayBeConverted(High))
      continue;
    IRBuilder<> B(&I);
    Value *Pair = B.CreateInsertElement(FixedVectorType::get(B.getInt16Ty(), 2),
                                        Low, uint64_t{0});
    I.replaceAllUsesWith(
        B.CreateBitCast(B.CreateInsertElement(Pair, High, 1), I.getType()));
    Replaced.push_back(&I);
  }
  bool Changed = !Replaced.empty();
  RecursivelyDeleteTriviallyDeadInstructions(Replaced);
  return Changed;
}

} // namespace cuda2ir
