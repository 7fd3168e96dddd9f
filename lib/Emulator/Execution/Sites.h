// The places in the source that a program's accesses and barriers stand for.

#ifndef CUDA2IR_EMULATOR_EXECUTION_SITES_H
#define CUDA2IR_EMULATOR_EXECUTION_SITES_H

#include "Support/Diagnostic.h"

#include <map>

namespace llvm {
class Instruction;
} // namespace llvm

namespace cuda2ir::emulator {

struct Site {
  /// The innermost place in the user's own code, if there is one.
  SourcePosition Position;
  bool IsInLibrary = false;
};

class SiteTable {
public:
  explicit SiteTable(std::vector<std::string> LibraryFolders)
      : LibraryFolders(std::move(LibraryFolders)) {}

  /// With IsUnique, the instruction shares its number with no other.
  uint32_t add(const llvm::Instruction &I, bool IsUnique = false);
  const Site &operator[](uint32_t Index) const { return Sites[Index]; }

private:
  std::vector<std::string> LibraryFolders;
  std::vector<Site> Sites;
  std::map<const void *, uint32_t> Known;
};

} // namespace cuda2ir::emulator

#endif
