// PTX's arithmetic on integers, with the SIMD video instructions.

#include "Emulator/Lowering/Operation.h"

using namespace llvm;

namespace cuda2ir::emulator {

Value *createDivision(IRBuilder<> &B, Instruction::BinaryOps Opcode, Value *X,
                      Value *Y) {
  Type *T = X->getType();
  Value *Ones = Constant::getAllOnesValue(T);
  Value *ByZero = B.CreateIsNull(Y), *Traps = ByZero;
  // Dividing by one instead gives the wrapped quotient, and no remainder.
  if (Opcode == Instruction::SDiv || Opcode == Instruction::SRem) {
    Value *Least =
        ConstantInt::get(T, APInt::getSignMask(T->getScalarSizeInBits()));
    Traps = B.CreateOr(
        Traps, B.CreateAnd(B.CreateICmpEQ(X, Least), B.CreateICmpEQ(Y, Ones)));
  }
  Value *Divisor = B.CreateSelect(Traps, ConstantInt::get(T, 1), Y);
  return B.CreateSelect(ByZero, Ones, B.CreateBinOp(Opcode, X, Divisor));
}

namespace {

Value *extend(IRBuilder<> &B, Value *X, unsigned Bits, PtxType As) {
  return B.CreateIntCast(X, B.getIntNTy(Bits), As.isSigned());
}

Value *clamp(IRBuilder<> &B, Value *X, unsigned Bits, bool Signed) {
  APInt Most =
      APInt::getLowBitsSet(X->getType()->getIntegerBitWidth(), Bits - Signed);
  X = B.CreateBinaryIntrinsic(Intrinsic::smin, X, B.getInt(Most));
  return B.CreateBinaryIntrinsic(Intrinsic::smax, X,
                                 Signed ? B.getInt(~Most)
                                        : Constant::getNullValue(X->getType()));
}

/// A sum or difference that may read the carry flag, write it or saturate.
Value *accumulate(Operation &Op, Value *X, Value *Y) {
  IRBuilder<> &B = Op.B;
  bool Subtracts = Op.named({"sub", "subc"});
  if (Op.take("sat"))
    return B.CreateBinaryIntrinsic(
        Subtracts ? Intrinsic::ssub_sat : Intrinsic::sadd_sat, X, Y);
  bool Reads = Op.named({"addc", "subc", "madc"}), Writes = Op.take("cc");
  if ((Reads || Writes) && !Op.Carry)
    Op.fail();
  if ((!Reads && !Writes) || !Op.Carry)
    return Subtracts ? B.CreateSub(X, Y) : B.CreateAdd(X, Y);

  // A difference adds the complement, so the flag is the opposite of a borrow.
  Type *Wide = B.getIntNTy(2 * X->getType()->getIntegerBitWidth());
  Value *Sum = B.CreateAdd(B.CreateZExt(X, Wide),
                           B.CreateZExt(Subtracts ? B.CreateNot(Y) : Y, Wide));
  Value *Flag = B.getInt1(Subtracts);
  if (Reads)
    Flag = B.CreateLoad(B.getInt1Ty(), Op.Carry);
  Sum = B.CreateAdd(Sum, B.CreateZExt(Flag, Wide));
  auto Halves = Op.split(Sum, 2);
  if (Writes)
    B.CreateStore(B.CreateIsNotNull(Halves[1]), Op.Carry);
  return Halves[0];
}

Value *product(Operation &Op, PtxType T) {
  IRBuilder<> &B = Op.B;
  StringRef Part = Op.takeOneOf({"lo", "hi", "wide"});
  if (Part.empty())
    Op.fail();
  bool Short = Op.Name.ends_with("24");
  auto Factor = [&] {
    return extend(B, Op.takeSource(Short ? 24 : T.Bits), 2 * T.Bits, T);
  };
  Value *X = Factor(), *Whole = B.CreateMul(X, Factor());
  if (Part == "hi")
    Whole = B.CreateLShr(Whole, Short ? T.Bits / 2 : T.Bits);
  return Part == "wide" ? Whole : B.CreateTrunc(Whole, B.getIntNTy(T.Bits));
}

Value *extreme(IRBuilder<> &B, bool Least, bool Signed, Value *X, Value *Y) {
  using namespace Intrinsic;
  return B.CreateBinaryIntrinsic(
      Least ? (Signed ? smin : umin) : (Signed ? smax : umax), X, Y);
}

Value *distance(IRBuilder<> &B, bool Signed, Value *X, Value *Y) {
  return B.CreateSub(extreme(B, false, Signed, X, Y),
                     extreme(B, true, Signed, X, Y));
}

/// The instructions that also work on two 16-bit lanes.
bool buildPacked(Operation &Op, PtxType T) {
  IRBuilder<> &B = Op.B;
  auto Lanes = Op.split(Op.takeSource(T), T.Lanes);
  auto Others = Op.split(Op.takeSource(T), T.Lanes);
  bool Picks = Op.named({"min", "max"}), Rectifies = Picks && Op.take("relu");
  if (T.Lanes > 1 && !Op.isPlain())
    return Op.fail();
  for (auto [X, Y] : zip(Lanes, Others)) {
    X = Picks ? extreme(B, Op.Name == "min", T.isSigned(), X, Y)
              : accumulate(Op, X, Y);
    if (Rectifies)
      X = extreme(B, false, true, X, B.getIntN(T.Bits, 0));
  }
  return Op.give(Op.join(Lanes));
}

/// The lanes of the next source, each widened to 32 bits.
SmallVector<Value *, 4> takeLanes(Operation &Op, unsigned Count, PtxType As) {
  SmallVector<Value *, 4> Lanes = Op.split(Op.takeSource(32), Count);
  for (Value *&Lane : Lanes)
    Lane = extend(Op.B, Lane, 32, As);
  return Lanes;
}

bool buildDotProduct(Operation &Op, PtxType T) {
  unsigned Count = Op.Name == "dp4a" ? 4 : 2;
  auto Left = takeLanes(Op, Count, T), Right = takeLanes(Op, 4, Op.takeType());
  bool Upper = Count == 2 && Op.takeOneOf({"lo", "hi"}) == "hi";
  Value *Sum = Op.takeSource(32);
  for (auto [X, Y] : zip(Left, drop_begin(Right, Upper ? 2 : 0)))
    Sum = Op.B.CreateAdd(Sum, Op.B.CreateMul(X, Y));
  return Op.give(Sum);
}

Value *videoLane(IRBuilder<> &B, StringRef What, Value *X, Value *Y) {
  if (What == "vadd")
    return B.CreateAdd(X, Y);
  if (What == "vsub")
    return B.CreateSub(X, Y);
  if (What == "vabsdiff")
    return distance(B, true, X, Y);
  if (What == "vmin" || What == "vmax")
    return extreme(B, What == "vmin", true, X, Y);
  if (What == "vavrg") {
    Value *Sum = B.CreateAdd(X, Y);
    return B.CreateAShr(
        B.CreateAdd(Sum, B.CreateZExt(B.CreateIsNotNeg(Sum), Sum->getType())),
        1);
  }
  using enum CmpInst::Predicate;
  for (auto [Name, Test] : {std::pair{"eq", ICMP_EQ},
                            {"ne", ICMP_NE},
                            {"lt", ICMP_SLT},
                            {"le", ICMP_SLE},
                            {"gt", ICMP_SGT},
                            {"ge", ICMP_SGE}})
    if (What == Name)
      return B.CreateZExt(B.CreateICmp(Test, X, Y), X->getType());
  return nullptr;
}

bool buildVideo(Operation &Op, PtxType To) {
  IRBuilder<> &B = Op.B;
  unsigned Count = Op.Name.back() - '0', Bits = 32 / Count;
  StringRef What = Op.Name.drop_back();
  bool Compares = What == "vset";
  if (Compares)
    What = Op.takeOneOf({"eq", "ne", "lt", "le", "gt", "ge"});
  auto Lanes = takeLanes(Op, Count, Compares ? To : Op.takeType());
  auto Others = takeLanes(Op, Count, Op.takeType());
  Value *Sum = Op.takeSource(32);
  bool Adds = Op.take("add"), Saturates = !Adds && Op.take("sat");
  for (auto [X, Y] : zip(Lanes, Others)) {
    X = videoLane(B, What, X, Y);
    if (!X)
      return Op.fail();
    if (Adds)
      Sum = B.CreateAdd(Sum, X);
    else
      X = B.CreateTrunc(Saturates ? clamp(B, X, Bits, To.isSigned()) : X,
                        B.getIntNTy(Bits));
  }
  return Op.give(Adds ? Sum : Op.join(Lanes));
}

} // namespace

bool buildInteger(Operation &Op) {
  IRBuilder<> &B = Op.B;
  PtxType T = Op.takeType();
  if (Op.named({"add", "addc", "sub", "subc", "min", "max"}))
    return buildPacked(Op, T);
  if (T.Lanes > 1 || T.Bits > 64)
    return false;
  if (Op.named({"mul", "mul24"}))
    return Op.give(product(Op, T));
  if (Op.named({"mad", "madc", "mad24"})) {
    Value *Product = product(Op, T);
    return Op.give(accumulate(
        Op, Product, Op.takeSource(Product->getType()->getIntegerBitWidth())));
  }
  if (Op.named({"dp4a", "dp2a"}))
    return buildDotProduct(Op, T);
  if (Op.Name.starts_with("v") &&
      (Op.Name.ends_with("2") || Op.Name.ends_with("4")))
    return buildVideo(Op, T);

  Value *X = Op.takeSource(T);
  if (Op.Name == "neg")
    return Op.give(B.CreateNeg(X));
  if (Op.Name == "abs")
    return Op.give(B.CreateBinaryIntrinsic(Intrinsic::abs, X, B.getFalse()));
  Value *Y = Op.takeSource(T);
  if (Op.Name == "sad")
    return Op.give(
        B.CreateAdd(distance(B, T.isSigned(), X, Y), Op.takeSource(T)));
  if (Op.Name == "div")
    return Op.give(createDivision(
        B, T.isSigned() ? Instruction::SDiv : Instruction::UDiv, X, Y));
  if (Op.Name == "rem")
    return Op.give(createDivision(
        B, T.isSigned() ? Instruction::SRem : Instruction::URem, X, Y));
  return false;
}

} // namespace cuda2ir::emulator
