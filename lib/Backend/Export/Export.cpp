#include "Backend/Export/Export.h"

#include "Backend/Export/Steps.h"
#include "Backend/Faults/Faults.h"
#include "Backend/Optimizer.h"
#include "Kernel/Metadata.h"
#include "Passes/Passes.h"
#include "Support/Files.h"
#include "Support/Process.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/Support/Program.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace cuda2ir {
using namespace exporting;
namespace {

/// Triton's own LLVM is at least this, and reads the IR of any earlier one.
constexpr unsigned TritonRelease = 19;

IrDialect dialectOf(Consumer For, Architecture Arch) {
  if (For.Kind == Consumer::LibNvvm)
    return {IrDialect::NvvmRelease, "libNVVM", Arch.Number >= 100};
  if (For.Kind == Consumer::Triton)
    return {TritonRelease, "Triton"};
  return {For.Release, "LLVM " + std::to_string(For.Release)};
}

/// Triton links the functions into a module with its own flags and target, and
/// inlines them into a kernel that does not flush denormals.
Status prepareForTriton(Module &M, const IrDialect &To, const Target &For) {
  removeFromUsedLists(M, [](Constant *) { return true; });
  for (Function &F : M)
    if (isKernel(F))
      F.setLinkage(GlobalValue::InternalLinkage);
  CUDA2IR_TRY(runPipeline(M, "globaldce,function(scalarizer)"));
  CUDA2IR_TRY(replaceByPtx(instructionsIf(M, flushesDenormals), To, For));
  for (Function &F : M) {
    for (StringRef Name :
         {"target-cpu", "target-features", "denormal-fp-math-f32"})
      F.removeFnAttr(Name);
    if (!F.hasLocalLinkage())
      F.setComdat(nullptr);
  }
  StripDebugInfo(M);
  addTritonAdaptors(M);
  for (NamedMDNode &Node : make_early_inc_range(M.named_metadata()))
    M.eraseNamedMetadata(&Node);
  return success();
}

Status adaptTo(Module &M, const IrDialect &To, const Target &For) {
  // The guards that work on IR. Older back ends have these faults too.
  CUDA2IR_TRY(guardSymbols(M));
  separateFloatBits(M);
  localizeSharedTables(M);
  // They also get arithmetic on short vectors wrong, or lack it.
  CUDA2IR_TRY(runPipeline(M, "function(scalarizer,dce)"));
  for (Function &F : M) {
    giveLoopsOneEntry(F);
    guardInstructions(F);
  }
  useOldForms(M, To);
  CUDA2IR_TRY(replaceByPtx(
      instructionsIf(M, [&](Instruction &I) { return needsPtx(I, To); }), To,
      For));
  return adaptSymbols(M, To);
}

Result<std::string> findAssembler(unsigned Release) {
  std::string Number = std::to_string(Release);
  for (const std::string &Name : {"llvm-as-" + Number, std::string("llvm-as")})
    if (auto Path = sys::findProgramByName(Name))
      if (Result<ProcessOutput> Said = runProcess({*Path, "--version"});
          Said && StringRef(Said->Text).contains("version " + Number + "."))
        return *Path;
  return unavailable("bitcode for LLVM " + Number + " needs its llvm-as-" +
                     Number + " on PATH; text (.ll) needs nothing");
}

Result<std::string> assembleWith(unsigned Release, const std::string &Text) {
  CUDA2IR_TRY_VALUE(Assembler, findAssembler(Release));
  CUDA2IR_TRY_VALUE(Folder, TemporaryFolder::create());
  CUDA2IR_TRY(writeFileAtomically(Folder.path() / "module.ll", Text));
  CUDA2IR_TRY_VALUE(
      Done, runProcess({std::filesystem::absolute(Assembler), "module.ll"},
                       Folder.path()));
  if (Done.ExitCode)
    return internalError(Assembler + " refuses our IR:\n" + Done.Text);
  return readFile(Folder.path() / "module.bc");
}

} // namespace

Result<std::string> exportModule(Module &M, OutputKind Kind,
                                 const CompileOptions &Options,
                                 const Target &Given, Diagnostics &Messages) {
  Target For = Given;
  IrDialect To = dialectOf(Options.For, For.Arch);
  std::string Usage;
  if (Options.For.Kind == Consumer::Triton) {
    CUDA2IR_TRY(prepareForTriton(M, To, For));
  } else if (To.isNvvm()) {
    Usage = ": -arch=compute_" + For.Arch.name().substr(strlen("sm_"));
  } else if (hasArchitecture(To.Release, For)) {
    CUDA2IR_TRY(lowerPtxVersion(M, To, For));
    Usage = ": llc -mcpu=" + For.Arch.name() + " -mattr=+ptx" +
            std::to_string(For.Ptx);
  } else if (!Options.NoWarnings) {
    Messages.push_back({Severity::Note,
                        {M.getSourceFileName()},
                        To.Name + " can read this IR, but its llc has no " +
                            For.Arch.name() + "; choose an older -arch"});
  }
  guardCalls(M, To, !Options.Relocatable && !Options.Library);
  CUDA2IR_TRY(adaptTo(M, To, For));
  if (Kind == OutputKind::Bitcode && Options.For.Kind == Consumer::Triton)
    return writeOldBitcode(M, To);
  std::string Text = printModule(M, To);
  if (Kind == OutputKind::Bitcode)
    return assembleWith(To.Release, Text);
  return "; For " + To.Name + Usage + "\n" + Text;
}

} // namespace cuda2ir
