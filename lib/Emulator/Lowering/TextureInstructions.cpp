// `tex` and `tld4` on texture objects, as calls of a routine.

#include "Emulator/Lowering/Operation.h"

using namespace llvm;

namespace cuda2ir::emulator {

bool buildTexture(Operation &Op) {
  if (!Op.named({"tex", "tld4"}))
    return false;
  StringRef Geometry = Op.takeOneOf({"1d", "2d", "3d", "a1d", "a2d"});
  bool IsLayered = Geometry.consume_front("a");
  PtxType Result = Op.takeType(), Coordinate = Op.takeType();
  if (Geometry.empty() || !Op.take("v4") || Result.size() != 32 ||
      (!Coordinate.isFloat() && (Geometry != "1d" || IsLayered)))
    return Op.fail();
  TextureForm Form{Coordinate.isFloat() ? TextureForm::Samples
                                        : TextureForm::Fetches,
                   uint8_t(Geometry[0] - '0')};
  if (Op.Name == "tld4") {
    Form.Kind = TextureForm::Gathers;
    Form.Channel = StringRef("rgba").find(Op.takeOneOf({"r", "g", "b", "a"}));
  }
  SmallVector<Value *> Operands = {
      Op.takeSource(64), IsLayered ? Op.takeSource(32) : Op.B.getInt32(0)};
  for (unsigned Axis = 0; Axis < Form.Dimensions; ++Axis)
    Operands.push_back(Op.takeSource(Coordinate));

  // A vector of three is written with four. No texture here has mipmaps, so a
  // level or a gradient changes nothing.
  unsigned Ignored = Form.Dimensions + IsLayered == 3;
  StringRef Level = Op.takeOneOf({"base", "level", "grad"});
  if (Level == "level")
    ++Ignored;
  else if (Level == "grad")
    Ignored += 2 * std::bit_ceil(Form.Dimensions);
  while (Ignored--)
    Op.takeSource(Coordinate);
  Op.run(readTexture, Form, Operands, 4);
  // Every texel is resident.
  return Op.Wanted < 5 || Op.give(Op.B.getTrue());
}

} // namespace cuda2ir::emulator
