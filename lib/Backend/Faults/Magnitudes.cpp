// ptxas takes the result of `abs.s32` and `abs.s64` never to be below zero, and
// folds a test for that. It is wrong for the lowest integer. A comparison with
// -1 says the same at the same cost, and is left alone.
//
// Instruction selection makes such tests too, as for a saturating sum, so they
// are replaced in the lines that NVPTX has printed.

#include "Backend/Faults/Faults.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuda2ir {
namespace {

/// An instruction's name, followed by its operands.
using Words = SmallVector<StringRef, 5>;

Words wordsOf(StringRef Text) {
  Words Line;
  SplitString(Text.split("//").first, Line, " \t,;");
  return Line;
}

/// The registers that may hold a magnitude, or a copy of one.
StringSet<> findMagnitudes(StringRef Function) {
  StringSet<> Found;
  SmallVector<Words> Copies;
  for (StringRef Text : split(Function, '\n')) {
    Words Line = wordsOf(Text);
    if (Line.size() < 3)
      continue;
    if (Line[0] == "abs.s32" || Line[0] == "abs.s64")
      Found.insert(Line[1]);
    else if (is_contained({"mov", "selp", "cvt"}, Line[0].split('.').first))
      Copies.push_back(Line);
  }
  auto IsFound = [&](StringRef Operand) { return Found.contains(Operand); };
  for (unsigned Before = 0; Before != Found.size();) {
    Before = Found.size();
    for (const Words &Line : Copies)
      if (any_of(drop_begin(Line, 2), IsFound))
        Found.insert(Line[1]);
  }
  return Found;
}

std::string compareWithMinusOne(const Words &Line, const StringSet<> &Tested) {
  if (Line.size() != 4 || Line[3] != "0" || !Tested.contains(Line[2]))
    return "";
  auto [Test, Type] = Line[0].rsplit('.');
  if ((Test != "setp.lt" && Test != "setp.ge") || !Type.starts_with('s'))
    return "";
  return formatv("\tsetp.{0}.{1} \t{2}, {3}, -1;",
                 Test == "setp.lt" ? "le" : "gt", Type, Line[1], Line[2]);
}

} // namespace

std::string keepSignTests(StringRef Ptx) {
  std::string Guarded;
  while (!Ptx.empty()) {
    StringRef Function = Ptx.take_front(Ptx.find("-- Begin function", 1));
    Ptx = Ptx.drop_front(Function.size());
    if (!Function.contains("\tabs.s")) {
      Guarded += Function;
      continue;
    }
    StringSet<> Magnitudes = findMagnitudes(Function);
    ListSeparator Newline("\n");
    for (StringRef Text : split(Function, '\n')) {
      std::string Replacement = compareWithMinusOne(wordsOf(Text), Magnitudes);
      Guarded += StringRef(Newline);
      Guarded += Replacement.empty() ? Text : StringRef(Replacement);
    }
  }
  return Guarded;
}

} // namespace cuda2ir
