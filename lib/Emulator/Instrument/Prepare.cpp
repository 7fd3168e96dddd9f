#include "Emulator/Instrument/Prepare.h"

#include "Backend/Optimizer.h"
#include "Emulator/Instrument/LocationTable.h"
#include "Emulator/Lowering/Lowering.h"
#include "Passes/Lowering/Calls.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace cuda2ir::emulator {

static constexpr unsigned MaxInlinedSize = 3000, MaxFunctionSize = 100000;

SetVector<const Constant *> reachedFrom(const Function &Kernel) {
  SetVector<const Constant *> Reached;
  auto Visit = [&](const User &From) {
    for (const Value *Operand : From.operands())
      if (const auto *C = dyn_cast<Constant>(Operand);
          C && !isa<ConstantData>(C))
        Reached.insert(C);
  };
  Reached.insert(&Kernel);
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    Visit(*Reached[Next]);
    if (const auto *F = dyn_cast<Function>(Reached[Next]))
      for (const Instruction &I : instructions(F))
        Visit(I);
  }
  return Reached;
}

/// Drops attributes and metadata, whose promises instrumentation would break.
static void makePlain(Function &F) {
  AttrBuilder Kept(F.getContext());
  for (Attribute A : F.getAttributes().getFnAttrs())
    if (A.isStringAttribute() && !A.getKindAsString().starts_with("target-"))
      Kept.addAttribute(A);
  AttributeList Old = F.getAttributes();
  F.setAttributes({});
  F.addFnAttrs(Kept);
  F.setCallingConv(CallingConv::C);
  for (Argument &Parameter : F.args()) {
    Type *T = Old.getParamByValType(Parameter.getArgNo());
    if (!T || F.isDeclaration())
      continue;
    uint64_t Size = F.getDataLayout().getTypeAllocSize(T);
    Parameter.addAttr(
        Attribute::get(F.getContext(), CopiedAttribute, std::to_string(Size)));
    AllocaInst *Copy = createEntryAlloca(F, T, "");
    Copy->takeName(&Parameter);
    Parameter.replaceAllUsesWith(Copy);
    IRBuilder<>(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca())
        .CreateMemCpy(Copy, Align(), &Parameter, Align(), Size);
  }
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    I.dropUnknownNonDebugMetadata();
    auto *Call = dyn_cast<CallBase>(&I);
    if (auto *Hint = dyn_cast<IntrinsicInst>(&I)) {
      if (Hint->isAssumeLikeIntrinsic() && Hint->use_empty())
        Hint->eraseFromParent();
    } else if (Call && !Call->isInlineAsm()) {
      Call->setAttributes({});
      Call->setCallingConv(CallingConv::C);
      if (auto *Plain = dyn_cast<CallInst>(Call))
        Plain->setTailCall(false);
      if (!Call->getCalledFunction())
        Call->addFnAttr(Attribute::get(F.getContext(), IndirectAttribute));
    }
  }
}

/// Inlines bottom up. Sizes has 0 for a function that is still being visited,
/// so a recursive call is not inlined.
static void inlineCalls(Function &F, DenseMap<Function *, unsigned> &Sizes,
                        const LocationTable *ForChecks) {
  if (!Sizes.try_emplace(&F, 0).second)
    return;
  SmallVector<CallBase *> Calls;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallBase>(&I))
      if (Function *Callee = Call->getCalledFunction();
          Callee && !Callee->isDeclaration() && !Callee->isVarArg())
        Calls.push_back(Call);
  unsigned Own = F.getInstructionCount();
  for (CallBase *Call : Calls) {
    Function &Callee = *Call->getCalledFunction();
    inlineCalls(Callee, Sizes, ForChecks);
    unsigned Size = Sizes[&Callee];
    bool IsMath = Callee.getName().starts_with("__nv_") && Callee.size() > 1;
    // Only inlining tells a finding in library code which call it belongs to.
    bool NeedsCaller = ForChecks && ForChecks->isInLibrary(Callee) &&
                       !ForChecks->isInLibrary(F);
    InlineFunctionInfo Info;
    if (Size && !IsMath &&
        (Callee.hasOneUse() ||
         ((Size < MaxInlinedSize || NeedsCaller) && Own < MaxFunctionSize)) &&
        InlineFunction(*Call, Info, false, nullptr, /*InsertLifetime=*/false)
            .isSuccess())
      Own += Size;
  }
  Sizes[&F] = Own;
}

/// Adds UnsetMetadata and WrittenMetadata, before variables leave memory.
static void annotateSource(Function &F) {
  LLVMContext &Context = F.getContext();
  SmallVector<AllocaInst *> Slots;
  for (Instruction &I : instructions(F))
    if (isa<StoreInst, MemIntrinsic>(I) || I.getOpcode() == Instruction::Or)
      I.setMetadata(WrittenMetadata, MDNode::get(Context, {}));
    else if (auto *Slot = dyn_cast<AllocaInst>(&I);
             Slot && Slot->isStaticAlloca())
      Slots.push_back(Slot);
  for (AllocaInst *Slot : Slots) {
    IRBuilder<> B(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    if (B.GetInsertPoint()->comesBefore(Slot))
      B.SetInsertPoint(Slot->getNextNode());
    Type *T = Slot->getAllocatedType();
    bool IsScalar = T->isSingleValueType() && !Slot->isArrayAllocation();
    auto *Unset = cast<Instruction>(
        B.CreateFreeze(PoisonValue::get(IsScalar ? T : B.getInt8Ty())));
    StringRef Name = Slot->getName().split('.').first;
    Unset->setMetadata(
        UnsetMetadata,
        MDNode::get(
            Context,
            MDString::get(Context, Name.empty() ? "a local variable" : Name)));
    if (IsScalar)
      B.CreateStore(Unset, Slot);
    else
      B.CreateMemSet(Slot, Unset, *Slot->getAllocationSize(F.getDataLayout()),
                     Slot->getAlign());
  }
}

/// Drops the unset values that nothing reads. With InMemory, also those that
/// fill variables which have stayed in memory, where the checks see them
/// anyway.
static void dropUnset(Module &M, bool InMemory) {
  SmallVector<Instruction *> Unset;
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (isa<FreezeInst>(I) && I.hasMetadata(UnsetMetadata))
        Unset.push_back(&I);
  for (Instruction *I : Unset) {
    for (User *U : make_early_inc_range(I->users()))
      if (auto *Fill = dyn_cast<MemSetInst>(U); Fill && InMemory)
        Fill->eraseFromParent();
    if (I->use_empty())
      I->eraseFromParent();
  }
}

/// Keeps SROA from deleting an access at a constant offset outside a variable.
static void keepOverruns(Function &F) {
  const DataLayout &Layout = F.getDataLayout();
  for (Instruction &I : instructions(F)) {
    Value *Pointer = getLoadStorePointerOperand(&I);
    if (!Pointer)
      continue;
    APInt Offset(Layout.getIndexTypeSizeInBits(Pointer->getType()), 0);
    auto *Slot = dyn_cast<AllocaInst>(
        Pointer->stripAndAccumulateConstantOffsets(Layout, Offset, true));
    std::optional<TypeSize> Size =
        Slot ? Slot->getAllocationSize(Layout) : std::nullopt;
    if (Size &&
        (Offset.isNegative() ||
         Offset.getZExtValue() + Layout.getTypeStoreSize(getLoadStoreType(&I)) >
             *Size))
      IRBuilder<>(&I).CreateIntrinsic(Intrinsic::fake_use, ArrayRef<Type *>(),
                                      {Slot});
  }
}

Result<std::unique_ptr<Module>> prepareKernel(const Module &Whole,
                                              const std::string &Symbol,
                                              const LocationTable *ForChecks) {
  const Function *Kernel = Whole.getFunction(Symbol);
  if (!Kernel || Kernel->isDeclaration())
    return inputError("is not in the IR");
  SetVector<const Constant *> Reached = reachedFrom(*Kernel);
  ValueToValueMapTy Map;
  std::unique_ptr<Module> M = CloneModule(
      Whole, Map, [&](const GlobalValue *G) { return Reached.contains(G); });
  M->setModuleInlineAsm("");
  for (GlobalObject &Global : M->global_objects()) {
    Global.setComdat(nullptr);
    if (Global.isDeclaration())
      continue;
    Global.setVisibility(GlobalValue::DefaultVisibility);
    Global.setLinkage(Global.getName() == Symbol
                          ? GlobalValue::ExternalLinkage
                          : GlobalValue::InternalLinkage);
  }
  for (Function &F : *M)
    if (!F.isIntrinsic())
      makePlain(F);
  for (Function &F : *M)
    if (ForChecks && !F.isDeclaration() && !F.getName().starts_with("__nv_"))
      annotateSource(F);
  CUDA2IR_TRY(runPipeline(*M, "globaldce,function(mem2reg)"));
  dropUnset(*M, false);
  DenseMap<Function *, unsigned> Sizes;
  for (Function &F : *M)
    if (!F.isDeclaration())
      inlineCalls(F, Sizes, ForChecks);
  CUDA2IR_TRY(runPipeline(*M, "globaldce,function(mem2reg)"));
  lowerInlinePtx(*M);
  for (Function &F : *M)
    keepOverruns(F);
  CUDA2IR_TRY(runPipeline(*M, "function(sroa<preserve-cfg>)"));
  dropUnset(*M, true);
  return M;
}

} // namespace cuda2ir::emulator
