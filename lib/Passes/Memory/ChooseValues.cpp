// Code that returns one of several local variables, as a `switch` or the
// maximum of two structs does, ends up as a load through a choice of their
// addresses. SROA then leaves them all in memory. This chooses among their
// values instead, by a number that takes the same way as the address.
//
//   %p = phi ptr [%a, %one], [%b, %other]; %v = load %p
//     ->   %n = phi [0, %one], [1, %other]; %v = %n == 1 ? load %b : load %a

#include "Passes/Passes.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace cuda2ir {
namespace {

constexpr size_t MostPlaces = 16, MostChoices = 32;

bool isChoice(const Value *V) { return isa<PHINode, SelectInst>(V); }

auto optionsOf(Instruction &Choice) {
  return drop_begin(Choice.operands(), isa<SelectInst>(Choice));
}

struct Address {
  Value *Base;
  int64_t Offset;
};

Address split(Value *Pointer, const DataLayout &Layout) {
  int64_t Offset = 0;
  Value *Base = GetPointerBaseWithConstantOffset(Pointer, Offset, Layout,
                                                 /*AllowNonInbounds=*/false);
  return {Base, Offset};
}

/// Whether SROA could remove the variable, but for loads through choices.
bool couldLeaveMemory(Value &Variable) {
  SmallSetVector<PointerIntPair<Value *, 1, bool>, 16> Pointers;
  Pointers.insert({&Variable, false});
  for (size_t Next = 0; Next < Pointers.size(); ++Next) {
    auto [Pointer, IsChosen] = Pointers[Next];
    for (User *Each : Pointer->users()) {
      auto *I = cast<Instruction>(Each);
      auto *Step = dyn_cast<GetElementPtrInst>(I);
      bool Writes = isa<StoreInst>(I) ? I->getOperand(0) != Pointer
                                      : isa<MemIntrinsic, LifetimeIntrinsic>(I);
      if (isChoice(I) || (Step && Step->hasAllConstantIndices()))
        Pointers.insert({I, IsChosen || isChoice(I)});
      else if (I->isVolatile() || I->isAtomic() ||
               !(isa<LoadInst>(I) || (Writes && !IsChosen)))
        return false;
    }
  }
  return true;
}

class Chooser {
public:
  void replace(LoadInst &Load) {
    const DataLayout &Layout = Load.getDataLayout();
    Address Loaded = split(Load.getPointerOperand(), Layout);
    SmallSetVector<Value *, 4> Places;
    if (!isChoice(Loaded.Base) || !findPlaces(*Loaded.Base, Places))
      return;
    auto Size = int64_t(Layout.getTypeStoreSize(Load.getType()));
    auto IsReadable = [&](Value *Place) {
      auto [Base, Offset] = split(Place, Layout);
      auto *Variable = dyn_cast<AllocaInst>(Base);
      Offset += Loaded.Offset;
      return Variable && Variable->isStaticAlloca() && Offset >= 0 &&
             Offset + Size <= int64_t(*Variable->getAllocationSize(Layout)) &&
             couldLeaveMemory(*Variable);
    };
    if (!all_of(Places, IsReadable))
      return;

    IRBuilder<> B(&Load);
    Value *Chosen = nullptr;
    for (Value *Place : Places) {
      auto [Variable, Offset] = split(Place, Layout);
      Offset += Loaded.Offset;
      Value *Each = B.CreateAlignedLoad(
          Load.getType(), B.CreateInBoundsPtrAdd(Variable, B.getInt64(Offset)),
          commonAlignment(cast<AllocaInst>(Variable)->getAlign(), Offset));
      Chosen = Chosen ? B.CreateSelect(B.CreateICmpEQ(numberOf(Loaded.Base),
                                                      numberOf(Place)),
                                       Each, Chosen)
                      : Each;
    }
    Unused.emplace_back(Load.getPointerOperand());
    Load.replaceAllUsesWith(Chosen);
    Load.eraseFromParent();
  }

  /// The addresses of the loads that were replaced.
  SmallVector<WeakTrackingVH> Unused;

private:
  static bool findPlaces(Value &Chosen, SmallSetVector<Value *, 4> &Places) {
    SmallSetVector<Value *, 8> Choices;
    Choices.insert(&Chosen);
    for (size_t Next = 0; Next < Choices.size(); ++Next)
      for (Value *Option : optionsOf(cast<Instruction>(*Choices[Next]))) {
        if (isChoice(Option))
          Choices.insert(Option);
        else
          Places.insert(Option);
        if (Places.size() > MostPlaces || Choices.size() > MostChoices)
          return false;
      }
    return !Places.empty();
  }

  Value *numberOf(Value *Pointer) {
    if (Value *Known = Numbers.lookup(Pointer))
      return Known;
    Type *Int = Type::getInt32Ty(Pointer->getContext());
    if (!isChoice(Pointer))
      return Numbers[Pointer] = ConstantInt::get(Int, Numbers.size());
    auto &Choice = cast<Instruction>(*Pointer);
    Instruction *Twin = Choice.clone();
    Twin->mutateType(Int);
    Twin->insertBefore(Choice.getIterator());
    Numbers[Pointer] = Twin;
    for (Use &Option : optionsOf(*Twin))
      Option = numberOf(Option);
    return Twin;
  }

  DenseMap<Value *, Value *> Numbers;
};

} // namespace

bool chooseValues(Function &F, FunctionAnalysisManager &Analyses) {
  Chooser Values;
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (auto *Load = dyn_cast<LoadInst>(&I); Load && Load->isSimple())
      Values.replace(*Load);
  if (Values.Unused.empty())
    return false;
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(Values.Unused);
  SROAPass(SROAOptions::PreserveCFG).run(F, Analyses);
  return true;
}

} // namespace cuda2ir
