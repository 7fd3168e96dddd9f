// LLVM deletes a path that branches on an unset variable or divides by zero,
// where nvcc's code carries on. Defining these for good would cost time in
// every correct kernel. So each is hidden behind a placeholder while LLVM
// optimises, and the placeholder is then taken out again:
//
//   int x;          ->   int x = 0;
//   float a[64];    ->   memset(a, unset(), sizeof a)   ->   float a[64];
//   p / q           ->   p / (q == 0 ? zero() : q)      ->   p / q
//
// A placeholder is a call of a function that has no body. Its value is 0.

#include "Passes/Lowering/Calls.h"
#include "Passes/Passes.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace cuda2ir {
namespace {

constexpr StringRef UnsetName = "cuda2ir.unset", ZeroName = "cuda2ir.zero";

/// Puts a placeholder at the start of F, so that all of F can use it.
Value *createPlaceholder(Function &F, StringRef Name, unsigned Bits) {
  IRBuilder<> B(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  auto *Callee = cast<Function>(
      F.getParent()->getOrInsertFunction(Name, B.getIntNTy(Bits)).getCallee());
  Callee->setDoesNotAccessMemory();
  for (Attribute::AttrKind Kind :
       {Attribute::Speculatable, Attribute::WillReturn, Attribute::NoUnwind,
        Attribute::NoSync, Attribute::NoCallback})
    Callee->addFnAttr(Kind);
  Callee->addRetAttr(Attribute::NoUndef);
  return B.CreateCall(Callee);
}

bool isPlaceholder(const Value *V, StringRef Name) {
  if (const auto *Widened = dyn_cast<ZExtInst>(V))
    V = Widened->getOperand(0);
  const auto *Call = dyn_cast<CallInst>(V);
  return Call && Call->getCalledOperand()->getName() == Name;
}

bool overwrites(const User *U, const AllocaInst &Slot, uint64_t Size) {
  if (const auto *Store = dyn_cast<StoreInst>(U))
    return Store->getPointerOperand() == &Slot &&
           Slot.getDataLayout().getTypeStoreSize(Store->getAccessType()) >=
               Size;
  const auto *Fill = dyn_cast<MemIntrinsic>(U);
  return Fill && Fill->getRawDest() == &Slot &&
         Fill->getLengthInBytes().value_or(APInt()).uge(Size);
}

/// The user of Slot that runs before all the others, if there is one.
Instruction *firstUser(AllocaInst &Slot, const DominatorTree &Dominators) {
  Instruction *First = nullptr;
  for (User *U : Slot.users())
    if (auto *I = cast<Instruction>(U);
        !First || Dominators.dominates(I, First))
      First = I;
  bool IsFirst = all_of(Slot.users(), [&](User *U) {
    return U == First || Dominators.dominates(First, cast<Instruction>(U));
  });
  return IsFirst ? First : nullptr;
}

bool isArgumentOrResult(const Use &Slot) {
  const auto *Call = dyn_cast<CallBase>(Slot.getUser());
  return Call && Call->isArgOperand(&Slot) &&
         (Call->isByValArgument(Slot.getOperandNo()) ||
          Call->paramHasAttr(Slot.getOperandNo(), Attribute::StructRet));
}

/// Whether the variable is set before any other use. Most are, and leaving them
/// alone saves SROA much time. A temporary counts, since a call constructs it.
bool isSetFirst(AllocaInst &Slot, const DominatorTree &Dominators) {
  Instruction *First = firstUser(Slot, Dominators);
  if (!First)
    return Slot.use_empty();
  std::optional<TypeSize> Size = Slot.getAllocationSize(Slot.getDataLayout());
  return (Size && overwrites(First, Slot, *Size)) ||
         (isa<CallBase>(First) && any_of(Slot.uses(), isArgumentOrResult));
}

void setVariables(Function &F) {
  DominatorTree Dominators(F);
  Instruction &Start = *F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
  SmallVector<std::pair<AllocaInst *, Instruction *>> Unset;
  for (Instruction &I : instructions(F))
    if (auto *Slot = dyn_cast<AllocaInst>(&I))
      if (!isSetFirst(*Slot, Dominators))
        Unset.emplace_back(Slot, Dominators.dominates(Slot, &Start)
                                     ? &Start
                                     : Slot->getNextNode());

  Value *Byte = nullptr;
  for (auto [Slot, Before] : Unset) {
    IRBuilder<> B(Before);
    Type *T = Slot->getAllocatedType();
    if (T->isSingleValueType() && !Slot->isArrayAllocation()) {
      B.CreateAlignedStore(Constant::getNullValue(T), Slot, Slot->getAlign());
      continue;
    }
    if (!Byte)
      Byte = createPlaceholder(F, UnsetName, 8);
    Value *Size =
        B.CreateMul(B.CreateZExt(Slot->getArraySize(), B.getInt64Ty()),
                    B.getInt64(F.getDataLayout().getTypeAllocSize(T)));
    B.CreateMemSet(Slot, Byte, Size, Slot->getAlign());
  }
}

void hideDivisors(Function &F) {
  Value *Zero = nullptr;
  for (Instruction &I : instructions(F)) {
    if (!I.isIntDivRem() || !I.getType()->isIntegerTy())
      continue;
    Value *Divisor = I.getOperand(1);
    if (auto *Known = dyn_cast<ConstantInt>(Divisor); Known && !Known->isZero())
      continue;
    if (!Zero)
      // LLVM takes a divisor that can only be 0 or 1 for 1.
      Zero = createPlaceholder(F, ZeroName, 2);
    IRBuilder<> B(&I);
    I.setOperand(1, B.CreateSelect(B.CreateIsNull(Divisor),
                                   B.CreateZExt(Zero, I.getType()), Divisor));
  }
}

/// Lets Prepare deal with the instructions that use each call, directly or
/// widened. Then puts 0 in place of the call, and folds what can be.
bool removePlaceholder(Module &M, StringRef Name,
                       function_ref<void(Instruction &)> Prepare) {
  Function *Callee = M.getFunction(Name);
  if (!Callee)
    return false;
  while (!Callee->use_empty()) {
    auto *Call = cast<Instruction>(Callee->user_back());
    SmallSetVector<User *, 8> Users(from_range, Call->users());
    for (User *U : Call->users())
      if (isa<ZExtInst>(U))
        Users.insert_range(U->users());
    for (User *U : Users)
      Prepare(*cast<Instruction>(U));
    replaceAndRecursivelySimplify(Call,
                                  Constant::getNullValue(Call->getType()));
  }
  Callee->eraseFromParent();
  return true;
}

/// The back end would take `q == 0` for false after `p / q`. Dividing by a copy
/// that it cannot see through prevents that, and ptxas removes the copy.
void keepTestsOfDivisors(Function &F) {
  std::optional<DominatorTree> Dominators;
  for (Instruction &Division : instructions(F)) {
    if (!Division.isIntDivRem() || !Division.getType()->isIntegerTy() ||
        isa<Constant>(Division.getOperand(1)))
      continue;
    Value *Divisor = Division.getOperand(1);
    unsigned Bits = Divisor->getType()->getIntegerBitWidth();
    auto IsLaterTest = [&](User *U) {
      // The test that hid the divisor is left over, and nothing uses it.
      if (U->use_empty() || (!match(U, m_ICmp(m_Value(), m_ZeroInt())) &&
                             !match(U, m_UMax(m_Value(), m_One()))))
        return false;
      if (!Dominators)
        Dominators.emplace(F);
      // A test just before it counts too, since the division is sure to follow.
      return cast<Instruction>(U)->getParent() == Division.getParent() ||
             Dominators->dominates(&Division, cast<Instruction>(U));
    };
    if (!is_contained({16U, 32U, 64U}, Bits) ||
        none_of(Divisor->users(), IsLaterTest))
      continue;
    IRBuilder<> B(&Division);
    Division.setOperand(1, createPtx(B, "mov.b" + Twine(Bits) + " $0, $1;",
                                     Divisor->getType(), Divisor,
                                     PtxEffects::None));
  }
}

} // namespace

bool hideUndefined(Module &M) {
  for (Function &F : M)
    if (!F.isDeclaration() && !F.hasOptNone()) {
      setVariables(F);
      hideDivisors(F);
    }
  return true;
}

bool isUnsetFill(const Instruction &I) {
  const auto *Fill = dyn_cast<MemSetInst>(&I);
  return Fill && isPlaceholder(Fill->getValue(), UnsetName);
}

bool isHiddenZero(const Value &V) { return isPlaceholder(&V, ZeroName); }

bool revealPowersOfTwo(Function &F, FunctionAnalysisManager &) {
  if (!F.getParent()->getFunction(ZeroName))
    return false;
  bool Changed = false;
  for (Instruction &I : instructions(F)) {
    Value *Divisor = nullptr, *Other = nullptr;
    if (!I.isIntDivRem() ||
        !match(I.getOperand(1),
               m_Select(m_Value(), m_Value(Other), m_Value(Divisor))))
      continue;
    if (isPlaceholder(Divisor, ZeroName))
      std::swap(Divisor, Other);
    if (isPlaceholder(Other, ZeroName) && !isa<Constant>(Divisor) &&
        isKnownToBeAPowerOfTwo(Divisor, F.getDataLayout(), /*OrZero=*/true)) {
      I.setOperand(1, Divisor);
      Changed = true;
    }
  }
  return Changed;
}

bool revealUndefined(Module &M) {
  bool HadUnset = removePlaceholder(M, UnsetName, [](Instruction &I) {
    if (isUnsetFill(I))
      I.eraseFromParent();
  });
  // nvcc gives 0 for a division whose divisor it knows to be 0.
  bool HadZero = removePlaceholder(M, ZeroName, [](Instruction &I) {
    if (I.isIntDivRem() && isPlaceholder(I.getOperand(1), ZeroName))
      I.replaceAllUsesWith(Constant::getNullValue(I.getType()));
  });
  if (HadZero)
    for (Function &F : M)
      keepTestsOfDivisors(F);
  return HadUnset || HadZero;
}

} // namespace cuda2ir
