// Instructions that the ptxas of CUDA 13.0, and that of its driver, assemble
// wrongly. Instruction selection makes them of many other operations, so they
// are replaced in the lines that NVPTX has printed.

#include "Backend/Faults/Faults.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuda2ir {
namespace {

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
std::string computeWide(const ptx::Statement &S) {
  if (S.Operands.size() < 2 || !S.Operands[1].Text.starts_with('%'))
    return "";
  StringRef Source = S.Operands[1].Text;
  auto [Operation, Type] = StringRef(S.Name).split('.');
  if (S.Name == "cvt.s16.s8")
    return formatv("cvt.s32.s8 %wide, {0};", Source);
  if (S.Name == "neg.s16" || S.Name == "abs.s16")
    return formatv("cvt.s32.s16 %wide, {0}; {1}.s32 %wide, %wide;", Source,
                   Operation);
  int64_t Limit = 0;
  if ((Operation != "min" && Operation != "max") ||
      (Type != "s16" && Type != "u16") ||
      StringRef(S.Operands.back().Text).getAsInteger(0, Limit))
    return "";
  return formatv("cvt.{0}32.{0}16 %wide, {1}; {2}.{0}32 %wide, %wide, {3};",
                 Type[0], Source, Operation,
                 Type == "s16" ? int(int16_t(Limit)) : int(uint16_t(Limit)));
}

void widenShortArithmetic(const ptx::Statement &S, PrintedPtx &Ptx) {
  std::string Wide = computeWide(S);
  if (!Wide.empty() && !Ptx.originOf(S).IsInlinePtx)
    Ptx.replaceLine(S,
                    formatv("{{ .reg .b32 %wide; {0} cvt.u16.u32 {1}, %wide; }",
                            Wide, S.Operands[0].Text));
}

/// If only one half of the sum is used, a constant operand of `add.s16x2` is
/// taken for zero. So such a sum is made of whole words. Constants collects the
/// registers that may hold one.
void splitPackedAdd(const ptx::Statement &S, StringSet<> &Constants,
                    PrintedPtx &Ptx) {
  ArrayRef<ptx::Operand> Operands = S.Operands;
  auto IsConstant = [&](const ptx::Operand &Source) {
    int64_t Value = 0;
    return StringRef(Source.Text).getAsInteger(0, Value)
               ? Constants.contains(Source.Text)
               : Value != 0;
  };
  if (S.Name == "mov.b32" && Operands.size() == 2 && IsConstant(Operands[1]))
    Constants.insert(Operands[0].Text);
  // A sum that stays inside inline PTX is fused with what follows it.
  if ((S.Name != "add.s16x2" && S.Name != "add.u16x2") ||
      Operands.size() != 3 || !Operands[0].Text.starts_with('%') ||
      none_of(Operands.drop_front(), IsConstant))
    return;
  Ptx.replaceLine(
      S, formatv("{{ .reg .b32 %low, %high; add.s32 %low, {1}, {2}; "
                 "and.b32 %high, {2}, 0xffff0000; add.s32 %high, %high, {1}; "
                 "prmt.b32 {0}, %low, %high, 0x7610; }",
                 Operands[0].Text, Operands[1].Text, Operands[2].Text));
}

} // namespace

void guardAssembler(const ptx::Function &F, PrintedPtx &Ptx) {
  StringSet<> Constants;
  for (const ptx::Statement &S : make_filter_range(F.Body, fillsLine)) {
    splitPackedAdd(S, Constants, Ptx);
    widenShortArithmetic(S, Ptx);
  }
}

} // namespace cuda2ir
