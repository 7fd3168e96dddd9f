// Tells whether a kernel is still the one that was tuned. It describes the
// instructions of the kernel and of all that it reaches, without the names,
// positions and paths that an edit elsewhere or another folder would change.

#include "Passes/Variants/Variants.h"

#include "Kernel/DriverFunctions.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace cuda2ir {
namespace {

class Describer {
public:
  std::string run(const Function &Kernel) {
    describe(&Kernel);
    for (size_t Next = 0; Next < Reached.size(); ++Next)
      describeBody(*Reached[Next]);
    return Text;
  }

private:
  void describe(const Type *T) {
    if (!T->isStructTy() && !T->isArrayTy()) {
      Out << *T << ' ';
      return;
    }
    Out << '{' << (T->isArrayTy() ? T->getArrayNumElements() : 0) << ' ';
    for (const Type *Member : T->subtypes())
      describe(Member);
    Out << '}';
  }

  /// Gives whether V is met for the first time.
  bool number(const Value *V) {
    auto [Entry, IsNew] = Numbers.try_emplace(V, Numbers.size());
    Out << '%' << Entry->second << ' ';
    return IsNew;
  }

  void describe(const Value *V) {
    if (const auto *Asm = dyn_cast<InlineAsm>(V)) {
      Out << Asm->getAsmString() << Asm->getConstraintString();
    } else if (const auto *F = dyn_cast<Function>(V)) {
      // libdevice's code is the toolkit's, not the kernel's.
      if (F->isDeclaration() || F->getName().starts_with("__nv_"))
        Out << F->getName() << ' ';
      else if (number(F))
        Reached.push_back(F);
    } else if (const auto *Variable = dyn_cast<GlobalVariable>(V)) {
      if (!number(V))
        return;
      describe(Variable->getValueType());
      Out << Variable->getAddressSpace() << ' ';
      if (Variable->isConstant() && Variable->hasInitializer())
        describe(Variable->getInitializer());
    } else if (const auto *Data = dyn_cast<ConstantDataSequential>(V)) {
      Out << Data->getRawDataValues();
    } else if (isa<ConstantInt, ConstantFP>(V)) {
      Out << *V << ' ';
    } else if (const auto *Other = dyn_cast<Constant>(V)) {
      describe(V->getType());
      for (const Value *Operand : Other->operand_values())
        describe(Operand);
    } else if (!isa<MetadataAsValue>(V)) {
      number(V);
    }
  }

  void describe(const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    Out << '\n' << I.getOpcodeName() << ' ';
    number(&I);
    // Its arguments are the file's path and the line.
    if (Call &&
        Call->getCalledOperand()->getName() == driver_functions::AssertFail)
      return;
    describe(I.getType());
    if (const auto *Compare = dyn_cast<CmpInst>(&I))
      Out << Compare->getPredicate() << ' ';
    else if (const auto *Update = dyn_cast<AtomicRMWInst>(&I))
      Out << AtomicRMWInst::getOperationName(Update->getOperation()) << ' ';
    else if (const auto *Offset = dyn_cast<GetElementPtrInst>(&I))
      describe(Offset->getSourceElementType());
    else if (const auto *Slot = dyn_cast<AllocaInst>(&I))
      describe(Slot->getAllocatedType());
    for (const Value *Operand : I.operand_values())
      describe(Operand);
  }

  void describeBody(const Function &F) {
    for (const char *Bound :
         {"nvvm.maxntid", "nvvm.reqntid", "nvvm.minctasm", "nvvm.maxnreg"})
      Out << F.getFnAttribute(Bound).getValueAsString() << ';';
    for (const Argument &Parameter : F.args()) {
      number(&Parameter);
      describe(Parameter.getType());
      Out << Parameter.hasNoAliasAttr();
    }
    for (const BasicBlock &Block : F) {
      number(&Block);
      for (const Instruction &I : Block)
        if (!I.isLifetimeStartOrEnd())
          describe(I);
    }
  }

  std::string Text;
  raw_string_ostream Out{Text};
  DenseMap<const Value *, unsigned> Numbers;
  std::vector<const Function *> Reached;
};

} // namespace

std::string hashOfKernel(const Function &Kernel) {
  return utohexstr(xxh3_64bits(Describer().run(Kernel)), /*LowerCase=*/true,
                   /*Width=*/16);
}

} // namespace cuda2ir
