#include "Ptx/Unfuse.h"

#include "Ptx/Parser.h"
#include "Ptx/Rewriter.h"

namespace cuda2ir {

static std::string splitFma(const ptx::Statement &S) {
  auto Operand = [&](size_t I) { return std::string(S.Operands[I].Text); };
  std::string Modifiers = S.Name.substr(3);
  return "{ .reg " + S.Name.substr(S.Name.rfind('.')) + " %product; mul" +
         Modifiers + " %product, " + Operand(1) + ", " + Operand(2) + "; add" +
         Modifiers + " " + Operand(0) + ", %product, " + Operand(3) + "; }";
}

std::string unfusePtx(std::string_view Ptx) {
  ptx::Rewriter Edits(Ptx);
  for (const ptx::Statement &S : ptx::parse(Ptx, ptx::Syntax::Module)) {
    // Both compilers start a line with each instruction that they select.
    if (!S.StartsLine || S.Guard ||
        (!S.Name.ends_with(".f32") && !S.Name.ends_with(".f64")))
      continue;
    if (S.mnemonic() == "mul" && !S.Name.starts_with("mul.r"))
      Edits.replace(S.Text.substr(0, 3), "mul.rn");
    else if (S.mnemonic() == "fma" && S.has("rn") && !S.has("sat") &&
             S.Operands.size() == 4)
      Edits.replace(S.Text, splitFma(S));
  }
  return Edits.result();
}

} // namespace cuda2ir
