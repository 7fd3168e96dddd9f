#include "Passes/Arithmetic/MathCalls.h"

#include "Passes/Lowering/Calls.h"

#include "llvm/Analysis/PostDominators.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace cuda2ir {
namespace {

constexpr char DeferredAttribute[] = "cuda2ir.deferred";
/// Shorter functions are little more than one instruction of PTX.
constexpr unsigned LeastInstructions = 24;

/// Whether F computes a value from its arguments alone, through branches.
bool isWorthDeferring(const Function &F) {
  return F.getName().starts_with("__nv_") && F.hasLocalLinkage() &&
         F.hasFnAttribute(Attribute::AlwaysInline) && !F.hasAddressTaken() &&
         F.size() > 1 && F.getInstructionCount() >= LeastInstructions &&
         F.getReturnType()->isFloatingPointTy() &&
         none_of(F.args(),
                 [](const Argument &A) { return A.getType()->isPointerTy(); });
}

struct Trigonometry {
  StringLiteral Sin, Cos, Both;
};
constexpr Trigonometry Precisions[] = {
    {"__nv_sinf", "__nv_cosf", "__nv_sincosf"},
    {"__nv_sin", "__nv_cos", "__nv_sincos"}};

bool calls(const User *U, StringRef Name) {
  const auto *Call = dyn_cast<CallInst>(U);
  return Call && deferredCallee(*Call) && Call->arg_size() == 1 &&
         deferredCallee(*Call)->getName() == Name;
}

void merge(CallInst &Sin, CallInst &Cos, CallInst &First, Function &Both) {
  IRBuilder<> B(&First);
  Type *Real = Sin.getType();
  Value *Slots[] = {createEntryAlloca(*Sin.getFunction(), Real, "sin"),
                    createEntryAlloca(*Sin.getFunction(), Real, "cos")};
  B.CreateCall(&Both, {Sin.getArgOperand(0), Slots[0], Slots[1]})
      ->setCallingConv(Both.getCallingConv());
  Sin.replaceAllUsesWith(B.CreateLoad(Real, Slots[0]));
  Cos.replaceAllUsesWith(B.CreateLoad(Real, Slots[1]));
  Sin.eraseFromParent();
  Cos.eraseFromParent();
  Both.addFnAttr(DeferredAttribute);
}

} // namespace

void requestSinCos(Module &M) {
  for (const Trigonometry &Names : Precisions)
    if (Function *Sin = M.getFunction(Names.Sin);
        Sin && M.getFunction(Names.Cos)) {
      Type *Pointer = PointerType::getUnqual(M.getContext());
      FunctionCallee Both =
          M.getOrInsertFunction(Names.Both, Type::getVoidTy(M.getContext()),
                                Sin->getReturnType(), Pointer, Pointer);
      appendToCompilerUsed(M, cast<GlobalValue>(Both.getCallee()));
    }
}

/// libdevice's `sincos` has the polynomials of its `sin` and `cos`, and gives
/// the same bits. It reduces the angle only once.
bool mergeSinCos(Function &F, FunctionAnalysisManager &Analyses) {
  bool Changed = false;
  for (const Trigonometry &Names : Precisions) {
    Function *Both = F.getParent()->getFunction(Names.Both);
    if (!Both || Both->isDeclaration() || Both->arg_size() != 3)
      continue;
    SmallVector<CallInst *> Sines;
    for (Instruction &I : instructions(F))
      if (calls(&I, Names.Sin) && !isa<Constant>(I.getOperand(0)))
        Sines.push_back(cast<CallInst>(&I));
    for (CallInst *Sin : Sines)
      for (User *U : Sin->getArgOperand(0)->users()) {
        if (!calls(U, Names.Cos))
          continue;
        auto *Cos = cast<CallInst>(U);
        auto &Before = Analyses.getResult<DominatorTreeAnalysis>(F);
        auto [First, Second] = Before.dominates(Sin, Cos) ? std::pair(Sin, Cos)
                                                          : std::pair(Cos, Sin);
        if (Before.dominates(First, Second) &&
            Analyses.getResult<PostDominatorTreeAnalysis>(F).dominates(Second,
                                                                       First)) {
          merge(*Sin, *Cos, *First, *Both);
          Changed = true;
          break;
        }
      }
  }
  return Changed;
}

const Function *deferredCallee(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Callee && Callee->hasFnAttribute(DeferredAttribute) ? Callee : nullptr;
}

bool deferMath(Module &M) {
  bool Changed = false;
  for (Function &F : make_filter_range(M, isWorthDeferring)) {
    F.removeFnAttr(Attribute::AlwaysInline);
    F.removeFnAttr(Attribute::InlineHint);
    F.addFnAttr(Attribute::NoInline);
    F.addFnAttr(DeferredAttribute);
    // It touches only its own variables and libdevice's constant tables.
    F.setDoesNotAccessMemory();
    F.setDoesNotThrow();
    F.setWillReturn();
    F.setNotConvergent();
    for (User *U : F.users())
      cast<CallBase>(U)->setNotConvergent();
    Changed = true;
  }
  return Changed;
}

bool inlineMath(Module &M) {
  bool Changed = false;
  for (const Trigonometry &Names : Precisions)
    if (Function *Both = M.getFunction(Names.Both)) {
      removeFromUsedLists(M, [&](Constant *Each) { return Each == Both; });
      Both->removeDeadConstantUsers();
    }
  for (Function &F : make_early_inc_range(M)) {
    if (!F.hasFnAttribute(DeferredAttribute))
      continue;
    for (User *U : make_early_inc_range(F.users())) {
      auto *Call = cast<CallBase>(U);
      Call->getFunction()->addFnAttr(InlinedMathAttribute);
      InlineFunctionInfo Unused;
      InlineFunction(*Call, Unused);
    }
    if (F.use_empty())
      F.eraseFromParent();
    Changed = true;
  }
  return Changed;
}

} // namespace cuda2ir
