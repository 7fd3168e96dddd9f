#include "Backend/AmendPtx.h"

#include "Backend/SourceInPtx.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace cuda2ir {
namespace {

/// NVPTX has no way to write this directive, which goes before a function's
/// body.
void addLocalMaxRegisters(std::string &Ptx, const Module &M) {
  for (const Function &F : M) {
    Attribute Limit = F.getFnAttribute("cuda2ir.local_maxnreg");
    if (!Limit.isValid() || F.isDeclaration() || F.hasLocalLinkage())
      continue;
    size_t Begin = Ptx.find("// -- Begin function " + F.getName().str() + "\n");
    if (size_t Body = Ptx.find("\n{", Begin); Body != std::string::npos)
      Ptx.insert(Body, "\n.local_maxnreg " + Limit.getValueAsString().str());
  }
}

/// CUDA 13.N has PTX 9.N, and its headers use that in inline PTX. LLVM knows
/// only 9.0, which is kept where it will do, since older drivers can load it.
void raiseVersion(std::string &Ptx, Version Cuda) {
  constexpr std::string_view Known = "\n.version 9.0\n";
  size_t At = Ptx.find(Known);
  if (Cuda / 10 == 13 && At != Ptx.npos &&
      Ptx.find("// begin inline asm") != Ptx.npos)
    Ptx.replace(At, Known.size(),
                "\n.version " + versionName(Cuda - 40) + "\n");
}

/// ptxas takes only ASCII, even in comments, where NVPTX writes files' names.
void replaceNonAscii(std::string &Ptx) {
  std::ranges::replace_if(Ptx, [](char C) { return !isASCII(C); }, '?');
}

} // namespace

std::string amendPtx(std::string Ptx, const Module &M,
                     const CompileOptions &Options, const Target &For) {
  addLocalMaxRegisters(Ptx, M);
  if (Options.PtxVersion.empty())
    raiseVersion(Ptx, For.Kit.Cuda);
  if (Options.SourceInPtx)
    Ptx = interleaveSource(Ptx, Options);
  replaceNonAscii(Ptx);
  return Ptx;
}

} // namespace cuda2ir
