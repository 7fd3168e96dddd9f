// ptxas takes the result of `abs.s32` and `abs.s64` never to be below zero, and
// folds a test for that. It is wrong for the lowest integer. A comparison with
// -1 says the same at the same cost, and is left alone.
//
// Instruction selection makes such tests too, as for a saturating sum, so they
// are replaced in the lines that NVPTX has printed.

#include "Backend/Faults/Faults.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuda2ir {

/// The registers that may hold the result of an `abs`, or a copy of one.
static StringSet<> findMagnitudes(const ptx::Function &F) {
  StringSet<> Found;
  SmallVector<ArrayRef<ptx::Operand>> Copies;
  for (const ptx::Statement &S : make_filter_range(F.Body, leadsLine)) {
    if (S.Operands.size() < 2)
      continue;
    if (S.Name == "abs.s32" || S.Name == "abs.s64")
      Found.insert(S.Operands[0].Text);
    else if (is_contained({"mov", "selp", "cvt"}, S.mnemonic()))
      Copies.push_back(S.Operands);
  }
  auto IsFound = [&](const ptx::Operand &Source) {
    return Found.contains(Source.Text);
  };
  for (unsigned Before = 0; Before != Found.size();) {
    Before = Found.size();
    for (ArrayRef<ptx::Operand> Copy : Copies)
      if (any_of(Copy.drop_front(), IsFound))
        Found.insert(Copy[0].Text);
  }
  return Found;
}

void keepSignTests(const ptx::Function &F, PrintedPtx &Ptx) {
  StringSet<> Magnitudes = findMagnitudes(F);
  for (const ptx::Statement &S : make_filter_range(F.Body, fillsLine)) {
    auto [Test, Type] = StringRef(S.Name).rsplit('.');
    if ((Test == "setp.lt" || Test == "setp.ge") && Type.starts_with('s') &&
        S.Operands.size() == 3 && S.Operands[2].Text == "0" &&
        Magnitudes.contains(S.Operands[1].Text))
      Ptx.replaceLine(S, formatv("setp.{0}.{1} \t{2}, {3}, -1;",
                                 Test == "setp.lt" ? "le" : "gt", Type,
                                 S.Operands[0].Text, S.Operands[1].Text));
  }
}

} // namespace cuda2ir
