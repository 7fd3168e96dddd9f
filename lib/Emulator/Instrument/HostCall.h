// Emulated code calls back into the emulator. A call is built from the
// function's address, so that the C++ declaration is the only one. The function
// must be in hostFunctions().

#pragma once

#include "llvm/IR/IRBuilder.h"

namespace cuda2ir::emulator {

template <class T> llvm::Type *hostType(llvm::IRBuilder<> &B) {
  if constexpr (std::is_void_v<T>)
    return B.getVoidTy();
  else if constexpr (std::is_pointer_v<T> || std::is_reference_v<T>)
    return B.getPtrTy();
  else if constexpr (std::is_floating_point_v<T>)
    return sizeof(T) == 4 ? B.getFloatTy() : B.getDoubleTy();
  else {
    static_assert(sizeof(T) >= 4, "narrower values need ABI attributes");
    return B.getIntNTy(sizeof(T) * 8);
  }
}

inline llvm::Constant *hostAddress(llvm::IRBuilder<> &B, const void *Address) {
  return llvm::ConstantExpr::getIntToPtr(
      B.getInt64(reinterpret_cast<uintptr_t>(Address)), B.getPtrTy());
}

/// Reads an element of a table in CodeLinks, whose member is at Link.
inline llvm::Value *loadLink(llvm::IRBuilder<> &B, llvm::Value *Link,
                             uint64_t Index, llvm::Type *T) {
  auto Load = [&](llvm::Type *Of, llvm::Value *From) {
    llvm::LoadInst *Made = B.CreateLoad(Of, From);
    for (unsigned Kind : {llvm::LLVMContext::MD_nosanitize,
                          llvm::LLVMContext::MD_invariant_load})
      Made->setMetadata(Kind, llvm::MDNode::get(B.getContext(), {}));
    return Made;
  };
  return Load(T, B.CreateConstGEP1_64(T, Load(B.getPtrTy(), Link), Index));
}

/// Integers are zero-extended or cut to fit, and pointers become integers.
template <class R, class... Parameters>
llvm::CallInst *callHost(llvm::IRBuilder<> &B, R (*Function)(Parameters...),
                         llvm::ArrayRef<llvm::Value *> Given) {
  llvm::SmallVector<llvm::Type *> Types = {hostType<Parameters>(B)...};
  llvm::SmallVector<llvm::Value *> Arguments;
  for (auto [Value, Type] : llvm::zip_equal(Given, Types))
    Arguments.push_back(!Type->isIntegerTy() ? Value
                        : Value->getType()->isPointerTy()
                            ? B.CreatePtrToInt(Value, Type)
                            : B.CreateZExtOrTrunc(Value, Type));
  return B.CreateCall(llvm::FunctionType::get(hostType<R>(B), Types, false),
                      hostAddress(B, reinterpret_cast<void *>(Function)),
                      Arguments);
}

} // namespace cuda2ir::emulator
