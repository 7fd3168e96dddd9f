// Compiles the device code of one file of a whole program for the host.

#pragma once

#include "Emulator/Execution/ProgramImage.h"

#include <set>

namespace llvm {
class Module;
} // namespace llvm

namespace cuda2ir::emulator {

struct ProgramCode {
  ProgramImage Image;                   ///< Still without its Library.
  std::vector<std::string> ObjectFiles; ///< To be linked into that.
};

/// For `-rdc`. Gives what is private to the file, and may be pointed to from
/// others, a symbol that no other file has. Those in Kept have one already.
void makeLinkable(llvm::Module &M, const std::set<std::string> &Kept,
                  const std::string &FileId);

/// Compiles the kernels with these symbols, and changes M. A kernel that cannot
/// be compiled is no failure, since the program may never launch it.
Result<ProgramCode>
compileProgramCode(llvm::Module &M, const std::set<std::string> &Kernels,
                   const std::vector<std::string> &LibraryFolders);

} // namespace cuda2ir::emulator
