#include "Backend/Backend.h"

#include "Backend/AmendPtx.h"
#include "Backend/FloatModes.h"
#include "Backend/Machine.h"
#include "Backend/Ptxas.h"
#include "Passes/Passes.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace cuda2ir {
namespace {

/// PTX's `cvt` saturates by itself, and NVPTX would add tests around it.
void useHardwareSaturation(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Call = dyn_cast<IntrinsicInst>(&I);
    if (!Call || !is_contained<Intrinsic::ID>(
                     {Intrinsic::fptosi_sat, Intrinsic::fptoui_sat},
                     Call->getIntrinsicID()))
      continue;
    Value *X = Call->getArgOperand(0);
    if (Call->getType()->getScalarSizeInBits() < 32 || isa<Constant>(X))
      continue;
    IRBuilder<> B(Call);
    Call->replaceAllUsesWith(Call->getIntrinsicID() == Intrinsic::fptosi_sat
                                 ? B.CreateFPToSI(X, Call->getType())
                                 : B.CreateFPToUI(X, Call->getType()));
    Call->eraseFromParent();
  }
}

/// NVPTX renames what is local, and stops the process at any other such name.
Status checkSymbolNames(const Module &M) {
  for (const GlobalValue &Symbol : M.global_values())
    if (!Symbol.hasLocalLinkage() &&
        !(Symbol.isDeclaration() && Symbol.use_empty()) &&
        !all_of(
            GlobalValue::dropLLVMManglingEscape(Symbol.getName()),
            [](char C) { return isAlnum(C) || StringRef("_$.@").contains(C); }))
      return inputError("PTX cannot spell the name '" + Symbol.getName().str() +
                        "'; use ASCII letters, digits and '_'");
  return success();
}

Result<std::string> emitPtx(Module &M, const CompileOptions &Options,
                            const Target &For, Diagnostics &Messages) {
  CUDA2IR_TRY(checkSymbolNames(M));
  MessageScope Scope(M.getContext(), Messages);
  std::unique_ptr<TargetMachine> Machine =
      createMachine(For, Options.optLevel(), floatModesOf(M, {}).contracts());
  for (Function &F : M) {
    useHardwareSaturation(F);
    // CUDA 12.9 has `__block_size__`, but not yet this directive for it.
    if (For.Kit.Cuda / 10 < 13)
      F.removeFnAttr("nvvm.blocksareclusters");
  }
  // The default pipelines end with this, and the user's own may not.
  separateFloatBits(M);
  localizeSharedTables(M);

  SmallString<0> Text;
  raw_svector_ostream Out(Text);
  {
    legacy::PassManager Passes;
    Passes.add(new TargetLibraryInfoWrapperPass(M.getTargetTriple()));
    if (Machine->addPassesToEmitFile(Passes, Out, nullptr,
                                     CodeGenFileType::AssemblyFile))
      return internalError("NVPTX cannot write PTX");
    Passes.run(M);
  }
  if (hasErrors(Messages))
    return inputError("");
  return amendPtx(std::string(Text), M, Options, For);
}

} // namespace

Result<std::string> emitModule(Module &M, OutputKind Kind,
                               const CompileOptions &Options, const Target &For,
                               Diagnostics &Messages) {
  std::string Bytes;
  raw_string_ostream Out(Bytes);
  if (Kind == OutputKind::Llvm) {
    M.print(Out, nullptr);
    return Bytes;
  }
  if (Kind == OutputKind::Bitcode) {
    WriteBitcodeToFile(M, Out);
    return Bytes;
  }
  CUDA2IR_TRY_VALUE(Ptx, emitPtx(M, Options, For, Messages));
  if (Kind == OutputKind::Ptx)
    return Ptx;
  CUDA2IR_TRY_VALUE(Assembled, assemble(Ptx, Options, For));
  return Assembled.Cubin;
}

} // namespace cuda2ir
