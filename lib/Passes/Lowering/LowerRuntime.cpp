// The C and C++ runtime on the device: printf, assert, new and delete become
// the few calls that the driver provides.

#include "Kernel/DriverFunctions.h"
#include "Passes/Lowering/Calls.h"
#include "Passes/Passes.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace cuda2ir {
namespace {

Value *callDriver(IRBuilder<> &B, StringRef Name, Type *Result,
                  ArrayRef<Value *> Arguments) {
  SmallVector<Type *> Parameters;
  for (Value *Argument : Arguments)
    Parameters.push_back(Argument->getType());
  return B.CreateCall(B.GetInsertBlock()->getModule()->getOrInsertFunction(
                          Name, FunctionType::get(Result, Parameters, false)),
                      Arguments);
}

/// vprintf takes the arguments packed, each at its own alignment.
Value *lowerPrintf(IRBuilder<> &B, CallInst &Call) {
  SmallVector<Value *> Values;
  SmallVector<Type *> Types;
  for (unsigned I = 1; I < Call.arg_size(); ++I) {
    Value *Argument = Call.getArgOperand(I);
    if (Type *ByValue = Call.getParamByValType(I))
      Argument = B.CreateLoad(ByValue, Argument);
    Values.push_back(Argument);
    Types.push_back(Argument->getType());
  }
  Value *Buffer = ConstantPointerNull::get(B.getPtrTy());
  if (!Values.empty()) {
    StructType *Packed = StructType::get(B.getContext(), Types);
    AllocaInst *Slot =
        createEntryAlloca(*Call.getFunction(), Packed, "printf.args");
    Slot->setAlignment(std::max(Slot->getAlign(), Align(8)));
    for (auto [Index, Argument] : enumerate(Values))
      B.CreateStore(Argument, B.CreateStructGEP(Packed, Slot, Index));
    Buffer = Slot;
  }
  return callDriver(B, driver_functions::Printf, B.getInt32Ty(),
                    {Call.getArgOperand(0), Buffer});
}

/// `__assertfail` takes the size of a character as its last argument.
Value *lowerAssert(IRBuilder<> &B, CallInst &Call) {
  SmallVector<Value *> Arguments(Call.args());
  Arguments.push_back(B.getInt64(1));
  return callDriver(B, driver_functions::AssertFail, B.getVoidTy(), Arguments);
}

Value *lowerNew(IRBuilder<> &B, CallInst &Call) {
  return callDriver(B, driver_functions::Malloc, B.getPtrTy(),
                    Call.getArgOperand(0));
}

Value *lowerAlignedNew(IRBuilder<> &B, CallInst &Call) {
  return callDriver(B, "__cuda_syscall_aligned_malloc", B.getPtrTy(),
                    {Call.getArgOperand(0), Call.getArgOperand(1)});
}

Value *lowerDelete(IRBuilder<> &B, CallInst &Call) {
  return callDriver(B, driver_functions::Free, B.getVoidTy(),
                    Call.getArgOperand(0));
}

Value *lowerTrap(IRBuilder<> &B, CallInst &) {
  return B.CreateIntrinsic(Intrinsic::trap, {});
}

Value *lowerMemcpy(IRBuilder<> &B, CallInst &Call) {
  B.CreateMemCpy(Call.getArgOperand(0), {}, Call.getArgOperand(1), {},
                 Call.getArgOperand(2));
  return Call.getArgOperand(0);
}

Value *lowerMemset(IRBuilder<> &B, CallInst &Call) {
  B.CreateMemSet(Call.getArgOperand(0),
                 B.CreateTrunc(Call.getArgOperand(1), B.getInt8Ty()),
                 Call.getArgOperand(2), {});
  return Call.getArgOperand(0);
}

} // namespace

bool lowerRuntime(Module &M) {
  return lowerCalls(M, [](StringRef Name) -> CallLowering {
    auto *Lowering =
        StringSwitch<Value *(*)(IRBuilder<> &, CallInst &)>(Name)
            .Case("printf", lowerPrintf)
            .Case("__assert_fail", lowerAssert)
            .Cases({"memcpy", "__cuda2ir_memcpy"}, lowerMemcpy)
            .Cases({"memset", "__cuda2ir_memset"}, lowerMemset)
            .Case("__nv_aligned_device_malloc_impl", lowerAlignedNew)
            .StartsWith("_ZnwmSt11align_val_t", lowerAlignedNew)
            .StartsWith("_ZnamSt11align_val_t", lowerAlignedNew)
            .Cases({"_Znwm", "_Znam", "_ZnwmRKSt9nothrow_t",
                    "_ZnamRKSt9nothrow_t"},
                   lowerNew)
            .StartsWith("_ZdlPv", lowerDelete)
            .StartsWith("_ZdaPv", lowerDelete)
            .Cases({"__cxa_pure_virtual", "__cxa_deleted_virtual"}, lowerTrap)
            .Default(nullptr);
    return Lowering;
  });
}

} // namespace cuda2ir
