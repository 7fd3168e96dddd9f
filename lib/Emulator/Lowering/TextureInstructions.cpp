// The instructions for texture and surface objects, as calls of routines.

#include "Emulator/Lowering/Operation.h"

using namespace llvm;

namespace cuda2ir::emulator {

static bool buildSurface(Operation &Op) {
  StringRef Geometry = Op.takeOneOf({"1d", "2d", "3d", "a1d", "a2d"}),
            Outside = Op.takeOneOf({"trap", "clamp", "zero"}),
            Vector = Op.takeOneOf({"v2", "v4"});
  bool IsLayered = Geometry.consume_front("a");
  unsigned Bits = Op.takeType().size();
  if (Geometry.empty() || Outside.empty() || !Op.take("b") || Bits > 64)
    return Op.fail();
  SurfaceForm Form{Outside == "trap"    ? SurfaceForm::Traps
                   : Outside == "clamp" ? SurfaceForm::Clamps
                                        : SurfaceForm::IsZero,
                   uint8_t(Vector.empty() ? 1 : Vector[1] - '0'),
                   uint8_t(Bits / 8), Op.Name == "sust"};
  unsigned Dimensions = Geometry[0] - '0';
  SmallVector<Value *> Operands = {
      Op.takeSource(64), IsLayered ? Op.takeSource(32) : Op.B.getInt32(0)};
  for (unsigned Axis = 0; Axis < 3; ++Axis)
    Operands.push_back(Axis < Dimensions ? Op.takeSource(32)
                                         : Op.B.getInt32(0));
  // A vector of three is written with four.
  if (Dimensions + IsLayered == 3)
    Op.takeSource(32);
  for (unsigned I = 0; Form.Writes && I < Form.Count; ++I)
    Operands.push_back(Op.takeSource(Bits));
  return Op.run(accessSurface, Form, Operands, Form.Writes ? 0 : Form.Count,
                Bits);
}

bool buildTexture(Operation &Op) {
  if (Op.named({"suld", "sust"}))
    return buildSurface(Op);
  if (!Op.named({"tex", "tld4"}))
    return false;
  StringRef Geometry =
      Op.takeOneOf({"1d", "2d", "3d", "cube", "a1d", "a2d", "acube"});
  bool IsLayered = Geometry.consume_front("a");
  PtxType Result = Op.takeType(), Coordinate = Op.takeType();
  if (Geometry.empty() || !Op.take("v4") || Result.size() != 32 ||
      (!Coordinate.isFloat() && (Geometry != "1d" || IsLayered)))
    return Op.fail();
  TextureForm Form{Coordinate.isFloat() ? TextureForm::Samples
                                        : TextureForm::Fetches,
                   uint8_t(Geometry == "cube" ? 3 : Geometry[0] - '0'), 0,
                   Geometry == "cube"};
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
