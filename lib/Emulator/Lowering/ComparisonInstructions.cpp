// PTX's comparisons and selections.

#include "Emulator/Lowering/Reals.h"

using namespace llvm;

namespace cuda2ir::emulator {
namespace {

using Predicate = CmpInst::Predicate;

Predicate takePredicate(Operation &Op, PtxType T) {
  using enum CmpInst::Predicate;
  static constexpr std::pair<StringRef, Predicate> OfFloats[] = {
      {"eq", FCMP_OEQ},  {"ne", FCMP_ONE},  {"lt", FCMP_OLT},
      {"le", FCMP_OLE},  {"gt", FCMP_OGT},  {"ge", FCMP_OGE},
      {"equ", FCMP_UEQ}, {"neu", FCMP_UNE}, {"ltu", FCMP_ULT},
      {"leu", FCMP_ULE}, {"gtu", FCMP_UGT}, {"geu", FCMP_UGE},
      {"num", FCMP_ORD}, {"nan", FCMP_UNO}};
  static constexpr std::pair<StringRef, Predicate> OfIntegers[] = {
      {"eq", ICMP_EQ},  {"ne", ICMP_NE},  {"lt", ICMP_SLT}, {"le", ICMP_SLE},
      {"gt", ICMP_SGT}, {"ge", ICMP_SGE}, {"lo", ICMP_ULT}, {"ls", ICMP_ULE},
      {"hi", ICMP_UGT}, {"hs", ICMP_UGE}};
  for (auto [Name, Test] :
       T.isFloat() ? ArrayRef(OfFloats) : ArrayRef(OfIntegers))
    if (Op.take(Name))
      return T.Kind == 'u' ? ICmpInst::getUnsignedPredicate(Test) : Test;
  Op.fail();
  return T.isFloat() ? FCMP_OEQ : ICMP_EQ;
}

/// The outcome in each lane. With Complement, a single one is followed by its
/// opposite.
SmallVector<Value *, 2> compare(Operation &Op, PtxType T, bool Complement) {
  IRBuilder<> &B = Op.B;
  Predicate Test = takePredicate(Op, T);
  bool Flushes = Op.take("ftz");
  auto Left = Op.split(Op.takeSource(T), T.Lanes);
  auto Right = Op.split(Op.takeSource(T), T.Lanes);
  SmallVector<Value *, 2> Outcomes;
  for (auto [X, Y] : zip(Left, Right))
    Outcomes.push_back(T.isFloat()
                           ? B.CreateFCmp(Test, decode(B, X, T, Flushes),
                                          decode(B, Y, T, Flushes))
                           : B.CreateICmp(Test, X, Y));
  if (Complement && T.Lanes == 1)
    Outcomes.push_back(B.CreateNot(Outcomes[0]));
  if (StringRef Logic = Op.takeOneOf({"and", "or", "xor"}); !Logic.empty()) {
    Value *Other = Op.takeSource(1);
    for (Value *&Outcome : Outcomes)
      Outcome = B.CreateBinOp(Logic == "and"  ? Instruction::And
                              : Logic == "or" ? Instruction::Or
                                              : Instruction::Xor,
                              Outcome, Other);
  }
  return Outcomes;
}

bool buildSet(Operation &Op) {
  IRBuilder<> &B = Op.B;
  PtxType To = Op.takeType(), From = Op.takeType();
  unsigned Bits = To.size() / From.Lanes;
  if (To.isFloat() && (To.Lanes != From.Lanes || Bits > 32 || Bits < 16))
    return Op.fail();
  APInt True = !To.isFloat() ? APInt::getAllOnes(Bits)
               : To.is(Format::F16)
                   ? APInt(16, 0x3c00)
                   : APInt(32, 0x3f800000).extractBits(Bits, 32 - Bits);
  SmallVector<Value *, 2> Lanes = compare(Op, From, false);
  for (Value *&Lane : Lanes)
    Lane = B.CreateSelect(Lane, B.getInt(True), B.getIntN(Bits, 0));
  return Op.give(Op.join(Lanes));
}

bool buildSelection(Operation &Op) {
  IRBuilder<> &B = Op.B;
  PtxType T = Op.takeType();
  Value *X = Op.takeSource(T), *Y = Op.takeSource(T);
  if (Op.Name == "selp")
    return Op.give(B.CreateSelect(Op.takeSource(1), X, Y));
  PtxType By = Op.takeType();
  Value *Sign = Op.takeSource(By);
  if (!By.isFloat())
    return Op.give(B.CreateSelect(B.CreateIsNotNeg(Sign), X, Y));
  Sign = decode(B, Sign, By, Op.take("ftz"));
  return Op.give(B.CreateSelect(
      B.CreateFCmpOGE(Sign, ConstantFP::get(Sign->getType(), 0)), X, Y));
}

bool buildClassTest(Operation &Op) {
  PtxType T = Op.takeType();
  // PTX counts the zeros as normal.
  for (auto [Name, Classes] : {std::pair{"finite", fcFinite},
                               {"infinite", fcInf},
                               {"number", ~fcNan},
                               {"notanumber", fcNan},
                               {"normal", fcNormal | fcZero},
                               {"subnormal", fcSubnormal}})
    if (T.isFloat() && T.Lanes == 1 && Op.take(Name))
      return Op.give(Op.B.createIsFPClass(
          decode(Op.B, Op.takeSource(T), T, false), Classes));
  return Op.fail();
}

} // namespace

bool buildComparison(Operation &Op) {
  if (Op.Name == "set")
    return buildSet(Op);
  if (Op.named({"selp", "slct"}))
    return buildSelection(Op);
  if (Op.Name == "testp")
    return buildClassTest(Op);
  if (Op.Name != "setp")
    return false;
  append_range(Op.Results, compare(Op, Op.takeType(), Op.Wanted == 2));
  return true;
}

} // namespace cuda2ir::emulator
