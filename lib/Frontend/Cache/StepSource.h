// Presents steps of a preamble to Clang as a source file of their own, which
// begins where a chain of layers ends.

#pragma once

#include "Frontend/Cache/Chain.h"

#include <map>

namespace cuda2ir {

/// Notes each path before Clang reads it, so that an edit during the parse
/// makes the layer stale and not wrong.
class RecordingFileSystem : public llvm::vfs::ProxyFileSystem {
public:
  using ProxyFileSystem::ProxyFileSystem;

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine &Path) override;
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>>
  openFileForRead(const llvm::Twine &Path) override;

  std::map<std::string, std::string> Seen;
  bool IsRepeatable = true;

private:
  void record(const llvm::Twine &Path);
};

std::string textOf(std::span<const PreambleStep> Steps);

/// Makes Steps the input of CI, or leaves it the prelude if Below is empty.
/// Folder is that of the file that the steps come from. CI owns the result.
RecordingFileSystem &openSteps(clang::CompilerInstance &CI, const Chain &Below,
                               std::span<const PreambleStep> Steps,
                               const std::string &Folder,
                               const CompileOptions &Options);

/// How many steps begin before this offset in their text.
size_t stepsUpTo(size_t Offset, std::span<const PreambleStep> Steps);

/// The offset in the steps' text that leads to a place in any of their headers.
std::optional<size_t> offsetInSteps(clang::SourceLocation At,
                                    const clang::SourceManager &SM);

} // namespace cuda2ir
