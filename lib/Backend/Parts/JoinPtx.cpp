// Makes one PTX module of those of the parts. Each opens with the same header
// and declares what it uses, and a declaration may stand only once.

#include "Backend/Parts/Parts.h"

#include "Ptx/Parser.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace cuda2ir {

/// Instructions after the optimiser.
static constexpr uint64_t PartSize = 4000;

Result<std::string> emitInParts(Module &M, Diagnostics &Messages,
                                PartWork Emit) {
  auto Parts = divideKernels(M, PartSize, /*Inlined=*/false);
  // Each part would number the source files in its own way.
  if (Parts.empty() || M.getNamedMetadata("llvm.dbg.cu") ||
      hasFunctionPointers(M))
    return Emit(M, Messages);
  CUDA2IR_TRY_VALUE(Texts, forEachPart(M, Parts, Messages, Emit));

  std::string Whole;
  StringSet<> Declared;
  size_t VersionAt = 0;
  for (StringRef Text : Texts) {
    // All declarations come before the first function's body.
    size_t Kept = Whole.empty() ? 0 : Text.find(".version");
    StringRef Head = Text.substr(0, Text.find("\n{\n"));
    for (const ptx::Statement &S : ptx::parse(Head, ptx::Syntax::Module)) {
      size_t At = S.Text.data() - Text.data();
      bool IsVersion = S.Name == ".version";
      if (IsVersion && !VersionAt) {
        VersionAt = At;
        continue;
      }
      // A part with inline PTX may ask for a later version.
      if (IsVersion && Whole.compare(VersionAt, S.Text.size(), S.Text) < 0)
        Whole.replace(VersionAt, S.Text.size(), S.Text);
      if (IsVersion || !Declared.insert(S.Text).second) {
        Whole += Text.slice(Kept, At).rtrim();
        Kept = At + S.Text.size();
      }
    }
    Whole += Text.substr(Kept);
  }
  return Whole;
}

} // namespace cuda2ir
