// nvcc's floating-point flags as properties of a module. They are recorded as
// module flags, so that IR which comes back as input keeps its meaning.

#include "Backend/Steps.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace cuda2ir {

static constexpr StringRef FtzFlag = "nvvm-reflect-ftz";
static constexpr StringRef SqrtFlag = "cuda2ir.prec-sqrt";
static constexpr StringRef FmadFlag = "cuda2ir.fmad";

void recordFloatModes(Module &M, const MathOptions &Math) {
  M.setModuleFlag(Module::Override, FtzFlag, Math.flushesDenormals());
  M.setModuleFlag(Module::Max, SqrtFlag, Math.rootsPrecisely());
  M.setModuleFlag(Module::Min, FmadFlag, Math.contracts());
}

void reconcileFloatModes(Module &One, Module &Other) {
  if (One.getModuleFlag(FtzFlag) != Other.getModuleFlag(FtzFlag))
    for (Module *Each : {&One, &Other})
      Each->setModuleFlag(Module::Override, FtzFlag, 0U);
}

MathOptions floatModesOf(const Module &M, MathOptions Given) {
  auto Fill = [&](std::optional<bool> &Mode, StringRef Flag) {
    if (auto *Value =
            mdconst::dyn_extract_or_null<ConstantInt>(M.getModuleFlag(Flag));
        Value && !Mode && !Given.Fast)
      Mode = !Value->isZero();
  };
  Fill(Given.Ftz, FtzFlag);
  Fill(Given.PreciseSqrt, SqrtFlag);
  Fill(Given.Fmad, FmadFlag);
  Given.Fmad = Given.Fmad.value_or(Given.Fast);
  return Given;
}

/// Fast math divides by `div.approx`, and --prec-div=false alone by `div.full`.
/// Both take `rcp.approx` for a reciprocal.
static void relaxDivision(Instruction &Division, const MathOptions &Math) {
  using namespace PatternMatch;
  if (Math.Fast || match(Division.getOperand(0), m_FPOne()))
    return Division.setHasApproxFunc(true);
  IRBuilder<> B(&Division);
  Value *Full =
      B.CreateIntrinsic(Math.flushesDenormals() ? Intrinsic::nvvm_div_full_ftz
                                                : Intrinsic::nvvm_div_full,
                        {Division.getOperand(0), Division.getOperand(1)});
  Full->takeName(&Division);
  Division.replaceAllUsesWith(Full);
  Division.eraseFromParent();
}

/// NVPTX would merge a reciprocal with an approximate root into `rsqrt.approx`,
/// even where division is to be precise.
static void keepReciprocal(Instruction &Division, const MathOptions &Math) {
  if (!PatternMatch::match(Division.getOperand(0), PatternMatch::m_FPOne()))
    return;
  Value *Rounded = IRBuilder<>(&Division).CreateIntrinsic(
      Math.flushesDenormals() ? Intrinsic::nvvm_rcp_rn_ftz_f
                              : Intrinsic::nvvm_rcp_rn_f,
      {Division.getOperand(1)});
  Division.replaceAllUsesWith(Rounded);
  Division.eraseFromParent();
}

void applyFloatModes(Function &F, const MathOptions &Math) {
  if (Math.flushesDenormals())
    F.addFnAttr("denormal-fp-math-f32", "preserve-sign,preserve-sign");
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (is_contained({Instruction::FAdd, Instruction::FSub, Instruction::FMul},
                     I.getOpcode()) &&
        Math.contracts())
      I.setHasAllowContract(true);
    if (I.getOpcode() != Instruction::FDiv || !I.getType()->isFloatTy())
      continue;
    if (!Math.dividesPrecisely())
      relaxDivision(I, Math);
    else if (!Math.rootsPrecisely())
      keepReciprocal(I, Math);
  }
}

} // namespace cuda2ir
