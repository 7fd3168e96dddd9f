// LLVM's NVPTX back end, set up for one architecture.

#include "Backend/Steps.h"

#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"

using namespace llvm;

namespace cuda2ir {

std::unique_ptr<TargetMachine>
createTargetMachine(const Target &For, unsigned OptLevel, bool Contracts) {
  static const Triple Nvptx("nvptx64-nvidia-cuda");
  static const llvm::Target *Registered = [] {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    std::string Ignored;
    return TargetRegistry::lookupTarget(Nvptx, Ignored);
  }();
  TargetOptions Options;
  Options.AllowFPOpFusion = Contracts ? FPOpFusion::Fast : FPOpFusion::Standard;
  Options.MCOptions.AsmVerbose = true;
  // ptxas takes no directory operand on `.file`.
  Options.MCOptions.MCUseDwarfDirectory =
      MCTargetOptions::DisableDwarfDirectory;
  return std::unique_ptr<TargetMachine>(Registered->createTargetMachine(
      Nvptx, For.Arch.name(), "+ptx" + std::to_string(For.Ptx), Options,
      std::nullopt, std::nullopt, *CodeGenOpt::getLevel(OptLevel)));
}

} // namespace cuda2ir
