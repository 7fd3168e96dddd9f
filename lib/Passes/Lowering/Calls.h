// What the passes that lower functions by name have in common.

#pragma once

#include "llvm/IR/IRBuilder.h"

namespace cuda2ir {

/// Builds what replaces a call, and returns its value, or null if it has none.
using CallLowering =
    std::function<llvm::Value *(llvm::IRBuilder<> &, llvm::CallInst &)>;

/// Asks Find about each undefined function by its name in the source, and
/// replaces the calls of those for which it has a lowering.
bool lowerCalls(llvm::Module &M,
                llvm::function_ref<CallLowering(llvm::StringRef)> Find);

enum class PtxEffects { None, Volatile, Memory };

/// Inline PTX whose operands `$0`... are the results and then the arguments.
/// Several results come as a struct.
llvm::Value *createPtx(llvm::IRBuilder<> &B, const llvm::Twine &Text,
                       llvm::ArrayRef<llvm::Type *> Results,
                       llvm::ArrayRef<llvm::Value *> Arguments,
                       PtxEffects Effects);

llvm::AllocaInst *createEntryAlloca(llvm::Function &F, llvm::Type *T,
                                    const llvm::Twine &Name);

} // namespace cuda2ir
