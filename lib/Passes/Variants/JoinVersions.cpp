// Replaces a kernel's body with its optimised versions:
//
//   if (n == 1024 && blockDim.x == 256) { version 0 } else { general version }
//
// The tests read only arguments and dimensions, so all threads of a grid take
// the same version, and its barriers are still reached by all.

#include "Passes/Variants/Variants.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

#include "Support/Assert.h"

using namespace llvm;

namespace cuda2ir {
namespace {

Value *testCase(IRBuilder<> &B, Function &F, const LaunchCase &Case,
                const KernelVariant &Kernel) {
  SmallVector<Value *> Tests;
  auto Expect = [&](Value *Actual, uint64_t Number) {
    Tests.push_back(B.CreateICmpEQ(
        Actual, B.CreateTrunc(B.getInt64(Number), Actual->getType())));
  };
  for (const auto &[Name, Number] : Case.Arguments) {
    const ArgumentPart &Part = Kernel.part(Name);
    Argument *Parameter = F.getArg(Part.Parameter);
    Value *Actual = Parameter;
    if (Parameter->hasByValAttr())
      Actual = B.CreateAlignedLoad(
          B.getIntNTy(8 * Part.Size),
          B.CreateInBoundsPtrAdd(Parameter, B.getInt64(Part.Offset)),
          commonAlignment(Parameter->getParamAlign().valueOrOne(),
                          Part.Offset));
    else if (Part.Kind == ArgumentPart::Real)
      Actual = B.CreateBitCast(Parameter, B.getIntNTy(8 * Part.Size));
    Expect(Actual, Part.bitsOf(Number));
  }
  Value *LowBits = nullptr;
  for (const std::string &Name : Case.Aligned) {
    Value *Bits =
        B.CreatePtrToInt(F.getArg(Kernel.part(Name).Parameter), B.getInt32Ty());
    LowBits = LowBits ? B.CreateOr(LowBits, Bits) : Bits;
  }
  if (LowBits)
    Expect(B.CreateAnd(LowBits, LaunchCase::Alignment - 1), 0);
  static constexpr Intrinsic::ID
      BlockSides[] = {Intrinsic::nvvm_read_ptx_sreg_ntid_x,
                      Intrinsic::nvvm_read_ptx_sreg_ntid_y,
                      Intrinsic::nvvm_read_ptx_sreg_ntid_z},
      GridSides[] = {Intrinsic::nvvm_read_ptx_sreg_nctaid_x,
                     Intrinsic::nvvm_read_ptx_sreg_nctaid_y,
                     Intrinsic::nvvm_read_ptx_sreg_nctaid_z};
  for (unsigned Axis = 0; Axis < 3; ++Axis) {
    if (Case.Block)
      Expect(B.CreateIntrinsic(BlockSides[Axis], {}), (*Case.Block)[Axis]);
    if (Case.Grid)
      Expect(B.CreateIntrinsic(GridSides[Axis], {}), (*Case.Grid)[Axis]);
  }
  return Tests.empty() ? B.getTrue() : B.CreateAnd(Tests);
}

/// What the optimiser found out about the general version holds for all of
/// them, except that the tests look at the arguments too.
void adoptAttributes(Function &F, ArrayRef<Function *> Versions) {
  F.setAttributes(Versions.back()->getAttributes());
  F.removeFnAttr(VersionAttribute);
  if (Versions.size() == 1)
    return;
  F.removeFnAttr(Attribute::Memory);
  for (Argument &Parameter : F.args()) {
    for (Attribute::AttrKind Stale :
         {Attribute::ReadNone, Attribute::WriteOnly, Attribute::Initializes,
          Attribute::Captures, Attribute::NoUndef})
      Parameter.removeAttr(Stale);
    for (Function *Version : Versions) {
      // NVPTX takes these two for leave to use the read-only cache.
      Argument &Own = *Version->getArg(Parameter.getArgNo());
      if (!Own.hasNoAliasAttr())
        Parameter.removeAttr(Attribute::NoAlias);
      if (!Own.onlyReadsMemory())
        Parameter.removeAttr(Attribute::ReadOnly);
    }
  }
}

} // namespace

void joinVersions(Module &M, const KernelVariant &Kernel) {
  const Variant &How = Kernel.How;
  SmallVector<Function *> Versions;
  for (size_t I = 0; I <= How.Cases.size(); ++I)
    Versions.push_back(M.getFunction(Kernel.versionName(I)));
  Function *F = M.getFunction(Kernel.Symbol);
  assert(F && !is_contained(Versions, nullptr) && "kernels are never dropped");

  for (BasicBlock &Block : *F)
    Block.dropAllReferences();
  F->erase(F->begin(), F->end());
  adoptAttributes(*F, Versions);
  if (How.Registers)
    F->addFnAttr("nvvm.maxnreg", std::to_string(How.Registers));
  if (How.SpillToShared)
    F->addFnAttr(SpillToSharedAttribute);

  LLVMContext &Context = M.getContext();
  IRBuilder<> B(BasicBlock::Create(Context, "entry", F));
  if (DISubprogram *Scope = F->getSubprogram())
    B.SetCurrentDebugLocation(
        DILocation::get(Context, Scope->getLine(), 0, Scope));
  SmallVector<CallInst *> Calls;
  for (auto [Index, Version] : enumerate(Versions)) {
    BasicBlock *Otherwise = nullptr;
    if (Index < How.Cases.size()) {
      BasicBlock *Then = BasicBlock::Create(Context, "case", F);
      Otherwise = BasicBlock::Create(Context, "otherwise", F);
      B.CreateCondBr(testCase(B, *F, How.Cases[Index], Kernel), Then,
                     Otherwise);
      B.SetInsertPoint(Then);
    }
    // Without `byval`, inlining makes no further copy of a struct.
    Version->setAttributes({});
    Calls.push_back(B.CreateCall(
        Version, SmallVector<Value *>(make_pointer_range(F->args()))));
    B.CreateRetVoid();
    if (Otherwise)
      B.SetInsertPoint(Otherwise);
  }
  for (auto [Call, Version] : zip(Calls, Versions)) {
    InlineFunctionInfo Unused;
    [[maybe_unused]] InlineResult Done = InlineFunction(*Call, Unused);
    assert(Done.isSuccess() &&
           "device code has nothing that cannot be inlined");
    Version->eraseFromParent();
  }
}

} // namespace cuda2ir
