// Most reads have no write to race with, so the check for races need keep no
// record of them. This finds two kinds: reads of a buffer that the kernel does
// not write, and reads of a shared variable between two barriers that have no
// write to it between them.

#include "Emulator/Execution/Routines.h"
#include "Emulator/Instrument/Instrument.h"
#include "Emulator/Instrument/Lookups.h"
#include "Emulator/Instrument/Prepare.h"
#include "Emulator/Instrument/ThreadLoop.h"
#include "Emulator/Lowering/Lowering.h"

#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace cuda2ir::emulator {

static const Value *targetOf(const Instruction &I) {
  if (const auto *Store = dyn_cast<StoreInst>(&I))
    return Store->getPointerOperand();
  if (isa<AtomicRMWInst, AtomicCmpXchgInst, MemIntrinsic>(I))
    return I.getOperand(0);
  return nullptr;
}

static SmallVector<const Value *> basesOf(const Value *Pointer) {
  SmallVector<const Value *> Bases;
  getUnderlyingObjects(Pointer, Bases, nullptr, /*MaxLookup=*/0);
  return Bases;
}

/// Routines take their addresses as numbers, and may write at a later time.
static bool mayWriteInRoutine(const Module &M) {
  return any_of(M, [](const Function &F) {
    return F.getName().starts_with(RoutinePrefix) &&
           any_of(F.users(), [](const User *Call) {
             return routineOf(*cast<CallBase>(Call)) != readTexture;
           });
  });
}

/// Where Base is among the kernel's parameters, if it is one or a member of
/// one.
static std::optional<PointerParameter> placeOf(const Value &Base,
                                               const Function &Kernel) {
  const auto *Load = dyn_cast<LoadInst>(&Base);
  APInt Offset(64, 0);
  const auto *Parameter = dyn_cast<Argument>(
      Load && !Load->getPointerAddressSpace()
          ? Load->getPointerOperand()->stripAndAccumulateConstantOffsets(
                Kernel.getDataLayout(), Offset, true)
          : &Base);
  if (!Parameter || Parameter->getParent() != &Kernel ||
      bool(Load) != Kernel.getAttributes().hasParamAttr(Parameter->getArgNo(),
                                                        CopiedAttribute))
    return std::nullopt;
  return PointerParameter{Parameter->getArgNo(),
                          uint32_t(Offset.getLimitedValue(UINT32_MAX))};
}

WrittenPointers findWrittenPointers(const Function &Kernel) {
  if (mayWriteInRoutine(*Kernel.getParent()))
    return {};
  SetVector<const Value *> Written;
  auto Add = [&](const Value *Pointer) {
    if (!staysInBlock(Pointer))
      Written.insert_range(basesOf(Pointer));
  };
  for (const Function &F : *Kernel.getParent())
    for (const Instruction &I : instructions(F))
      if (const Value *Pointer = targetOf(I))
        Add(Pointer);

  WrittenPointers Found{.AreKnown = true};
  for (size_t Next = 0; Next < Written.size(); ++Next) {
    const Value *Base = Written[Next];
    const auto *Given = dyn_cast<Argument>(Base);
    if (isa<AllocaInst, ConstantData>(Base) || staysInBlock(Base))
      continue;
    if (isa<GlobalVariable>(Base))
      Found.HasVariables = true;
    else if (auto Place = placeOf(*Base, Kernel); Place && Kernel.use_empty())
      Found.Parameters.push_back(*Place);
    else if (!Given || Given->getParent() == &Kernel ||
             Given->getParent()->hasAddressTaken())
      return {};
    else
      for (const User *Call : Given->getParent()->users())
        Add(Call->getOperand(Given->getArgNo()));
  }
  return Found;
}

static bool isBlockBarrier(const Instruction &I) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  StringRef Name = Call ? Call->getCalledFunction()->getName() : "";
  return Name.starts_with("llvm.nvvm.barrier.cta.") && Name.ends_with(".all");
}

namespace {

/// The code that threads may run between two barriers of the whole block.
class Interval {
public:
  void add(Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    if (auto *Load = dyn_cast<LoadInst>(&I); Load && Load->isSimple())
      Loads.push_back(Load);
    else if (const Value *Pointer = targetOf(I))
      addWrite(Pointer, *I.getFunction());
    else if (Callee && Callee->getName().starts_with("__nv_"))
      for (const Value *Given : Call->args())
        addWrite(Given, *I.getFunction());
    else if (Call && (!Callee || !Callee->isDeclaration()))
      WritesAnywhere = true;
  }

  void tagUnracedReads() const {
    auto MayBeWritten = [&](const Value *Base) {
      const auto *Variable = dyn_cast<GlobalVariable>(Base);
      return Variable ? Written.contains(keyOf(*Variable)) : !Written.empty();
    };
    for (LoadInst *Load : Loads)
      if (!WritesAnywhere && staysInBlock(Load->getPointerOperand()) &&
          none_of(basesOf(Load->getPointerOperand()), MayBeWritten))
        tag(Load, UnracedMetadata);
  }

private:
  /// All `extern __shared__` arrays are one.
  static const GlobalVariable *keyOf(const GlobalVariable &Variable) {
    return Variable.isDeclaration() ? nullptr : &Variable;
  }

  void addWrite(const Value *Pointer, const Function &Kernel) {
    if (!Pointer->getType()->isPointerTy())
      return;
    for (const Value *Base : basesOf(Pointer))
      if (const auto *Variable = dyn_cast<GlobalVariable>(Base))
        Written.insert(keyOf(*Variable));
      else if (!isa<AllocaInst>(Base) && !placeOf(*Base, Kernel))
        WritesAnywhere = true;
  }

  SmallVector<LoadInst *> Loads;
  SmallPtrSet<const GlobalVariable *, 4> Written;
  bool WritesAnywhere = false;
};

} // namespace

void tagUnracedSharedReads(Function &Kernel) {
  if (mayWriteInRoutine(*Kernel.getParent()) || !Kernel.use_empty())
    return;
  // A piece of code is named by the block or the barrier that it begins with.
  EquivalenceClasses<const Value *> Joined;
  SmallVector<std::pair<const Value *, Instruction *>> ByPiece;
  for (BasicBlock &Block : Kernel) {
    const Value *Piece = &Block;
    for (Instruction &I : Block) {
      Joined.insert(Piece = isBlockBarrier(I) ? &I : Piece);
      ByPiece.emplace_back(Piece, &I);
    }
    for (const BasicBlock *Next : successors(&Block))
      Joined.unionSets(Piece, Next);
  }
  DenseMap<const Value *, Interval> Intervals;
  for (auto [Piece, I] : ByPiece)
    Intervals[Joined.getLeaderValue(Piece)].add(*I);
  for (const auto &[Leader, Each] : Intervals)
    Each.tagUnracedReads();
}

} // namespace cuda2ir::emulator
