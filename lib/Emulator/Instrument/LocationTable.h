// The source locations of a kernel's accesses and barriers. Compiled code and
// the checks refer to one by its index in a table.

#pragma once

#include "Emulator/Execution/Launch.h"

#include <map>

namespace llvm {
class DIScope;
class Function;
class Instruction;
} // namespace llvm

namespace cuda2ir::emulator {

class LocationTable {
public:
  explicit LocationTable(const std::vector<std::string> &Folders);

  /// Returns the index. Instructions with the same debug location share one,
  /// unless IsUnique.
  uint32_t add(const llvm::Instruction &I, bool IsUnique = false);
  uint32_t addVariable(std::string Name);
  /// The lines of the user's own that I came through, from the innermost.
  std::vector<SourcePosition> usersLines(const llvm::Instruction &I) const;
  bool isInLibrary(const llvm::Function &F) const;
  const Location &operator[](uint32_t Index) const { return Locations[Index]; }
  const std::vector<Location> &all() const { return Locations; }

private:
  bool isInLibrary(const llvm::DIScope &Scope, const llvm::Function &F) const;
  bool findUsersLine(const llvm::Instruction &I, unsigned Depth,
                     Location &Made) const;

  std::vector<std::string> LibraryFolders;
  std::vector<Location> Locations;
  std::map<const void *, uint32_t> Known;
  mutable std::map<const void *, bool> LibraryFiles;
};

/// Where the function begins, if its module has source lines.
SourcePosition positionOf(const llvm::Function &F);

} // namespace cuda2ir::emulator
