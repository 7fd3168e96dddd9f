// Changes to the text of the PTX, for what no IR can make NVPTX write.

#include "Backend/PrintedPtx.h"
#include "Passes/Variants/Variants.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Module.h"

#include "Support/Assert.h"

using namespace llvm;

namespace cuda2ir {
namespace {

/// NVPTX has no way to write this directive, which goes before a function's
/// body.
void addLocalMaxRegisters(PrintedPtx &Ptx, const Module &M) {
  for (const ptx::Function &Printed : Ptx.Functions) {
    const Function *F = M.getFunction(Printed.Name);
    if (!F || F->hasLocalLinkage() || Printed.Body.empty())
      continue;
    if (Attribute Limit = F->getFnAttribute("cuda2ir.local_maxnreg");
        Limit.isValid())
      Ptx.insertBefore(Printed.Body.front().Text,
                       ".local_maxnreg " + Limit.getValueAsString().str() +
                           "\n");
  }
}

void allowSpillingToShared(PrintedPtx &Ptx, const Module &M) {
  for (const ptx::Function &Printed : Ptx.Functions)
    if (const Function *F = M.getFunction(Printed.Name);
        F && F->hasFnAttribute(SpillToSharedAttribute) && !Printed.Body.empty())
      Ptx.insertBefore(Printed.Body[1].Text,
                       ".pragma \"enable_smem_spilling\";\n\t");
}

/// NVPTX tests integers for equality as bits, and nvcc as signed numbers. ptxas
/// unrolls a loop best if it ends in a test of the second kind.
void signEqualityTests(PrintedPtx &Ptx) {
  for (const ptx::Statement &S : Ptx.Statements) {
    StringRef Width = S.Name;
    if (leadsLine(S) &&
        (Width.consume_front("setp.eq.b") ||
         Width.consume_front("setp.ne.b")) &&
        !Ptx.originOf(S).IsInlinePtx && !Ptx.isEdited(S.Text))
      Ptx.replace(S.Text.substr(strlen("setp.eq."), 1), "s");
  }
}

/// CUDA 13.N has PTX 9.N, and its headers use that in inline PTX. LLVM knows
/// only 9.0, which is kept where it will do, since older drivers can load it.
void raiseVersion(PrintedPtx &Ptx, Version Cuda) {
  const ptx::Statement &First = Ptx.Statements.front();
  assert(First.Name == ".version" && "a module starts with its version");
  if (Cuda / 10 == 13 && First.Words[0] == "9.0" &&
      std::ranges::any_of(Ptx.Origins, &PtxOrigin::IsInlinePtx))
    Ptx.replace(First.Words[0], versionName(Cuda - 40));
}

/// NVPTX writes `.target sm_90, debug` for mere line tables too, as Triton's IR
/// has, and ptxas then does not optimise.
void keepOptimizing(PrintedPtx &Ptx, const Module &M) {
  if (any_of(M.debug_compile_units(), [](const DICompileUnit *Unit) {
        return Unit->getEmissionKind() == DICompileUnit::FullDebug;
      }))
    return;
  const ptx::Statement &Target = Ptx.Statements[1];
  if (Target.Name == ".target" && is_contained(Target.Words, "debug"))
    Ptx.replace(Target.Text, ".target " + std::string(Target.Words[0]));
}

} // namespace

std::string amendPtx(PrintedPtx &Ptx, const Module &M,
                     const CompileOptions &Options, const Target &For) {
  addLocalMaxRegisters(Ptx, M);
  allowSpillingToShared(Ptx, M);
  signEqualityTests(Ptx);
  keepOptimizing(Ptx, M);
  if (Options.PtxVersion.empty())
    raiseVersion(Ptx, For.Kit.Cuda);
  if (Options.SourceInPtx)
    interleaveSource(Ptx, Options);
  std::string Text = Ptx.result();
  // ptxas takes only ASCII, even in comments, where NVPTX writes files' names.
  std::ranges::replace_if(Text, [](char C) { return !isASCII(C); }, '?');
  return Text;
}

} // namespace cuda2ir
