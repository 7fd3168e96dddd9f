// The architectures and the versions of PTX that each release's llc has.

#include "Backend/Export/Steps.h"

#include "Backend/Ptxas.h"
#include "Ptx/Parser.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace cuda2ir::exporting {
namespace {

struct ReleaseLimits {
  Version NewestPtx;
  unsigned NewestArchitecture;
};

ReleaseLimits limitsOf(unsigned Release) {
  static constexpr ReleaseLimits From14[] = {{75, 86},  {75, 86}, {78, 90},
                                             {81, 90},  {83, 90}, {85, 90},
                                             {87, 120}, {88, 121}};
  return From14[Release - Consumer::OldestLlvm];
}

/// CUB uses `bmsk`, which came with PTX 7.6.
void expandBitMasks(Module &M, Version Ptx) {
  for (Instruction *I : instructionsIf(M, [&](Instruction &Each) {
         auto *Call = dyn_cast<CallBase>(&Each);
         if (Ptx >= 76 || !Call || !Call->isInlineAsm())
           return false;
         auto Statements = ptx::parse(
             cast<InlineAsm>(Call->getCalledOperand())->getAsmString(),
             ptx::Syntax::Template);
         return Statements.size() == 1 && !Statements[0].Guard &&
                Statements[0].Name == "bmsk.clamp.b32" &&
                equal(map_range(Statements[0].Operands,
                                std::mem_fn(&ptx::Operand::Text)),
                      ArrayRef<std::string_view>{"$0", "$1", "$2"});
       })) {
    IRBuilder<> B(I);
    auto Clamped = [&](unsigned Operand) {
      return B.CreateZExt(B.CreateBinaryIntrinsic(Intrinsic::umin,
                                                  I->getOperand(Operand),
                                                  B.getInt32(32)),
                          B.getInt64Ty());
    };
    Value *Ones = B.CreateNot(B.CreateShl(B.getInt64(-1), Clamped(1)));
    I->replaceAllUsesWith(
        B.CreateTrunc(B.CreateShl(Ones, Clamped(0)), I->getType()));
    I->eraseFromParent();
  }
}

/// The toolkit's headers write inline PTX for the toolkit's own version of PTX.
/// Only ptxas knows whether an older version has it too.
Status checkInlinePtx(const Module &M, const IrDialect &To, const Target &Old,
                      const Target &Own) {
  if (Old.Ptx == Own.Ptx || Own.Kit.Ptxas.empty() ||
      none_of(M, [](const Function &F) {
        return any_of(instructions(F), [](const Instruction &I) {
          return isa<CallBase>(I) && cast<CallBase>(I).isInlineAsm();
        });
      }))
    return success();
  CompileOptions Quick{
      .OptLevel = 0, .Relocatable = true, .PtxasFlags = {"-O0"}};
  auto Assemble = [&](const Target &For) -> Result<Assembly> {
    Diagnostics Ignored;
    CUDA2IR_TRY_VALUE(
        Ptx, emitModule(*CloneModule(M), OutputKind::Ptx, Quick, For, Ignored));
    return assemble(Ptx, Quick, For);
  };
  Result<Assembly> Tried = Assemble(Old);
  if (Tried || !Assemble(Own))
    return success();
  return inputError(To.Name + " cannot write PTX later than " +
                    versionName(Old.Ptx) + ", and with that " +
                    Tried.failure().Message);
}

/// Before PTX 8.1, ptxas takes only 4,352 bytes of a kernel's parameters.
Status checkParameters(const Module &M, const IrDialect &To, Version Ptx) {
  const DataLayout &Layout = M.getDataLayout();
  for (const Function &F : M) {
    if (Ptx >= 81 || F.getCallingConv() != CallingConv::PTX_Kernel)
      continue;
    uint64_t Size = 0;
    for (const Argument &Each : F.args()) {
      Type *T = Each.hasByValAttr() ? Each.getParamByValType() : Each.getType();
      Size =
          alignTo(Size, Layout.getABITypeAlign(T)) + Layout.getTypeAllocSize(T);
    }
    if (Size > 4352)
      return inexpressible(To, "over 4,352 bytes of parameters", F);
  }
  return success();
}

} // namespace

bool hasArchitecture(unsigned Release, const Target &For) {
  auto [Ptx, Newest] = limitsOf(Release);
  return For.Arch.Number <= Newest &&
         choosePtxVersion(versionName(Ptx), For.Arch, For.Kit.Cuda);
}

Status lowerPtxVersion(Module &M, const IrDialect &To, Target &For) {
  Target Own = For;
  For.Ptx = std::min(For.Ptx, limitsOf(To.Release).NewestPtx);
  for (Function &F : M)
    if (F.hasFnAttribute("target-features"))
      F.addFnAttr("target-features",
                  "+ptx" + std::to_string(For.Ptx) + ",+" + For.Arch.name());
  if (For.Ptx != Own.Ptx)
    CUDA2IR_TRY(checkParameters(M, To, For.Ptx));
  expandBitMasks(M, For.Ptx);
  return checkInlinePtx(M, To, For, Own);
}

} // namespace cuda2ir::exporting
