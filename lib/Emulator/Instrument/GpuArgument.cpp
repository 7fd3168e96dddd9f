// Takes the addresses of this process out of instrumented code. The code can
// then run on any EmulatedGpu, also in another process.

#include "Emulator/Instrument/Instrument.h"
#include "Emulator/Instrument/Prepare.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"

#include "Support/Assert.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace cuda2ir::emulator {

static FunctionType *withGpu(FunctionType *Old) {
  SmallVector<Type *> Types = {PointerType::get(Old->getContext(), 0)};
  append_range(Types, Old->params());
  return FunctionType::get(Old->getReturnType(), Types, Old->isVarArg());
}

static void addGpuParameter(Function &Old) {
  Function *New = Function::Create(withGpu(Old.getFunctionType()),
                                   Old.getLinkage(), "", Old.getParent());
  New->addFnAttrs(
      AttrBuilder(Old.getContext(), Old.getAttributes().getFnAttrs()));
  New->takeName(&Old);
  New->splice(New->begin(), &Old);
  for (auto [From, To] : zip(Old.args(), drop_begin(New->args())))
    From.replaceAllUsesWith(&To);
  Old.replaceAllUsesWith(New);
  Old.eraseFromParent();
}

static void addGpuArgument(CallInst &Call) {
  SmallVector<Value *> Arguments = {Call.getFunction()->getArg(0)};
  append_range(Arguments, Call.args());
  Call.replaceAllUsesWith(CallInst::Create(withGpu(Call.getFunctionType()),
                                           Call.getCalledOperand(), Arguments,
                                           "", Call.getIterator()));
  Call.eraseFromParent();
}

/// The number that a constant pointer holds, or 0.
static uint64_t addressIn(Value *V, const DataLayout &Layout) {
  if (!isa<ConstantExpr>(V) || !V->getType()->isPointerTy())
    return 0;
  APInt Offset(Layout.getIndexTypeSizeInBits(V->getType()), 0);
  uint64_t Base = 0;
  return match(V->stripAndAccumulateConstantOffsets(Layout, Offset, true),
               m_IntToPtr(m_ConstantInt(Base)))
             ? Base + Offset.getSExtValue()
             : 0;
}

static void removeAddresses(Function &F, const EmulatedGpu &Model) {
  auto Start = reinterpret_cast<uintptr_t>(&Model);
  IRBuilder<> AtEntry(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  DenseMap<uint64_t, Value *> Members;
  auto MemberAt = [&](uint64_t Address) {
    Value *&Known = Members[Address];
    if (!Known)
      Known =
          AtEntry.CreatePtrAdd(F.getArg(0), AtEntry.getInt64(Address - Start));
    return Known;
  };
  SmallVector<Instruction *> All(make_pointer_range(instructions(F)));
  SmallVector<CallInst *> OwnCalls;
  for (Instruction *I : All) {
    for (Use &U : I->operands())
      if (uint64_t Address = addressIn(U, F.getDataLayout());
          Address - Start < sizeof Model)
        U.set(MemberAt(Address));
    auto *Call = dyn_cast<CallInst>(I);
    if (!Call)
      continue;
    if (auto *Callee = dyn_cast<Function>(Call->getCalledOperand());
        Callee ? !Callee->isDeclaration()
               : Call->hasFnAttr(IndirectAttribute)) {
      OwnCalls.push_back(Call);
    } else if (uint64_t Address =
                   addressIn(Call->getCalledOperand(), F.getDataLayout())) {
      auto Found = find(hostFunctions(), reinterpret_cast<void *>(Address));
      assert(Found != hostFunctions().end() &&
             "hostFunctions() lists every function that compiled code calls");
      IRBuilder<> B(Call);
      Call->setCalledOperand(loadLink(
          B, MemberAt(reinterpret_cast<uintptr_t>(&Model.Links.Functions)),
          Found - hostFunctions().begin(), B.getPtrTy()));
    }
  }
  for (CallInst *Call : OwnCalls)
    addGpuArgument(*Call);
}

void passGpuAsArgument(Module &M, const EmulatedGpu &Model) {
  SmallVector<Function *> Old(make_pointer_range(M));
  for (Function *F : Old)
    if (!F->isDeclaration())
      addGpuParameter(*F);
  for (Function &F : M)
    if (!F.isDeclaration())
      removeAddresses(F, Model);
}

} // namespace cuda2ir::emulator
