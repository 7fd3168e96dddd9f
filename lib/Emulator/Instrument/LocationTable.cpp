#include "Emulator/Instrument/LocationTable.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/InstrTypes.h"

#include <filesystem>

using namespace llvm;
namespace fs = std::filesystem;

namespace cuda2ir::emulator {

static std::string pathOf(const DIScope &Scope) {
  static const fs::path Here = [] {
    std::error_code Ignored;
    return fs::current_path(Ignored);
  }();
  fs::path Folder = Scope.getDirectory().str(),
           Name = Scope.getFilename().str();
  return (Folder == Here ? Name : Folder / Name).lexically_normal();
}

/// One folder can have many names, as a toolkit's `include` has.
static std::string realPath(const fs::path &Path) {
  std::error_code Ignored;
  return fs::weakly_canonical(fs::absolute(Path, Ignored), Ignored);
}

SourcePosition positionOf(const Function &F) {
  const DISubprogram *Own = F.getSubprogram();
  return Own ? SourcePosition{pathOf(*Own), Own->getLine(), 1}
             : SourcePosition();
}

LocationTable::LocationTable(const std::vector<std::string> &Folders) {
  for (const std::string &Folder : Folders)
    LibraryFolders.push_back(fs::path(realPath(Folder)) / "");
  Locations.emplace_back(); // So that 0 can mean no location.
}

bool LocationTable::isInLibrary(const DIScope &Scope, const Function &F) const {
  auto [Entry, IsNew] = LibraryFiles.try_emplace(Scope.getFile());
  if (!IsNew)
    return Entry->second;
  // A library's folder may hold the user's files too, or links to other places.
  std::string Path = pathOf(Scope), Real = realPath(Path);
  const DISubprogram *Owner = F.getSubprogram();
  fs::path Main = Owner ? realPath(pathOf(*Owner->getUnit())) : "";
  std::string InRealFolder =
      fs::path(realPath(fs::path(Path).parent_path() / ".")) / "";
  return Entry->second =
             Real != Main && any_of(LibraryFolders, [&](auto &Folder) {
               return Real.starts_with(Folder) ||
                      InRealFolder.starts_with(Folder);
             });
}

bool LocationTable::isInLibrary(const Function &F) const {
  return !F.getSubprogram() || isInLibrary(*F.getSubprogram(), F);
}

/// Goes outwards through inlined calls, and then to a caller of the function.
bool LocationTable::findUsersLine(const Instruction &I, unsigned Depth,
                                  Location &Made) const {
  const Function &F = *I.getFunction();
  for (const DILocation *At = I.getDebugLoc(); At; At = At->getInlinedAt()) {
    if (At->getLine())
      Made.Position = {pathOf(*At->getScope()), At->getLine(), At->getColumn()};
    if (isInLibrary(*At->getScope(), F))
      Made.IsInLibrary = true;
    else if (At->getLine())
      return true;
  }
  if (!isInLibrary(F)) {
    Made.Position = positionOf(F);
    return true;
  }
  auto Call = find_if(F.users(), [&](const User *U) {
    return isa<CallBase>(U) && cast<CallBase>(U)->getFunction() != &F;
  });
  return Depth && Call != F.user_end() &&
         findUsersLine(*cast<CallBase>(*Call), Depth - 1, Made);
}

std::vector<SourcePosition>
LocationTable::usersLines(const Instruction &I) const {
  std::vector<SourcePosition> Lines;
  for (const DILocation *At = I.getDebugLoc(); At; At = At->getInlinedAt())
    if (At->getLine() && !isInLibrary(*At->getScope(), *I.getFunction()))
      Lines.push_back(
          {pathOf(*At->getScope()), At->getLine(), At->getColumn()});
  return Lines;
}

uint32_t LocationTable::addVariable(std::string Name) {
  Locations.push_back({.Variable = std::move(Name)});
  return Locations.size() - 1;
}

uint32_t LocationTable::add(const Instruction &I, bool IsUnique) {
  const void *Innermost = I.getDebugLoc().get();
  if (!Innermost)
    Innermost = I.getFunction();
  if (!IsUnique)
    if (auto [At, IsNew] = Known.try_emplace(Innermost, Locations.size());
        !IsNew)
      return At->second;
  Location &Made = Locations.emplace_back();
  Made.Position = positionOf(*I.getFunction());
  findUsersLine(I, 8, Made);
  return Locations.size() - 1;
}

} // namespace cuda2ir::emulator
