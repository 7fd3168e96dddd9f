// PTX's logic, shifts and bit fields.

#include "Emulator/Lowering/Operation.h"

using namespace llvm;

namespace cuda2ir::emulator {

Value *createShift(IRBuilder<> &B, Instruction::BinaryOps Opcode, Value *X,
                   Value *Amount) {
  Type *T = X->getType();
  Value *Last =
      ConstantInt::get(Amount->getType(), T->getScalarSizeInBits() - 1);
  Value *Beyond = B.CreateICmpUGT(Amount, Last);
  Value *Shifted = B.CreateBinOp(
      Opcode, X, B.CreateZExtOrTrunc(B.CreateSelect(Beyond, Last, Amount), T));
  return Opcode == Instruction::AShr
             ? Shifted
             : B.CreateSelect(Beyond, Constant::getNullValue(T), Shifted);
}

namespace {

bool buildPermutation(Operation &Op) {
  IRBuilder<> &B = Op.B;
  Value *Low = Op.takeSource(32), *High = Op.takeSource(32);
  Value *Selectors = Op.takeSource(32);
  // A mode is four sets of selectors, of which the source picks one.
  for (auto [Mode, Sets] : {std::pair{"f4e", 0x6543'5432'4321'3210ull},
                            {"b4e", 0x0123'7012'6701'5670ull},
                            {"rc8", 0x3333'2222'1111'0000ull},
                            {"ecl", 0x3333'3222'3211'3210ull},
                            {"ecr", 0x3210'2210'1110'0000ull},
                            {"rc16", 0x3232'1010'3232'1010ull}})
    if (Op.take(Mode))
      Selectors =
          B.CreateLShr(B.getInt64(Sets),
                       B.CreateZExt(B.CreateShl(B.CreateAnd(Selectors, 3), 4),
                                    B.getInt64Ty()));
  return Op.give(callPure(B, host::permuteBytes, {Low, High, Selectors}));
}

bool buildLookUp(Operation &Op) {
  IRBuilder<> &B = Op.B;
  Value *Inputs[] = {Op.takeSource(32), Op.takeSource(32), Op.takeSource(32)};
  Value *Table = Op.takeSource(32), *Result = B.getInt32(0);
  for (unsigned Row = 0; Row < 8; ++Row) {
    Value *Term = B.CreateNeg(B.CreateAnd(B.CreateLShr(Table, Row), 1));
    for (auto [I, Input] : enumerate(Inputs))
      Term = B.CreateAnd(Term, Row & (4 >> I) ? Input : B.CreateNot(Input));
    Result = B.CreateOr(Result, Term);
  }
  return Op.give(Result);
}

/// A bit count up to 32, which wraps or is clamped as the instruction says.
Value *takeCount(Operation &Op, bool Wraps) {
  Value *Count = Op.takeSource(32);
  return Wraps ? Op.B.CreateAnd(Count, 31)
               : Op.B.CreateBinaryIntrinsic(Intrinsic::umin, Count,
                                            Op.B.getInt32(32));
}

Value *lowBits(IRBuilder<> &B, Type *T, Value *Count) {
  return B.CreateNot(
      createShift(B, Instruction::Shl, Constant::getAllOnesValue(T), Count));
}

/// The lowest Count bits of X, extended with zeros or with the last of them.
Value *extendField(IRBuilder<> &B, Value *X, Value *Count, bool Signed) {
  Value *Mask = lowBits(B, X->getType(), Count);
  Value *Field = B.CreateAnd(X, Mask);
  if (!Signed)
    return Field;
  Value *Sign = B.CreateXor(Mask, B.CreateLShr(Mask, 1));
  return B.CreateSub(B.CreateXor(Field, Sign), Sign);
}

bool buildCounted(Operation &Op, PtxType T) {
  IRBuilder<> &B = Op.B;
  StringRef Mode = Op.takeOneOf({"wrap", "clamp"});
  if (Mode.empty() || T.size() != 32)
    return Op.fail();
  bool Wraps = Mode == "wrap";
  if (Op.Name == "bmsk") {
    Value *Start = takeCount(Op, Wraps);
    return Op.give(createShift(B, Instruction::Shl,
                               lowBits(B, B.getInt32Ty(), takeCount(Op, Wraps)),
                               Start));
  }
  Value *X = Op.takeSource(32);
  if (Op.Name == "szext")
    return Op.give(extendField(B, X, takeCount(Op, Wraps), T.isSigned()));
  Value *Both = Op.join({X, Op.takeSource(32)});
  Value *Count = B.CreateZExt(takeCount(Op, Wraps), B.getInt64Ty());
  if (Op.take("l"))
    return Op.give(Op.split(B.CreateShl(Both, Count), 2)[1]);
  return Op.take("r") && Op.give(Op.split(B.CreateLShr(Both, Count), 2)[0]);
}

bool buildField(Operation &Op, PtxType T) {
  IRBuilder<> &B = Op.B;
  Value *X = Op.takeSource(T);
  Value *Into = Op.Name == "bfi" ? Op.takeSource(T) : nullptr;
  // Only the 32-bit forms ignore all but a byte of these.
  unsigned Read = T.Bits == 32 ? 8 : 32;
  Value *Start = Op.takeSource(Read), *Count = Op.takeSource(Read);
  if (!Into) {
    X = createShift(B, T.isSigned() ? Instruction::AShr : Instruction::LShr, X,
                    Start);
    return Op.give(extendField(B, X, Count, T.isSigned()));
  }
  Value *Mask =
      createShift(B, Instruction::Shl, lowBits(B, X->getType(), Count), Start);
  return Op.give(
      B.CreateOr(B.CreateAnd(createShift(B, Instruction::Shl, X, Start), Mask),
                 B.CreateAnd(Into, B.CreateNot(Mask))));
}

bool buildCount(Operation &Op, PtxType T) {
  IRBuilder<> &B = Op.B;
  Value *X = Op.takeSource(T);
  if (Op.Name == "bfind" && T.isSigned())
    X = B.CreateSelect(B.CreateIsNeg(X), B.CreateNot(X), X);
  Value *Count = B.CreateZExtOrTrunc(
      Op.Name == "popc"
          ? B.CreateUnaryIntrinsic(Intrinsic::ctpop, X)
          : B.CreateBinaryIntrinsic(Intrinsic::ctlz, X, B.getFalse()),
      B.getInt32Ty());
  if (Op.Name != "bfind")
    return Op.give(Count);
  return Op.give(
      Op.take("shiftamt")
          ? B.CreateSelect(B.CreateIsNull(X), B.getInt32(UINT32_MAX), Count)
          : B.CreateSub(B.getInt32(T.Bits - 1), Count));
}

bool buildLogic(Operation &Op, PtxType T) {
  IRBuilder<> &B = Op.B;
  Value *X = Op.takeSource(T);
  if (Op.Name == "not")
    return Op.give(B.CreateNot(X));
  if (Op.Name == "cnot")
    return Op.give(B.CreateZExt(B.CreateIsNull(X), X->getType()));
  if (Op.Name == "brev")
    return Op.give(B.CreateUnaryIntrinsic(Intrinsic::bitreverse, X));
  if (Op.named({"shl", "shr"}))
    return Op.give(createShift(B,
                               Op.Name == "shl" ? Instruction::Shl
                               : T.isSigned()   ? Instruction::AShr
                                                : Instruction::LShr,
                               X, Op.takeSource(32)));
  return Op.give(B.CreateBinOp(Op.Name == "and"  ? Instruction::And
                               : Op.Name == "or" ? Instruction::Or
                                                 : Instruction::Xor,
                               X, Op.takeSource(T)));
}

} // namespace

bool buildBitwise(Operation &Op) {
  if (Op.named({"and", "or", "xor", "not", "cnot", "brev", "shl", "shr"}))
    return buildLogic(Op, Op.takeType());
  if (Op.named({"popc", "clz", "bfind"}))
    return buildCount(Op, Op.takeType());
  if (Op.named({"bfe", "bfi"}))
    return buildField(Op, Op.takeType());
  if (Op.named({"shf", "bmsk", "szext"}))
    return buildCounted(Op, Op.takeType());
  if (!Op.named({"prmt", "lop3", "fns"}))
    return false;
  if (Op.takeType().size() != 32)
    return Op.fail();
  if (Op.Name == "fns")
    return Op.give(
        callPure(Op.B, host::findNthSet,
                 {Op.takeSource(32), Op.takeSource(32), Op.takeSource(32)}));
  return Op.Name == "prmt" ? buildPermutation(Op) : buildLookUp(Op);
}

} // namespace cuda2ir::emulator
