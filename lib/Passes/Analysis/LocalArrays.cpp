// Registers cannot be indexed, so an array lives in them only when each of its
// indices is a constant. This finds the loops that stand in the way.

#include "Passes/Loops/Unrolling.h"

#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"

using namespace llvm;

namespace cuda2ir {
namespace {

/// This is twice what a thread's registers hold, since parts of an array may be
/// live at different times.
constexpr uint64_t MaxArrayBytes = 2048;

class IndexChecker {
public:
  IndexChecker(ScalarEvolution &SE, LoopInfo &Loops) : SE(SE), Loops(Loops) {}

  bool fitsRegisters(const AllocaInst &Array) {
    std::optional<TypeSize> Size =
        Array.getAllocationSize(Array.getDataLayout());
    if (!Size || Size->getKnownMinValue() > MaxArrayBytes)
      return false;
    SmallSetVector<const Value *, 16> Pointers;
    Pointers.insert(&Array);
    for (size_t I = 0; I < Pointers.size(); ++I)
      for (const User *U : Pointers[I]->users()) {
        if (isa<GetElementPtrInst, PHINode>(U)) {
          if (!becomesConstant(U))
            return false;
          Pointers.insert(U);
        } else if (const auto *Store = dyn_cast<StoreInst>(U);
                   Store ? Store->getValueOperand() == Pointers[I]
                         : !isa<LoadInst, IntrinsicInst, ICmpInst>(U)) {
          return false;
        }
      }
    return true;
  }

private:
  /// Whether Root is a constant offset into an array, once the loops that have
  /// a bound are unrolled.
  bool becomesConstant(const Value *Root) {
    SmallVector<const Value *> Work{Root};
    while (!Work.empty()) {
      const Value *V = Work.pop_back_val();
      if (isa<Constant, AllocaInst>(V) || !Seen.insert(V).second)
        continue;
      if (const auto *Phi = dyn_cast<PHINode>(V)) {
        if (Phi->getNumIncomingValues() > 1 && !counts(*Phi))
          return false;
      } else if (!isa<BinaryOperator, CastInst, CmpInst, SelectInst,
                      GetElementPtrInst, MinMaxIntrinsic>(V)) {
        return false;
      }
      append_range(Work, cast<User>(V)->operand_values());
    }
    return true;
  }

  bool counts(const PHINode &Phi) {
    if (!Loops.isLoopHeader(Phi.getParent()))
      return false;
    // The inner loop of a triangle gets its bound when the outer is unrolled.
    const Loop *L = Loops.getLoopFor(Phi.getParent());
    return boundOf(*L, SE) ||
           (!L->isOutermost() && boundOf(*L->getParentLoop(), SE));
  }

  ScalarEvolution &SE;
  LoopInfo &Loops;
  SmallPtrSet<const Value *, 32> Seen;
};

/// Whether V is computed from `threadIdx`, so that it never becomes a constant.
bool dependsOnThread(const Value &V) {
  SmallSetVector<const Value *, 16> Inputs;
  Inputs.insert(&V);
  for (size_t I = 0; I < Inputs.size(); ++I) {
    if (const auto *Call = dyn_cast<IntrinsicInst>(Inputs[I]);
        Call && is_contained({Intrinsic::nvvm_read_ptx_sreg_tid_x,
                              Intrinsic::nvvm_read_ptx_sreg_tid_y},
                             Call->getIntrinsicID()))
      return true;
    // A quotient or a mask of it may be zero in every thread.
    if (const auto *Step = dyn_cast<Instruction>(Inputs[I]);
        Step && is_contained<unsigned>({Instruction::Add, Instruction::Sub,
                                        Instruction::Or, Instruction::Shl,
                                        Instruction::ZExt, Instruction::SExt,
                                        Instruction::GetElementPtr},
                                       Step->getOpcode()))
      Inputs.insert_range(Step->operand_values());
  }
  return false;
}

/// The objects at which L computes an address that changes as it runs, and that
/// unrolling might make a constant.
SmallSetVector<const Value *, 8> indexedObjects(const Loop &L,
                                                ScalarEvolution &SE) {
  SmallSetVector<const Value *, 8> Objects;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      if (isa<GetElementPtrInst>(I) && I.getType()->isPointerTy() &&
          !SE.isLoopInvariant(SE.getSCEV(&I), &L) &&
          !all_of(I.users(), IsaPred<GetElementPtrInst>) && !dependsOnThread(I))
        Objects.insert(getUnderlyingObjectAggressive(&I));
  return Objects;
}

} // namespace

unsigned boundOf(const Loop &L, ScalarEvolution &SE) {
  // Larger bounds come from the range of a type, and say nothing.
  constexpr unsigned Largest = 4096;
  unsigned Bound = SE.getSmallConstantMaxTripCount(&L);
  return Bound <= Largest ? Bound : 0;
}

bool keepsArrayInMemory(const Loop &L, ScalarEvolution &SE, LoopInfo &Loops) {
  return any_of(indexedObjects(L, SE), [&](const Value *Object) {
    const auto *Array = dyn_cast<AllocaInst>(Object);
    return Array && IndexChecker(SE, Loops).fitsRegisters(*Array);
  });
}

bool mayIndexVariable(const Loop &L, ScalarEvolution &SE) {
  bool InKernel =
      L.getHeader()->getParent()->getCallingConv() == CallingConv::PTX_Kernel;
  return any_of(indexedObjects(L, SE), [&](const Value *Object) {
    if (const auto *Parameter = dyn_cast<Argument>(Object))
      return !InKernel || Parameter->hasByValAttr();
    return isa<AllocaInst>(Object) || (!InKernel && !isa<Constant>(Object));
  });
}

} // namespace cuda2ir
