// `mma`, `wmma`, `ldmatrix`, `stmatrix` and `movmatrix`, as calls of routines.

#include "Emulator/Lowering/Operation.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cuda2ir::emulator {
namespace {

/// In the order of the opcode.
SmallVector<Element, 4> takeElements(Operation &Op) {
  static constexpr StringRef Names[] = {"f16",  "bf16", "tf32", "f32", "f64",
                                        "e4m3", "e5m2", "s32",  "s8",  "u8",
                                        "s4",   "u4",   "b1"};
  SmallVector<Element, 4> Types;
  for (StringRef Word : split(Op.Opcode, '.'))
    if (const StringRef *Name = find(Names, Word); Name != std::end(Names)) {
      Types.push_back(Element(Name - Names));
      if (!Op.take(Word))
        Op.takeType();
    }
  return Types;
}

bool takeShape(Operation &Op, ProductForm &Form) {
  StringRef Shape =
      Op.Name == "wmma"
          ? Op.takeOneOf({"m16n16k16", "m32n8k16", "m8n32k16", "m16n16k8",
                          "m8n8k4", "m8n8k32", "m8n8k128"})
          : Op.takeOneOf({"m8n8k4", "m8n8k16", "m8n8k32", "m8n8k128", "m16n8k4",
                          "m16n8k8", "m16n8k16", "m16n8k32", "m16n8k64",
                          "m16n8k128", "m16n8k256"});
  unsigned Sides[3] = {};
  for (unsigned &Side : Sides)
    if (Shape.empty() || (Shape = Shape.drop_front()).consumeInteger(10, Side))
      return false;
  Form.M = Sides[0];
  Form.N = Sides[1];
  Form.K = Sides[2];
  return true;
}

/// Takes the first `.row` or `.col`, and returns whether it was `.row`.
bool takeLayout(Operation &Op) {
  StringRef Layout = Op.takeFirstOf({"row", "col"});
  if (Layout.empty())
    Op.fail();
  return Layout == "row";
}

/// `wmma` gives A and B eight registers of halves, and repeats what it needs.
unsigned registersWritten(const Operation &Op, Fragment::RoleType Role,
                          Element Type, unsigned Needed) {
  return Op.Name == "wmma" && Role != Fragment::Accumulator &&
                 Type == Element::F16
             ? 8
             : Needed;
}

unsigned registerBits(Element Type) { return std::max(bitsOf(Type), 32u); }

/// Whether the lines of the fragment fill whole registers of four lanes.
bool fillsRegisters(const ProductForm &Form, Element Type) {
  return Form.isByQuadPairs() ? Form.M == 8
                              : Form.K * bitsOf(Type) >= 4 * registerBits(Type);
}

/// `wmma` and the intrinsics leave out the types that follow from the others.
bool takeProductTypes(Operation &Op, ProductForm &Form) {
  using enum Element;
  SmallVector<Element, 4> T = takeElements(Op);
  if (T.size() == 2 && (T[0] == F16 || T[0] == F32)) {
    T = {T[0], F16, F16, T[1]};
  } else if (T.size() == 1 || T.size() == 2) {
    Element Sum = T[0] == F64 ? F64 : T[0] >= S32 ? S32 : F32;
    T = {Sum, T.front(), T.back(), Sum};
  }
  if (T.size() != 4)
    return false;
  Form.D = T[0];
  Form.A = T[1];
  Form.B = T[2];
  Form.C = T[3];
  return is_contained({F16, F32, F64, S32}, Form.D) &&
         is_contained({F16, F32, F64, S32}, Form.C) &&
         fillsRegisters(Form, Form.A) && fillsRegisters(Form, Form.B);
}

bool buildProduct(Operation &Op) {
  ProductForm Form = {};
  if (!takeShape(Op, Form) || !takeProductTypes(Op, Form))
    return Op.fail();
  Form.IsARowMajor = takeLayout(Op);
  Form.IsBRowMajor = takeLayout(Op);
  Form.Saturates = Form.D == Element::S32 && Op.take("satfinite");
  if (Form.A == Element::F64)
    Form.Mode = unsigned(Op.takeRounding().value_or(Rounding::Nearest));
  if (Form.A == Element::B1 && Op.take("popc"))
    Form.UsesXor = Op.takeOneOf({"xor", "and"}) == "xor";
  SmallVector<Value *> Registers;
  for (auto [Role, Type] : {std::pair(Fragment::A, Form.A),
                            {Fragment::B, Form.B},
                            {Fragment::Accumulator, Form.C}}) {
    unsigned Needed = Form.registers(Role, Type);
    for (unsigned I = 0; I < registersWritten(Op, Role, Type, Needed); ++I)
      if (Value *Register = Op.takeSource(registerBits(Type)); I < Needed)
        Registers.push_back(Register);
  }
  return Op.run(multiplyMatrices, Form, Registers,
                Form.registers(Fragment::Accumulator, Form.D),
                registerBits(Form.D));
}

bool buildFragmentTransfer(Operation &Op, bool Stores) {
  ProductForm Form = {};
  StringRef Which =
      Stores ? Op.takeOneOf({"d"}) : Op.takeOneOf({"a", "b", "c"});
  SmallVector<Element, 4> Types = takeElements(Op);
  if (Which.empty() || Types.size() != 1 || !takeShape(Op, Form))
    return Op.fail();
  Fragment Of = Form.fragment(Which == "a"   ? Fragment::A
                              : Which == "b" ? Fragment::B
                                             : Fragment::Accumulator,
                              Types[0]);
  Of.IsRowMajor = takeLayout(Op);
  // Elements of less than a byte must lie in memory as in their registers.
  if (!Of.registers() ||
      (Of.Role != Fragment::Accumulator && !fillsRegisters(Form, Of.Type)) ||
      (bitsOf(Of.Type) < 8 && Which != (Of.IsRowMajor ? "a" : "b")))
    return Op.fail();
  takeSpace(Op);
  SmallVector<Value *> Operands = {Op.takePointer(), nullptr};
  for (unsigned I = 0; Stores && I < Of.registers(); ++I)
    Operands.push_back(Op.takeSource(registerBits(Of.Type)));
  Operands[1] = Op.sourcesLeft()
                    ? Op.takeSource(32)
                    : Op.B.getInt32(Of.IsRowMajor ? Of.Columns : Of.Rows);
  if (Stores)
    return Op.run(storeFragment, Of, Operands);
  Op.run(loadFragment, Of, Operands, Of.registers(), registerBits(Of.Type));
  unsigned Count = registersWritten(Op, Of.Role, Of.Type, Of.registers());
  for (unsigned I = Op.Results.size(); I && I < Count; ++I)
    Op.give(Op.Results[I - Of.registers()]);
  return true;
}

bool buildTiles(Operation &Op) {
  if (!Op.take("m8n8") || Op.takeType().Bits != 16)
    return Op.fail();
  TileForm Form{1, Op.take("trans")};
  if (Op.Name == "movmatrix")
    return Op.run(transposeTile, Form, {Op.takeSource(32)}, 1);
  StringRef Count = Op.takeOneOf({"x1", "x2", "x4"});
  if (Count.empty())
    return Op.fail();
  Form.Count = Count[1] - '0';
  takeSpace(Op);
  SmallVector<Value *> Operands = {Op.takePointer()};
  if (Op.Name == "ldmatrix")
    return Op.run(loadTiles, Form, Operands, Form.Count);
  for (unsigned I = 0; I < Form.Count; ++I)
    Operands.push_back(Op.takeSource(32));
  return Op.run(storeTiles, Form, Operands);
}

} // namespace

bool buildMatrix(Operation &Op) {
  if (!Op.named({"mma", "wmma", "ldmatrix", "stmatrix", "movmatrix"}))
    return false;
  Op.take("sync");
  Op.take("aligned");
  if (Op.Name.ends_with("matrix"))
    return buildTiles(Op);
  if (Op.Name == "mma" || Op.take("mma"))
    return buildProduct(Op);
  StringRef Direction = Op.takeOneOf({"load", "store"});
  return Direction.empty() ? Op.fail()
                           : buildFragmentTransfer(Op, Direction == "store");
}

} // namespace cuda2ir::emulator
