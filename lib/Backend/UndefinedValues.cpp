#include "Backend/UndefinedValues.h"

#include "Kernel/Metadata.h"
#include "Passes/Passes.h"
#include "Passes/Variants/Variants.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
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

std::string describe(const Use &Victim) {
  return describeVictim(Victim) +
         std::string(" an undefined value, such as one from outside an array");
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

bool isPlaceholder(const Instruction *I) {
  const auto *Call = dyn_cast_or_null<CallInst>(I);
  return Call && Call->hasFnAttr(UndefinedValueAttribute);
}

/// A call that LLVM cannot see through. It goes with the code around it, if
/// that is dead, and without a Warning also when nothing uses it.
Value *createPlaceholder(Instruction &Before, Type *T, StringRef Warning = "") {
  Module &M = *Before.getModule();
  auto Found = find_if(M, [&](const Function &F) {
    return F.getReturnType() == T &&
           F.hasFnAttribute(UndefinedValueAttribute) &&
           F.getFnAttribute(UndefinedValueAttribute).getValueAsString() ==
               Warning;
  });
  Function *Callee = Found == M.end() ? nullptr : &*Found;
  if (!Callee) {
    Callee = Function::Create(FunctionType::get(T, false),
                              GlobalValue::ExternalLinkage,
                              UndefinedValueAttribute, M);
    Callee->addFnAttr(UndefinedValueAttribute, Warning);
    Callee->setDoesNotAccessMemory();
    Callee->setDoesNotThrow();
    if (Warning.empty())
      Callee->setWillReturn();
  }
  return IRBuilder<>(&Before).CreateCall(Callee);
}

/// SROA writes a part of a value as `(undef & mask) | part`. Unlike poison,
/// undef does not spread to the bits that are set.
bool isPartlySet(const Use &Undefined) {
  auto IsMask = [](const User *U) {
    return cast<Instruction>(U)->isBitwiseLogicOp();
  };
  const User *By = Undefined.getUser();
  return !isa<PoisonValue>(Undefined) &&
         (isa<PtrToIntInst, BitCastInst>(By) ? all_of(By->users(), IsMask)
                                             : IsMask(By));
}

void hide(Use &Undefined) {
  auto &I = *cast<Instruction>(Undefined.getUser());
  Type *T = Undefined->getType();
  // A copy of a struct stores its padding, which is undef and not poison.
  if (isa<StoreInst>(I) && Undefined.getOperandNo() == 0 &&
      !isa<PoisonValue>(Undefined))
    Undefined.set(Constant::getNullValue(T));
  // The pass that made this branch may have emptied what follows it.
  else if (I.isTerminator())
    Undefined.set(createPlaceholder(I, T, describe(Undefined)));
  else
    Undefined.set(createPlaceholder(I, T));
}

void hideUndefinedValues(Function &F) {
  for (Instruction &I : instructions(F)) {
    for (Use &Operand : I.operands())
      if (isa<UndefValue>(Operand) && !isPartlySet(Operand) &&
          findVictim(Operand))
        hide(Operand);
    if (readsOutsideConstant(I) && !I.use_empty())
      I.replaceAllUsesWith(createPlaceholder(I, I.getType()));
    if (storesToConstant(I) && !isPlaceholder(I.getPrevNode()))
      createPlaceholder(I, Type::getInt1Ty(I.getContext()),
                        "a store to a constant variable is removed");
  }
}

void revealPlaceholder(CallInst &Call, Diagnostics &Messages) {
  auto Warn = [&](const Instruction &At, StringRef Text) {
    // The copies of a function have its name and a suffix.
    warn(positionOf(At),
         "in '" + demangle(At.getFunction()->getName().split('.').first) +
             "', " + Text.str(),
         Messages);
  };
  if (StringRef Text =
          Call.getFnAttr(UndefinedValueAttribute).getValueAsString();
      !Text.empty())
    Warn(Call, Text);
  else
    for (const Use &Result : Call.uses())
      if (const Use *Victim = findVictim(Result))
        Warn(*cast<Instruction>(Victim->getUser()), describe(*Victim));
  Call.replaceAllUsesWith(Constant::getNullValue(Call.getType()));
  Call.eraseFromParent();
}

} // namespace

void watchUndefinedValues(PassInstrumentationCallbacks &Callbacks) {
  // A call that touches no memory outdates no analysis.
  Callbacks.registerAfterPassCallback(
      [](StringRef, const Any &Unit, const PreservedAnalyses &Kept) {
        if (Kept.areAllPreserved())
          return;
        if (const auto *F = any_cast<const Function *>(&Unit))
          hideUndefinedValues(const_cast<Function &>(**F));
        else if (const auto *M = any_cast<const Module *>(&Unit))
          for (const Function &Each : **M)
            hideUndefinedValues(const_cast<Function &>(Each));
      });
}

void reportUndefinedValues(Module &M, Diagnostics &Messages) {
  Diagnostics Repeated; // The kernel itself says what its versions would.
  if (any_of(M, [](Function &F) {
        return F.hasFnAttribute(UndefinedValueAttribute);
      })) {
    for (Function &F : M)
      for (Instruction &I : make_early_inc_range(instructions(F)))
        if (isPlaceholder(&I))
          revealPlaceholder(cast<CallInst>(I),
                            F.hasFnAttribute(VersionAttribute) ? Repeated
                                                               : Messages);
    for (Function &F : make_early_inc_range(M))
      if (F.hasFnAttribute(UndefinedValueAttribute))
        F.eraseFromParent();
  }
  for (const Function &F : M)
    if (isKernel(F) && !F.isDeclaration() &&
        !F.hasFnAttribute(VersionAttribute) &&
        isa<UnreachableInst>(F.getEntryBlock().front())) {
      KernelSignature Kernel = readSignature(F);
      warn(Kernel.Position,
           "nothing is left of the kernel '" + Kernel.Name +
               "', since every path through it has undefined behaviour",
           Messages);
    }
}

} // namespace cuda2ir
