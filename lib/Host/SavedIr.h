// The folder of IR that `--save-ir` fills and `--use-ir` reads. It has one file
// for each source, architecture and set of flags:
//
//   scale.cu-PATH.sm_90.FLAGS.ll
//
// PATH and FLAGS are hashes. The IR itself records a hash of the preprocessed
// source, so that IR from an older source is never taken for today's.

#pragma once

#include "Options/CompileOptions.h"

#include "llvm/ADT/StringRef.h"

#include <filesystem>

namespace llvm {
class Module;
} // namespace llvm

namespace cuda2ir {

/// The place in such a folder of one compilation of one source.
class SavedIr {
public:
  SavedIr(const std::filesystem::path &Source, llvm::StringRef Preprocessed,
          const CompileOptions &Options, Architecture Arch);

  /// Marks M as made from this source, and writes it into Folder.
  Status save(llvm::Module &M, const std::filesystem::path &Folder) const;

  /// The file for this compilation, or nothing if the folder has no IR of this
  /// source. Fails if it has such IR only for other flags.
  Result<std::optional<std::string>>
  find(const std::filesystem::path &Folder) const;

  /// Fails unless M, which was read from Path, was made from this very source.
  Status checkFresh(const llvm::Module &M, const std::string &Path) const;

private:
  std::string Source;
  std::string Prefix, Name; ///< The file's name before FLAGS, and all of it.
  std::string SourceHash;
};

} // namespace cuda2ir
