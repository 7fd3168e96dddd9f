// Unrolling leaves indices such as `((row | 4) << 7) | column`, in which LLVM's
// back end finds no constant offset. Each then holds a register of its own
// throughout the enclosing loop. This makes an access relative to an earlier
// one of its block, where the two are a constant apart.

#include "Passes/Passes.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

#include <map>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace cuda2ir {
namespace {

/// The signed offset that a machine instruction has room for.
constexpr unsigned OffsetBits = 24;
constexpr unsigned MaxDepth = 6;

enum class Extension { None, Zero, Sign };

/// A sum of values with factors, and a constant, modulo 2^64.
struct Sum {
  using Terms = std::map<std::pair<Value *, Extension>, uint64_t>;
  Terms Variable;
  uint64_t Constant = 0;

  void add(Value *V, uint64_t Factor, Extension How, unsigned Depth = 0) {
    auto Widen = [&](const APInt &X) {
      return How == Extension::Zero ? X.getZExtValue()
                                    : uint64_t(X.getSExtValue());
    };
    auto *Math = dyn_cast<OverflowingBinaryOperator>(V);
    bool Exact = Math && (How == Extension::None ||
                          (How == Extension::Zero ? Math->hasNoUnsignedWrap()
                                                  : Math->hasNoSignedWrap()));
    Value *X, *Y;
    const APInt *C;
    if (match(V, m_APInt(C))) {
      Constant += Factor * Widen(*C);
    } else if (++Depth > MaxDepth) {
      Variable[{V, How}] += Factor;
    } else if (match(V, m_DisjointOr(m_Value(X), m_Value(Y))) ||
               (Exact && match(V, m_Add(m_Value(X), m_Value(Y))))) {
      add(X, Factor, How, Depth);
      add(Y, Factor, How, Depth);
    } else if (Exact && match(V, m_Mul(m_Value(X), m_APInt(C)))) {
      add(X, Factor * Widen(*C), How, Depth);
    } else if (Exact && match(V, m_Shl(m_Value(X), m_APInt(C))) && C->ult(64)) {
      add(X, Factor << C->getZExtValue(), How, Depth);
    } else if (match(V, m_ZExt(m_Value(X)))) {
      add(X, Factor, Extension::Zero, Depth);
    } else if (How != Extension::Zero && match(V, m_SExt(m_Value(X)))) {
      add(X, Factor, Extension::Sign, Depth);
    } else {
      Variable[{V, How}] += Factor;
    }
  }
};

Sum sumOf(Value *Pointer, const DataLayout &Layout) {
  Sum Address;
  while (auto *Step = dyn_cast<GEPOperator>(Pointer)) {
    SmallMapVector<Value *, APInt, 4> Indices;
    APInt Fixed(64, 0);
    if (!Step->collectOffset(Layout, 64, Indices, Fixed) ||
        any_of(Indices, [](auto &Each) {
          return !Each.first->getType()->isIntegerTy(64);
        }))
      break;
    Address.Constant += Fixed.getZExtValue();
    for (auto &[Index, Factor] : Indices)
      Address.add(Index, Factor.getZExtValue(), Extension::None);
    Pointer = Step->getPointerOperand();
  }
  Address.Variable[{Pointer, Extension::None}] = 1;
  return Address;
}

} // namespace

bool shareAddresses(Function &F, FunctionAnalysisManager &Analyses) {
  const DataLayout &Layout = F.getDataLayout();
  SmallVector<WeakTrackingVH> Replaced;
  // Outside a loop an address is soon dead.
  auto &Loops = Analyses.getResult<LoopAnalysis>(F);
  for (BasicBlock &Block : F) {
    if (!Loops.getLoopFor(&Block))
      continue;
    // An address that is accessed is not poison, so its flags can be trusted.
    std::map<Sum::Terms, std::pair<Value *, uint64_t>> First;
    for (Instruction &I : Block) {
      Value *Pointer = getLoadStorePointerOperand(&I);
      if (!isa_and_nonnull<GetElementPtrInst>(Pointer) ||
          Layout.getIndexTypeSizeInBits(Pointer->getType()) != 64)
        continue;
      Sum Address = sumOf(Pointer, Layout);
      auto [Earlier, Constant] = First
                                     .try_emplace(std::move(Address.Variable),
                                                  Pointer, Address.Constant)
                                     .first->second;
      int64_t Distance = Address.Constant - Constant;
      if (!isInt<OffsetBits>(Distance) ||
          Earlier->stripInBoundsConstantOffsets() ==
              Pointer->stripInBoundsConstantOffsets())
        continue;
      IRBuilder<> B(&I);
      I.setOperand(isa<StoreInst>(I),
                   B.CreatePtrAdd(Earlier, B.getInt64(Distance)));
      Replaced.emplace_back(Pointer);
    }
  }
  bool Changed = !Replaced.empty();
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(Replaced);
  return Changed;
}

} // namespace cuda2ir
