#include "Passes/Lowering/Calls.h"

#include "Kernel/Metadata.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace cuda2ir {

/// F's name in the source. The toolkit declares some built-ins with C linkage,
/// and others have mangled names.
static StringRef sourceName(const Function &F) {
  StringRef Rest = F.getName();
  size_t Length;
  if (Rest.consume_front("_Z") && !Rest.consumeInteger(10, Length) &&
      Rest.starts_with("__"))
    return Rest.take_front(Length);
  return F.getName();
}

/// A function whose address is taken needs a body, which calls it.
static void wrapAddressUses(Function &F) {
  Function *Wrapper =
      Function::Create(F.getFunctionType(), GlobalValue::InternalLinkage,
                       "call_" + F.getName(), F.getParent());
  Wrapper->setConvergent();
  F.replaceUsesWithIf(Wrapper, [](Use &U) {
    auto *Call = dyn_cast<CallInst>(U.getUser());
    return !Call || !Call->isCallee(&U);
  });
  IRBuilder<> B(BasicBlock::Create(F.getContext(), "entry", Wrapper));
  Value *Result = B.CreateCall(
      &F, SmallVector<Value *>(make_pointer_range(Wrapper->args())));
  B.CreateRet(Result->getType()->isVoidTy() ? nullptr : Result);
}

bool lowerCalls(Module &M, function_ref<CallLowering(StringRef)> Find) {
  bool Changed = false;
  for (Function &F : make_early_inc_range(M)) {
    if (!F.isDeclaration() || F.isIntrinsic() ||
        F.hasFnAttribute(UserExternalAttribute))
      continue;
    CallLowering Lower = Find(sourceName(F));
    if (!Lower)
      continue;
    if (F.hasAddressTaken() && !F.isVarArg())
      wrapAddressUses(F);
    for (User *U : make_early_inc_range(F.users())) {
      auto *Call = dyn_cast<CallInst>(U);
      if (!Call || Call->getCalledFunction() != &F)
        continue;
      IRBuilder<> B(Call);
      if (Value *Result = Lower(B, *Call); Result && !Call->use_empty())
        Call->replaceAllUsesWith(Result);
      Call->eraseFromParent();
    }
    if (F.use_empty())
      F.eraseFromParent();
    Changed = true;
  }
  return Changed;
}

static StringRef constraintFor(Type *T) {
  if (T->isFloatingPointTy())
    return T->isFloatTy() ? "f" : "d";
  switch (T->isPointerTy() ? 64 : T->getIntegerBitWidth()) {
  case 16:
    return "h";
  case 32:
    return "r";
  case 64:
    return "l";
  default:
    return "q";
  }
}

Value *createPtx(IRBuilder<> &B, const Twine &Text, ArrayRef<Type *> Results,
                 ArrayRef<Value *> Arguments, PtxEffects Effects) {
  SmallVector<std::string> Constraints;
  SmallVector<Type *> Parameters;
  for (Type *T : Results)
    Constraints.push_back("=" + constraintFor(T).str());
  for (Value *V : Arguments) {
    Parameters.push_back(V->getType());
    Constraints.push_back(constraintFor(V->getType()).str());
  }
  if (Effects == PtxEffects::Memory)
    Constraints.push_back("~{memory}");
  Type *Result = Results.empty()      ? B.getVoidTy()
                 : Results.size() > 1 ? StructType::get(B.getContext(), Results)
                                      : Results[0];
  CallInst *Call = B.CreateCall(
      InlineAsm::get(FunctionType::get(Result, Parameters, false), Text.str(),
                     join(Constraints, ","), Effects != PtxEffects::None),
      Arguments);
  Call->setDoesNotThrow();
  if (Effects == PtxEffects::None) {
    Call->setDoesNotAccessMemory();
    Call->addFnAttr(Attribute::WillReturn);
  } else {
    Call->setConvergent();
  }
  return Call;
}

AllocaInst *createEntryAlloca(Function &F, Type *T, const Twine &Name) {
  return IRBuilder<>(&F.getEntryBlock(), F.getEntryBlock().begin())
      .CreateAlloca(T, nullptr, Name);
}

} // namespace cuda2ir
