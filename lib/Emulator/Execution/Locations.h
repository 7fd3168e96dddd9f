// The source locations of a kernel's accesses and barriers. Compiled code and
// the checks refer to one by its index in a table.

#pragma once

#include "Support/Diagnostic.h"

#include <map>

namespace llvm {
class Instruction;
} // namespace llvm

namespace cuda2ir::emulator {

struct Location {
  /// For inlined library code, the call in the user's code, if there is one.
  SourcePosition Position;
  bool IsInLibrary = false;
};

class LocationTable {
public:
  explicit LocationTable(std::vector<std::string> LibraryFolders)
      : LibraryFolders(std::move(LibraryFolders)) {}

  /// Returns the index. Instructions with the same debug location share one,
  /// unless IsUnique.
  uint32_t add(const llvm::Instruction &I, bool IsUnique = false);
  const Location &operator[](uint32_t Index) const { return Locations[Index]; }

private:
  std::vector<std::string> LibraryFolders;
  std::vector<Location> Locations;
  std::map<const void *, uint32_t> Known;
};

} // namespace cuda2ir::emulator
