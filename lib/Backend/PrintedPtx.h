// The PTX that NVPTX has printed, ready to be edited. The text does not say
// which instructions are inline PTX or stand in a loop, so that is noted from
// the machine instructions as they are printed.

#pragma once

#include "Options/CompileOptions.h"
#include "Ptx/Parser.h"
#include "Ptx/Rewriter.h"
#include "Target/Toolkit.h"

#include "llvm/ADT/SmallVector.h"

namespace llvm {
class AsmPrinter;
class Module;
} // namespace llvm

namespace cuda2ir {

/// One machine instruction. A whole asm statement is one.
struct PtxOrigin {
  size_t Offset = 0;  ///< Where its text starts, with its debug directives.
  unsigned Block = 0; ///< Numbers the basic blocks of the whole module.
  bool IsInLoop = false, IsInlinePtx = false;
};

/// Has Printer add to Origins while it writes to Text.
void recordOrigins(llvm::AsmPrinter &Printer,
                   const llvm::SmallVectorImpl<char> &Text,
                   std::vector<PtxOrigin> &Origins);

struct PrintedPtx : ptx::Rewriter {
  PrintedPtx(std::string_view Text, std::vector<PtxOrigin> Origins);

  const PtxOrigin &originOf(const ptx::Statement &S) const;
  /// Replaces the line of S, which must hold no other statement.
  void replaceLine(const ptx::Statement &S, const std::string &With);

  const std::vector<PtxOrigin> Origins;
  const std::vector<ptx::Statement> Statements;
  const std::vector<ptx::Function> Functions;
};

/// NVPTX starts a line with each instruction. These find the ones without a
/// guard, and with them the inline PTX that is laid out in the same way.
inline bool leadsLine(const ptx::Statement &S) {
  return S.Kind == ptx::Statement::Instruction && !S.Guard && S.StartsLine;
}
inline bool fillsLine(const ptx::Statement &S) {
  return leadsLine(S) && S.EndsLine;
}

/// Ptx is what NVPTX made of M. Returns its final text, with all edits made.
std::string amendPtx(PrintedPtx &Ptx, const llvm::Module &M,
                     const CompileOptions &Options, const Target &For);

/// Puts the source's line, as a comment, before each `.loc` that moves to
/// another line. PTX without line information stays as it is.
void interleaveSource(PrintedPtx &Ptx, const CompileOptions &Options);

} // namespace cuda2ir
