// LLVM inlines all `__forceinline__` functions before it simplifies anything,
// and so unrolls and simplifies such a function once for every call. A large
// one with several calls is therefore forced only after it has been simplified.

#include "Passes/Passes.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace cuda2ir {

/// Instructions that cost less to simplify again than a function does to visit.
static constexpr uint64_t TinySize = 24;
static constexpr StringLiteral ForcedLater = "cuda2ir.forced-later";

bool postponeInlining(Module &M) {
  // With the code of the functions that are inlined into it.
  DenseMap<const Function *, uint64_t> Sizes;
  CallGraph Calls(M);
  for (auto Group = scc_begin(&Calls); !Group.isAtEnd(); ++Group) {
    Function *F = Group->front()->getFunction();
    if (!F || F->isDeclaration() || Group.hasCycle())
      continue;
    uint64_t Size = 0;
    for (const Instruction &I : instructions(*F)) {
      const auto *Call = dyn_cast<CallBase>(&I);
      Size = SaturatingAdd<uint64_t>(
          Size, Call ? Sizes.lookup_or(Call->getCalledFunction(), 1) : 1);
    }
    Sizes[F] = Size;
    if (Size > TinySize && F->hasNUsesOrMore(2) &&
        F->hasFnAttribute(Attribute::AlwaysInline)) {
      F->removeFnAttr(Attribute::AlwaysInline);
      F->addFnAttr(ForcedLater);
    }
  }
  return true;
}

bool forceInlining(Function &F, FunctionAnalysisManager &) {
  if (F.hasFnAttribute(ForcedLater)) {
    F.removeFnAttr(ForcedLater);
    F.addFnAttr(Attribute::AlwaysInline);
  }
  // No analysis is outdated.
  return false;
}

} // namespace cuda2ir
