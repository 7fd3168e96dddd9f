// Clang tells LLVM what ISO C++ lets it assume. nvcc assumes less, and CUDA
// programs rely on that, so these assumptions are taken out of the IR:
//
// - that a reference is valid, which lets a load of it move out of its guard;
// - that nothing is at the null address, which deletes a path that goes there;
// - that a loop with no side effect ends, which deletes a wait for a flag;
// - that a `bool` is 0 or 1, which `cudaMemset(flags, 0xff, n)` breaks;
// - that the argument of `__builtin_clz` is not 0;
// - that the product in a hash or a random number generator does not overflow;
// - that `atomicSub` is never given the lowest integer;
// - that shared memory, or what `malloc` gives, holds nothing until a store.

#include "Kernel/DriverFunctions.h"
#include "Passes/Passes.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;

namespace cuda2ir {
namespace {

/// Drops the promises about the pointers that a function or call takes or
/// gives.
template <typename T> void distrustPointers(T &Target) {
  AttributeMask Promises;
  Promises.addAttribute(Attribute::NonNull)
      .addAttribute(Attribute::Dereferenceable)
      .addAttribute(Attribute::Alignment);
  // The alignment of a parameter that is passed by value must stay.
  AttributeList Attributes = Target.getAttributes();
  if (Attributes.hasRetAttr(Attribute::Dereferenceable) ||
      Attributes.hasRetAttr(Attribute::NonNull))
    Target.removeRetAttrs(Promises);
  for (unsigned I = 0; I < Target.arg_size(); ++I)
    if (Attributes.hasParamAttr(I, Attribute::Dereferenceable) ||
        Attributes.hasParamAttr(I, Attribute::NonNull))
      Target.removeParamAttrs(I, Promises);
}

/// A loop may have several branches back, which must keep sharing one node.
void allowEndlessLoop(Instruction &Latch, DenseMap<MDNode *, MDNode *> &Done) {
  MDNode *Old = Latch.getMetadata(LLVMContext::MD_loop);
  if (!Old)
    return;
  auto [Entry, IsNew] = Done.try_emplace(Old);
  if (IsNew)
    Entry->second = makePostTransformationMetadata(
        Latch.getContext(), Old, {"llvm.loop.mustprogress"}, {});
  MDNode *New = Entry->second;
  Latch.setMetadata(LLVMContext::MD_loop,
                    New->getNumOperands() > 1 ? New : nullptr);
}

/// Clang reads a `bool` from memory by its lowest bit. This tests all eight.
void testWholeByte(TruncInst &Read) {
  if (!Read.getType()->isIntegerTy(1) || !Read.getSrcTy()->isIntegerTy(8))
    return;
  Value *Test = IRBuilder<>(&Read).CreateIsNotNull(Read.getOperand(0));
  Test->takeName(&Read);
  Read.replaceAllUsesWith(Test);
  Read.eraseFromParent();
}

/// nvcc too assumes that signed arithmetic does not overflow, but concludes
/// less from it. The factors of hashes are large and odd, and those of indices,
/// which gain from the assumption, are not.
bool isHashProduct(const Instruction &I) {
  constexpr uint64_t LargeFactor = 1 << 14;
  return I.getOpcode() == Instruction::Mul &&
         any_of(I.operand_values(), [](const Value *Operand) {
           const auto *Factor = dyn_cast<ConstantInt>(Operand);
           return Factor && Factor->getValue()[0] &&
                  Factor->getValue().abs().ugt(LargeFactor);
         });
}

/// The toolkit subtracts atomically by passing `-value` to an addition.
bool isNegatedArgument(const Instruction &I) {
  using namespace PatternMatch;
  return match(&I, m_Neg(m_Value())) &&
         any_of(I.users(), IsaPred<CallBase, AtomicRMWInst>);
}

void dropAssumptionsIn(Function &F) {
  distrustPointers(F);
  F.removeFnAttr(Attribute::MustProgress);
  if (!F.isDeclaration())
    F.addFnAttr(Attribute::NullPointerIsValid);
  DenseMap<MDNode *, MDNode *> Loops;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (auto *Intrinsic = dyn_cast<IntrinsicInst>(&I)) {
      if (is_contained({Intrinsic::ctlz, Intrinsic::cttz, Intrinsic::abs},
                       Intrinsic->getIntrinsicID()))
        Intrinsic->setArgOperand(1, ConstantInt::getFalse(F.getContext()));
    } else if (auto *Call = dyn_cast<CallBase>(&I)) {
      distrustPointers(*Call);
    } else if (isa<LoadInst>(I)) {
      I.dropPoisonGeneratingMetadata();
      I.setMetadata(LLVMContext::MD_noundef, nullptr);
    } else if (auto *Truncation = dyn_cast<TruncInst>(&I)) {
      testWholeByte(*Truncation);
    } else if (isHashProduct(I) || isNegatedArgument(I)) {
      I.dropPoisonGeneratingFlags();
    } else if (I.isTerminator()) {
      allowEndlessLoop(I, Loops);
    }
  }
}

} // namespace

bool dropAssumptions(Module &M) {
  for (Function &F : M)
    if (!F.isIntrinsic())
      dropAssumptionsIn(F);
  if (Function *Malloc = M.getFunction(driver_functions::Malloc))
    Malloc->addFnAttr(Attribute::NoBuiltin);
  for (GlobalVariable &Variable : M.globals())
    if (Variable.getAddressSpace() == NVPTXAS::ADDRESS_SPACE_SHARED &&
        !Variable.isDeclaration())
      Variable.setExternallyInitialized(true);
  return true;
}

} // namespace cuda2ir
