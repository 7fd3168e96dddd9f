// Reading and writing files so that a failure never leaves half of one.

#pragma once

#include "Support/Result.h"

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace cuda2ir {

Result<std::string> readFile(const std::filesystem::path &Path,
                             uint64_t MaxBytes = uint64_t(1) << 30);

/// Writes beside Path and renames, so an earlier file survives any failure.
/// Devices and pipes, such as /dev/null, are written in place. An input, as
/// InputFiles.h knows them, is refused.
Status writeFileAtomically(const std::filesystem::path &Path,
                           std::string_view Contents);

/// Writes all of Contents to an open descriptor; Name is for the message.
Status writeAll(int Descriptor, std::string_view Contents,
                const std::string &Name);

/// A private folder that is removed with its contents when this goes.
class TemporaryFolder {
public:
  static Result<TemporaryFolder> create();
  TemporaryFolder(TemporaryFolder &&Other) noexcept
      : Path(std::exchange(Other.Path, {})) {}
  ~TemporaryFolder();

  const std::filesystem::path &path() const { return Path; }

private:
  explicit TemporaryFolder(std::filesystem::path Path)
      : Path(std::move(Path)) {}
  std::filesystem::path Path;
};

/// Gives the text without a byte-order mark and with plain line ends. UTF-16 is
/// refused by name.
Result<std::string> readText(const std::filesystem::path &Path,
                             uint64_t MaxBytes = uint64_t(1) << 30);

/// None of our formats nests deeply, and a file of nothing but '[' would cost a
/// parser its stack or many times the file's size.
Status checkJsonDepth(std::string_view Text);

} // namespace cuda2ir
