// The syntax of inline PTX. Names and opcodes get their meaning elsewhere.

#ifndef CUDA2IR_EMULATOR_LOWERING_PTXPARSER_H
#define CUDA2IR_EMULATOR_LOWERING_PTXPARSER_H

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cuda2ir::emulator {

/// A register, a literal, or `$N` for an operand of the asm statement.
struct PtxTerm {
  std::string Text;
  char Prefix = 0; ///< `!`, `-` or none.
};

struct PtxOperand {
  /// A list is `{a, b}` or `a|b`. An address is the sum of its terms.
  enum { Single, List, Address } Kind = Single;
  std::vector<PtxTerm> Terms;
};

struct PtxStatement {
  enum { Open, Close, Label, Declaration, Instruction } Kind = Instruction;
  std::string Name; ///< The label, the declared type or the opcode.
  std::optional<PtxTerm> Guard;
  std::vector<PtxOperand> Operands;
};

/// Reads the text of an asm statement as LLVM holds it. Gives nothing if any of
/// it is not understood.
std::optional<std::vector<PtxStatement>> parsePtx(std::string_view Text);

} // namespace cuda2ir::emulator

#endif
