#include "Backend/AmendPtx.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"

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

/// If only one half of the sum is used, the assembler of CUDA 13.0 and of its
/// driver takes a constant operand of `add.s16x2` for zero. So such a sum is
/// made of whole words.
std::string splitPackedAdds(StringRef Ptx) {
  std::string Amended;
  StringSet<> Constants; // Registers of this function that may hold one.
  auto IsConstant = [&](StringRef Operand) {
    int64_t Value = 0;
    return Operand.getAsInteger(0, Value) ? Constants.contains(Operand)
                                          : Value != 0;
  };
  for (StringRef Line : split(Ptx.rtrim('\n'), '\n')) {
    SmallVector<StringRef> Words;
    SplitString(Line, Words, " \t,;");
    if (Line.contains("-- Begin function"))
      Constants.clear();
    if (Words.size() == 3 && Words[0] == "mov.b32" && IsConstant(Words[2]))
      Constants.insert(Words[1]);
    // A sum that stays inside inline PTX is fused with what follows it.
    if (Words.size() == 4 &&
        (Words[0] == "add.s16x2" || Words[0] == "add.u16x2") &&
        Words[1].starts_with('%') &&
        (IsConstant(Words[2]) || IsConstant(Words[3])))
      Amended +=
          formatv("\t{{ .reg .b32 %low, %high; add.s32 %low, {1}, {2}; "
                  "and.b32 %high, {2}, 0xffff0000; add.s32 %high, %high, {1}; "
                  "prmt.b32 {0}, %low, %high, 0x7610; }",
                  Words[1], Words[2], Words[3])
              .str();
    else
      Amended += Line;
    Amended += '\n';
  }
  return Amended;
}

} // namespace

std::string amendPtx(std::string Ptx, const Module &M,
                     const CompileOptions &Options, const Target &For) {
  addLocalMaxRegisters(Ptx, M);
  if (Options.PtxVersion.empty())
    raiseVersion(Ptx, For.Kit.Cuda);
  return Ptx.find("16x2") == Ptx.npos ? Ptx : splitPackedAdds(Ptx);
}

} // namespace cuda2ir
