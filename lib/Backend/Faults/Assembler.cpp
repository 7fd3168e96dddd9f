// Instructions that the ptxas of CUDA 13.0, and that of its driver, assemble
// wrongly. Instruction selection makes them of many other operations, so they
// are replaced in the lines that NVPTX has printed.

#include "Backend/Faults/Faults.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuda2ir {
namespace {

/// An instruction's name, followed by its operands.
using Words = ArrayRef<StringRef>;

/// The GPU has no 16-bit integer arithmetic, and ptxas does not always cut the
/// 32-bit result that it uses in its place:
///
///   neg.s16, abs.s16   Of -32768, give 32768 to a comparison or an extension.
///   cvt.s16.s8         Of a negative value that ptxas finds to be constant,
///                      compares unequal to the same 16 bits.
///   min, max           A later test for the constant operand reads the upper
///                      half of the register.
///
/// For these, returns instructions that compute 32 bits in `%wide`.
std::string computeWide(Words Line) {
  if (Line.size() < 3 || !Line[2].starts_with('%'))
    return "";
  auto [Operation, Type] = Line[0].split('.');
  if (Line[0] == "cvt.s16.s8")
    return formatv("cvt.s32.s8 %wide, {0};", Line[2]);
  if (Line[0] == "neg.s16" || Line[0] == "abs.s16")
    return formatv("cvt.s32.s16 %wide, {0}; {1}.s32 %wide, %wide;", Line[2],
                   Operation);
  int64_t Limit = 0;
  if ((Operation != "min" && Operation != "max") ||
      (Type != "s16" && Type != "u16") || Line.back().getAsInteger(0, Limit))
    return "";
  return formatv("cvt.{0}32.{0}16 %wide, {1}; {2}.{0}32 %wide, %wide, {3};",
                 Type[0], Line[2], Operation,
                 Type == "s16" ? int(int16_t(Limit)) : int(uint16_t(Limit)));
}

std::string widenShortArithmetic(Words Line) {
  std::string Wide = computeWide(Line);
  if (Wide.empty())
    return "";
  return formatv("\t{{ .reg .b32 %wide; {0} cvt.u16.u32 {1}, %wide; }", Wide,
                 Line[1]);
}

/// If only one half of the sum is used, a constant operand of `add.s16x2` is
/// taken for zero. So such a sum is made of whole words. Constants collects the
/// registers that may hold one.
std::string splitPackedAdd(Words Line, StringSet<> &Constants) {
  auto IsConstant = [&](StringRef Operand) {
    int64_t Value = 0;
    return Operand.getAsInteger(0, Value) ? Constants.contains(Operand)
                                          : Value != 0;
  };
  if (Line.size() == 3 && Line[0] == "mov.b32" && IsConstant(Line[2]))
    Constants.insert(Line[1]);
  // A sum that stays inside inline PTX is fused with what follows it.
  if (Line.size() != 4 || (Line[0] != "add.s16x2" && Line[0] != "add.u16x2") ||
      !Line[1].starts_with('%') ||
      !(IsConstant(Line[2]) || IsConstant(Line[3])))
    return "";
  return formatv("\t{{ .reg .b32 %low, %high; add.s32 %low, {1}, {2}; "
                 "and.b32 %high, {2}, 0xffff0000; add.s32 %high, %high, {1}; "
                 "prmt.b32 {0}, %low, %high, 0x7610; }",
                 Line[1], Line[2], Line[3]);
}

} // namespace

std::string guardAssembler(StringRef Ptx) {
  if (!Ptx.contains(".s16") && !Ptx.contains(".u16"))
    return Ptx.str();
  std::string Guarded;
  StringSet<> Constants;
  bool InInlinePtx = false;
  for (StringRef Text : split(Ptx.rtrim('\n'), '\n')) {
    if (Text.contains("-- Begin function"))
      Constants.clear();
    if (Text.ends_with(" inline asm"))
      InInlinePtx = Text.ends_with("begin inline asm");
    SmallVector<StringRef> Line;
    if (Text.contains("16") || Text.contains("mov.b32"))
      SplitString(Text.split("//").first, Line, " \t,;");
    std::string Replacement = splitPackedAdd(Line, Constants);
    if (Replacement.empty() && !InInlinePtx)
      Replacement = widenShortArithmetic(Line);
    Guarded += Replacement.empty() ? Text : StringRef(Replacement);
    Guarded += '\n';
  }
  return Guarded;
}

} // namespace cuda2ir
