#include "Ptx/Unfuse.h"

#include <algorithm>

namespace cuda2ir {

/// Both compilers write one instruction on a line. Other lines stay as they
/// are.
static std::string unfuseLine(const std::string &Line) {
  size_t Start = Line.find_first_not_of(" \t");
  size_t Gap = Line.find_first_of(" \t", Start), End = Line.find(';');
  if (End == Line.npos || Gap > End)
    return Line;
  std::string Opcode = Line.substr(Start, Gap - Start);
  if (!Opcode.ends_with(".f32") && !Opcode.ends_with(".f64"))
    return Line;
  if (Opcode.starts_with("mul.") && !Opcode.starts_with("mul.r"))
    return "mul.rn" + Line.substr(Start + 3);

  std::string Operands = Line.substr(Gap, End - Gap);
  if (!Opcode.starts_with("fma.rn.") || Opcode.find(".sat") != Opcode.npos ||
      std::ranges::count(Operands, ',') != 3)
    return Line;
  size_t First = Operands.find(','), Last = Operands.rfind(',');
  std::string Suffix = Opcode.substr(3);
  return "{ .reg " + Opcode.substr(Opcode.size() - 4) + " %product; mul" +
         Suffix + " %product" + Operands.substr(First, Last - First) + "; add" +
         Suffix + Operands.substr(0, First) + ", %product" +
         Operands.substr(Last) + "; }" + Line.substr(End + 1);
}

std::string unfusePtx(std::string_view Ptx) {
  std::string Out;
  while (!Ptx.empty()) {
    size_t Length = std::min(Ptx.find('\n'), Ptx.size() - 1) + 1;
    Out += unfuseLine(std::string(Ptx.substr(0, Length)));
    Ptx.remove_prefix(Length);
  }
  return Out;
}

} // namespace cuda2ir
