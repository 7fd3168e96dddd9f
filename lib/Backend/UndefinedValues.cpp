#include "Backend/UndefinedValues.h"

#include "Launch/Metadata.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PassInstrumentation.h"

using namespace llvm;

namespace cuda2ir {
namespace {

/// What LLVM would remove if this operand were undefined, or null for nothing.
const char *describeVictim(const Use &Operand) {
  const auto *I = cast<Instruction>(Operand.getUser());
  if (isa<BranchInst, SwitchInst>(I))
    return "a branch depends on";
  if (isa<LoadInst>(I))
    return "a load's address depends on";
  const auto *Store = dyn_cast<StoreInst>(I);
  if (!Store)
    return nullptr;
  if (Operand.getOperandNo() == StoreInst::getPointerOperandIndex())
    // LLVM marks code that it knows to be unreachable by storing an `i1`.
    return Store->getAccessType()->isIntegerTy(1)
               ? nullptr
               : "a store's address depends on";
  return isa<AllocaInst>(getUnderlyingObject(Store->getPointerOperand()))
             ? nullptr
             : "a stored value depends on";
}

/// The first store, load or branch that Undefined would take away.
const Use *findVictim(const Use &Undefined) {
  SmallSetVector<const Use *, 16> Tainted;
  Tainted.insert(&Undefined);
  for (size_t I = 0; I < Tainted.size(); ++I) {
    if (describeVictim(*Tainted[I]))
      return Tainted[I];
    if (propagatesPoison(*Tainted[I]))
      for (const Use &Next : Tainted[I]->getUser()->uses())
        Tainted.insert(&Next);
  }
  return nullptr;
}

/// LLVM fills dead blocks with poison, and removes the branches to them later.
SmallSetVector<const BasicBlock *, 32> liveBlocks(const Function &F) {
  SmallSetVector<const BasicBlock *, 32> Live;
  Live.insert(&F.getEntryBlock());
  auto Known = [&](Value *Condition) {
    if (auto *I = dyn_cast<Instruction>(Condition))
      Condition = simplifyInstruction(I, F.getDataLayout());
    return dyn_cast_or_null<ConstantInt>(Condition);
  };
  for (size_t I = 0; I < Live.size(); ++I) {
    const Instruction *End = Live[I]->getTerminator();
    const auto *Branch = dyn_cast<BranchInst>(End);
    const auto *Switch = dyn_cast<SwitchInst>(End);
    ConstantInt *Choice = Switch || (Branch && Branch->isConditional())
                              ? Known(End->getOperand(0))
                              : nullptr;
    if (!Choice)
      Live.insert_range(successors(End));
    else if (Switch)
      Live.insert(Switch->findCaseValue(Choice)->getCaseSuccessor());
    else
      Live.insert(Branch->getSuccessor(Choice->isZero()));
  }
  return Live;
}

/// The innermost line of the main file, which is the user's own.
SourcePosition positionOf(const Instruction &I) {
  const std::string &Main = I.getModule()->getSourceFileName();
  for (const DILocation *At = I.getDebugLoc(); At; At = At->getInlinedAt())
    if (At->getLine() &&
        (!At->getInlinedAt() || StringRef(Main).ends_with(At->getFilename())))
      return {At->getFilename().str(), At->getLine(), At->getColumn()};
  return {Main};
}

void warn(const SourcePosition &At, std::string Text, Diagnostics &Messages) {
  if (none_of(Messages, [&](const Diagnostic &Earlier) {
        return Earlier.Position == At && Earlier.Message == Text;
      }))
    Messages.push_back({Severity::Warning, At, std::move(Text),
                        UndefinedValueRule, readSourceLine(At)});
}

bool storesToConstant(const Instruction &I) {
  const auto *Store = dyn_cast<StoreInst>(&I);
  const auto *Variable = Store ? dyn_cast<GlobalVariable>(getUnderlyingObject(
                                     Store->getPointerOperand()))
                               : nullptr;
  return Variable && Variable->isConstant();
}

/// LLVM would fold such a load and act on the poison within a single pass.
bool readsOutsideConstant(const Instruction &I) {
  const auto *Load = dyn_cast<LoadInst>(&I);
  auto *Address = Load ? dyn_cast<Constant>(Load->getOperand(0)) : nullptr;
  return Address && isa_and_nonnull<PoisonValue>(ConstantFoldLoadFromConstPtr(
                        Address, I.getType(), I.getDataLayout()));
}

void defineValues(Function &F, Diagnostics &Messages) {
  SmallVector<std::pair<Use *, const Use *>> Found;
  SmallVector<const Instruction *> LostStores;
  for (Instruction &I : instructions(F)) {
    for (Use &Operand : I.operands())
      if (isa<UndefValue>(Operand))
        if (const Use *Victim = findVictim(Operand))
          Found.emplace_back(&Operand, Victim);
    if (readsOutsideConstant(I))
      for (Use &Result : I.uses())
        Found.emplace_back(&Result, findVictim(Result));
    if (storesToConstant(I))
      LostStores.push_back(&I);
  }
  if (Found.empty() && LostStores.empty())
    return;
  auto Live = liveBlocks(F);
  std::string Where = "in '" + demangle(F.getName()) + "', ";
  for (auto [Undefined, Victim] : Found) {
    const auto *I = cast<Instruction>((Victim ? Victim : Undefined)->getUser());
    if (!Live.contains(I->getParent()))
      continue;
    // A copy of a struct stores its padding, which is undef and not poison.
    bool IsPadding = Victim == Undefined && isa<StoreInst>(I) &&
                     Victim->getOperandNo() == 0 &&
                     !isa<PoisonValue, LoadInst>(Undefined->get());
    if (Victim && !IsPadding)
      warn(positionOf(*I),
           Where + describeVictim(*Victim) +
               " an undefined value, such as one from outside an array",
           Messages);
    Undefined->set(Constant::getNullValue(Undefined->get()->getType()));
  }
  for (const Instruction *Store : LostStores)
    if (Live.contains(Store->getParent()))
      warn(positionOf(*Store),
           Where + "a store to a constant variable is removed", Messages);
}

} // namespace

void watchUndefinedValues(PassInstrumentationCallbacks &Callbacks,
                          Diagnostics &Messages) {
  // Making an undefined operand 0 outdates no analysis.
  Callbacks.registerAfterPassCallback(
      [&](StringRef, const Any &Unit, const PreservedAnalyses &Kept) {
        if (Kept.areAllPreserved())
          return;
        if (const auto *F = any_cast<const Function *>(&Unit))
          defineValues(const_cast<Function &>(**F), Messages);
        else if (const auto *M = any_cast<const Module *>(&Unit))
          for (const Function &Each : **M)
            defineValues(const_cast<Function &>(Each), Messages);
      });
}

void reportUnreachableKernels(const Module &M, Diagnostics &Messages) {
  for (const Function &F : M)
    if (isKernel(F) && !F.isDeclaration() &&
        isa<UnreachableInst>(F.getEntryBlock().front())) {
      KernelSignature Kernel = readSignature(F);
      warn(Kernel.Position,
           "nothing is left of the kernel '" + Kernel.Name +
               "', since every path through it has undefined behaviour",
           Messages);
    }
}

} // namespace cuda2ir
