// Older back ends pass some structs wrongly. docs/faults.md lists the cases.

#include "Backend/Export/Steps.h"

#include "Passes/Lowering/Calls.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace cuda2ir::exporting {
namespace {

bool isKernelFunction(const Function &F) {
  return F.getCallingConv() == CallingConv::PTX_Kernel;
}

std::vector<CallInst *> callsIn(Module &M) {
  std::vector<CallInst *> Calls;
  for (Instruction *I : instructionsIf(M, IsaPred<CallInst>))
    Calls.push_back(cast<CallInst>(I));
  return Calls;
}

void copyAtEntry(Argument &Parameter) {
  Function &F = *Parameter.getParent();
  Type *Held = Parameter.getParamByValType();
  AllocaInst *Copy = createEntryAlloca(F, Held, "");
  Copy->setAlignment(
      std::max(Copy->getAlign(), Parameter.getParamAlign().valueOrOne()));
  Parameter.replaceAllUsesWith(Copy);
  IRBuilder<>(Copy->getNextNode())
      .CreateMemCpy(Copy, Copy->getAlign(), &Parameter,
                    Parameter.getParamAlign(),
                    F.getDataLayout().getTypeAllocSize(Held));
  F.removeParamAttrs(Parameter.getArgNo(),
                     AttributeMask(Parameter.getAttributes()));
  F.removeFnAttr(Attribute::Memory);
}

/// Passes a pointer in place of `byval`, to each function whose callers are all
/// known. The function then makes the copy.
void copyInCallees(Module &M, bool IsWholeProgram) {
  SmallSetVector<Function *, 8> Callees;
  bool KnowsPointers = IsWholeProgram;
  for (Function &F : M)
    if (!isKernelFunction(F) &&
        any_of(F.args(), std::mem_fn(&Argument::hasByValAttr))) {
      if (F.hasLocalLinkage() || (IsWholeProgram && F.hasLinkOnceLinkage()))
        Callees.insert(&F);
      else if (F.hasAddressTaken())
        KnowsPointers = false;
    }
  if (!KnowsPointers)
    Callees.remove_if([](Function *F) { return F->hasAddressTaken(); });
  for (CallInst *Call : callsIn(M))
    if (Call->hasByValArgument() &&
        (Call->isIndirectCall()
             ? KnowsPointers
             : Callees.contains(Call->getCalledFunction()))) {
      // The callee now reads its caller's memory.
      Call->setTailCall(false);
      Call->removeFnAttr(Attribute::Memory);
      for (unsigned N = 0; N < Call->arg_size(); ++N)
        if (Call->isByValArgument(N))
          Call->removeParamAttrs(N, AttributeMask(Call->getParamAttributes(N)));
    }
  for (Function *F : Callees) {
    F->setLinkage(GlobalValue::InternalLinkage);
    F->setComdat(nullptr);
    for (Argument &Parameter : F->args())
      if (Parameter.hasByValAttr())
        copyAtEntry(Parameter);
  }
}

bool hasMisalignedPart(Type *T, uint64_t Offset, Align Known,
                       const DataLayout &Layout) {
  if (auto *Struct = dyn_cast<StructType>(T))
    return any_of(seq(Struct->getNumElements()), [&](unsigned I) {
      return hasMisalignedPart(
          Struct->getElementType(I),
          Offset + Layout.getStructLayout(Struct)->getElementOffset(I), Known,
          Layout);
    });
  if (T->isArrayTy()) {
    Type *Each = T->getArrayElementType();
    return any_of(
        seq(std::min<uint64_t>(T->getArrayNumElements(), 2)), [&](uint64_t I) {
          return hasMisalignedPart(
              Each, Offset + I * Layout.getTypeAllocSize(Each), Known, Layout);
        });
  }
  return commonAlignment(Known, Offset) < Layout.getABITypeAlign(T);
}

/// An array of the same size and alignment as T, if T is packed so that a part
/// of it is misaligned. PTX passes the two in the same way.
Type *unpacked(Type *T, MaybeAlign Given, const DataLayout &Layout) {
  if (!T || !T->isAggregateType())
    return nullptr;
  Align Own = Layout.getABITypeAlign(T);
  if (!hasMisalignedPart(T, 0, Given.value_or(Own), Layout))
    return nullptr;
  uint64_t Unit = std::min({Own, Given.value_or(Own), Align(8)}).value();
  return ArrayType::get(IntegerType::get(T->getContext(), 8 * Unit),
                        Layout.getTypeAllocSize(T) / Unit);
}

Value *reinterpret(IRBuilder<> &B, Value *V, Type *As) {
  AllocaInst *Slot =
      createEntryAlloca(*B.GetInsertBlock()->getParent(), V->getType(), "");
  B.CreateAlignedStore(V, Slot, Slot->getAlign());
  return B.CreateAlignedLoad(As, Slot, Slot->getAlign());
}

FunctionType *returning(Type *Result, FunctionType *Old) {
  return FunctionType::get(Result, Old->params(), Old->isVarArg());
}

void returnAs(Type *Array, Function &F) {
  Function *New = Function::Create(returning(Array, F.getFunctionType()),
                                   F.getLinkage(), F.getAddressSpace());
  F.getParent()->getFunctionList().insert(F.getIterator(), New);
  New->copyAttributesFrom(&F);
  New->setComdat(F.getComdat());
  New->copyMetadata(&F, 0);
  New->takeName(&F);
  New->splice(New->end(), &F);
  for (auto [Old, Own] : zip(F.args(), New->args()))
    Old.replaceAllUsesWith(&Own);
  for (BasicBlock &Block : *New)
    if (auto *Return = dyn_cast<ReturnInst>(Block.getTerminator())) {
      IRBuilder<> B(Return);
      Return->setOperand(0, reinterpret(B, Return->getOperand(0), Array));
    }
  F.replaceAllUsesWith(New);
  F.eraseFromParent();
}

void receiveAs(Type *Array, CallInst &Call) {
  IRBuilder<> B(&Call);
  auto *New = cast<CallInst>(Call.clone());
  New->mutateFunctionType(returning(Array, Call.getFunctionType()));
  Call.replaceAllUsesWith(reinterpret(B, B.Insert(New), Call.getType()));
  Call.eraseFromParent();
}

void unpackStructs(Module &M) {
  const DataLayout &Layout = M.getDataLayout();
  auto UnpackArguments = [&](auto &Holder) {
    for (unsigned N = 0; N < Holder.arg_size(); ++N)
      if (Type *Array = unpacked(Holder.getParamByValType(N),
                                 Holder.getParamAlign(N), Layout)) {
        Holder.removeParamAttr(N, Attribute::ByVal);
        Holder.addParamAttr(N,
                            Attribute::getWithByValType(M.getContext(), Array));
      }
  };
  for (CallInst *Call : callsIn(M)) {
    UnpackArguments(*Call);
    if (Type *Array = unpacked(Call->getType(), {}, Layout))
      receiveAs(Array, *Call);
  }
  for (Function &F : make_early_inc_range(M)) {
    if (isKernelFunction(F))
      continue;
    UnpackArguments(F);
    if (Type *Array = unpacked(F.getReturnType(), {}, Layout))
      returnAs(Array, F);
  }
}

} // namespace

void guardCalls(Module &M, const IrDialect &To, bool IsWholeProgram) {
  if (To.Release < 19) {
    copyInCallees(M, IsWholeProgram);
    unpackStructs(M);
  }
  // An internal function may get its structs at other alignments than those
  // which a launch, or LLVM 15's call through a pointer, gives them.
  for (Function &F : M)
    if (F.hasLocalLinkage() && To.Release >= 15 &&
        (F.getReturnType()->isAggregateType() ||
         any_of(F.args(), std::mem_fn(&Argument::hasByValAttr))) &&
        (isKernelFunction(F) || (To.Release == 15 && F.hasAddressTaken())))
      F.setLinkage(GlobalValue::ExternalLinkage);
}

} // namespace cuda2ir::exporting
