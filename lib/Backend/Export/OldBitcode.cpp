// An older LLVM reads our bitcode as long as that uses nothing newer.

#include "Backend/Export/Steps.h"

#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace cuda2ir::exporting {

std::string writeOldBitcode(const Module &Adapted, const IrDialect &To) {
  std::unique_ptr<Module> Copy = CloneModule(Adapted);
  Module &M = *Copy;
  AttributeMask Newer;
  for (unsigned I = Attribute::None + 1; I < Attribute::EndAttrKinds; ++I)
    if (auto Kind = Attribute::AttrKind(I);
        Kind != Attribute::ByVal && firstReleaseOf(Kind) > To.Release)
      Newer.addAttribute(Kind);
  auto DropNewer = [&](auto &Holder) {
    AttributeList All = Holder.getAttributes();
    for (unsigned Index : All.indexes())
      All = All.removeAttributesAtIndex(M.getContext(), Index, Newer);
    Holder.setAttributes(All);
  };

  for (Function &F : M) {
    if (F.getName().starts_with((OldFormPrefix + "llvm.").str()))
      F.setName(F.getName().drop_front(OldFormPrefix.size()).str());
    DropNewer(F);
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I))
        DropNewer(*Call);
      else if (auto *Comparison = dyn_cast<ICmpInst>(&I))
        Comparison->setSameSign(false);
  }
  std::string Bytes;
  raw_string_ostream Out(Bytes);
  WriteBitcodeToFile(M, Out);
  return Bytes;
}

} // namespace cuda2ir::exporting
