// A `half2` is a struct of two members, so SROA may give each its own variable.
// A loop then splits the pair at the end of each iteration and packs it at the
// start of the next, and holds two registers for it. This carries the word.
//
//   lo = phi(.., trunc w); hi = phi(.., trunc (w >> 16))   ->   x = phi(.., w)
//   x = lo | hi << 16

#include "Passes/Passes.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace cuda2ir {
namespace {

/// The low and the high half of a word.
using Pair = std::pair<Value *, Value *>;

Value *wordOf(Pair Halves) {
  Value *Word;
  return match(Halves.first, m_Trunc(m_Value(Word))) &&
                 Word->getType()->isIntegerTy(32) &&
                 match(Halves.second,
                       m_Trunc(m_LShr(m_Specific(Word), m_SpecificInt(16))))
             ? Word
             : nullptr;
}

class Joiner {
public:
  /// Joins Root and the pairs of phis that feed it, if a split word feeds them.
  bool join(Pair Root) {
    if (!collect(Root))
      return false;
    IRBuilder<> B(Root.first->getContext());
    for (auto &[Halves, Word] : Phis) {
      B.SetInsertPoint(cast<PHINode>(Halves.first));
      Word = B.CreatePHI(B.getInt32Ty(), 2, "pair");
    }
    for (auto &[Halves, Word] : Phis)
      for (BasicBlock *From : cast<PHINode>(Halves.first)->blocks()) {
        // A switch may lead here twice, and both edges need the same value.
        int Known = Word->getBasicBlockIndex(From);
        B.SetInsertPoint(From->getTerminator());
        Word->addIncoming(Known >= 0 ? Word->getIncomingValue(Known)
                                     : pack(B, incoming(Halves, From)),
                          From);
      }
    for (auto &[Halves, Word] : Phis) {
      B.SetInsertPoint(Word->getParent()->getFirstInsertionPt());
      Halves.first->replaceAllUsesWith(B.CreateTrunc(Word, B.getInt16Ty()));
      Halves.second->replaceAllUsesWith(
          B.CreateTrunc(B.CreateLShr(Word, 16), B.getInt16Ty()));
    }
    return true;
  }

private:
  static Pair incoming(Pair Halves, BasicBlock *From) {
    return {cast<PHINode>(Halves.first)->getIncomingValueForBlock(From),
            cast<PHINode>(Halves.second)->getIncomingValueForBlock(From)};
  }

  /// Returns whether a split word was found.
  bool collect(Pair Halves) {
    auto *Low = dyn_cast<PHINode>(Halves.first);
    auto *High = dyn_cast<PHINode>(Halves.second);
    if (!Low || !High || Low == High || Low->getParent() != High->getParent())
      return wordOf(Halves);
    if (!Phis.try_emplace(Halves).second)
      return false;
    bool Found = false;
    for (BasicBlock *From : Low->blocks())
      Found |= collect(incoming(Halves, From));
    return Found;
  }

  Value *pack(IRBuilder<> &B, Pair Halves) const {
    if (Value *Word = Phis.lookup(Halves))
      return Word;
    if (Value *Word = wordOf(Halves))
      return Word;
    // One half that is poison must not spoil the other.
    auto Widen = [&](Value *Half) {
      return B.CreateZExt(B.CreateFreeze(Half), B.getInt32Ty());
    };
    Value *Low = Widen(Halves.first);
    return B.CreateOr(B.CreateShl(Widen(Halves.second), 16), Low);
  }

  MapVector<Pair, PHINode *> Phis;
};

bool matchPack(Instruction &I, Pair &Halves) {
  return I.getType()->isIntegerTy(32) &&
         match(&I, m_c_Or(m_ZExt(m_Value(Halves.first)),
                          m_Shl(m_ZExt(m_Value(Halves.second)),
                                m_SpecificInt(16)))) &&
         Halves.first->getType()->isIntegerTy(16) &&
         Halves.second->getType()->isIntegerTy(16);
}

} // namespace

bool joinHalves(Function &F, FunctionAnalysisManager &) {
  bool Changed = false;
  SmallVector<WeakTrackingVH> Replaced;
  for (Instruction &I : instructions(F)) {
    Pair Halves;
    if (!matchPack(I, Halves))
      continue;
    if (isa<PHINode>(Halves.first) && Joiner().join(Halves)) {
      Changed = true;
      Replaced.append({Halves.first, Halves.second});
      matchPack(I, Halves);
    }
    if (Value *Word = wordOf(Halves)) {
      I.replaceAllUsesWith(Word);
      Replaced.emplace_back(&I);
      Changed = true;
    }
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(Replaced);
  return Changed;
}

} // namespace cuda2ir
