#include "Emulator/Execution/Locations.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Function.h"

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

uint32_t LocationTable::add(const Instruction &I, bool IsUnique) {
  const DILocation *Innermost = I.getDebugLoc();
  if (!IsUnique)
    if (auto [At, IsNew] = Known.try_emplace(Innermost, Locations.size());
        !IsNew)
      return At->second;
  Location &Made = Locations.emplace_back();
  if (const DISubprogram *Owner = I.getFunction()->getSubprogram())
    Made.Position = {pathOf(*Owner), Owner->getLine(), 1};
  for (const DILocation *At = Innermost; At; At = At->getInlinedAt()) {
    std::string Path = pathOf(*At->getScope());
    if (At->getLine())
      Made.Position = {Path, At->getLine(), At->getColumn()};
    std::error_code Ignored;
    std::string Whole = fs::absolute(Path, Ignored).lexically_normal();
    if (any_of(LibraryFolders,
               [&](auto &Folder) { return Whole.starts_with(Folder); }))
      Made.IsInLibrary = true;
    else if (At->getLine())
      break;
  }
  return Locations.size() - 1;
}

} // namespace cuda2ir::emulator
