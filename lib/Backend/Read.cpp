#include "Backend/Backend.h"

#include "Backend/Import.h"
#include "Backend/Steps.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

namespace cuda2ir {

Result<std::unique_ptr<Module>> readModule(const std::string &Name,
                                           const std::string &Contents,
                                           LLVMContext &Context,
                                           Diagnostics &Messages) {
  MessageScope Scope(Context, Messages);
  SMDiagnostic Problem;
  StringRef Bytes = Contents;
  std::string Typed = isBitcode(Bytes.bytes_begin(), Bytes.bytes_end())
                          ? ""
                          : addPointeeTypes(respellFloats(Bytes));
  std::unique_ptr<Module> M =
      parseIR(MemoryBufferRef(Typed.empty() ? Contents : Typed, Name), Problem,
              Context);
  if (!M) {
    Messages.push_back({Severity::Error,
                        {Name, unsigned(std::max(Problem.getLineNo(), 0)),
                         unsigned(Problem.getColumnNo() + 1)},
                        Problem.getMessage().str(),
                        "",
                        Problem.getLineContents().str()});
    return diagnosedError();
  }
  if (const Triple &Made = M->getTargetTriple();
      !Made.empty() && Made.getArch() != Triple::nvptx64)
    return inputError("'" + Name + "' is IR for " + Made.str() +
                      ", not for nvptx64");
  std::string Broken;
  raw_string_ostream Out(Broken);
  if (verifyModule(*M, &Out))
    return inputError("'" + Name +
                      "' is not valid IR: " + StringRef(Broken).trim().str());
  upgradeNvvmIntrinsics(*M);
  CUDA2IR_TRY(widenShortPointers(*M));
  return M;
}

std::optional<Architecture> recordedArchitecture(const Module &M) {
  for (const Function &F : M)
    if (Result<Architecture> Arch = parseArchitecture(
            F.getFnAttribute("target-cpu").getValueAsString()))
      return *Arch;
  return std::nullopt;
}

} // namespace cuda2ir
