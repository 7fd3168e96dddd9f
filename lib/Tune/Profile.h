// A profile says which variant each tuned kernel is compiled as. It is a TOML
// file that people commit, which docs/formats.md describes.

#pragma once

#include "Kernel/Variant.h"
#include "Support/Result.h"

#include <filesystem>

namespace cuda2ir {

struct ProfileEntry {
  std::string Name, Symbol;
  std::string Code; ///< A hash of the kernel that was tuned.
  std::string Architecture, Gpu;
  Variant How;
  unsigned Line = 0;
};

using Profile = std::vector<ProfileEntry>;

Result<Profile> parseProfile(std::string_view Text);
Result<Profile> readProfile(const std::filesystem::path &Path);

/// The entries come out in the order of their symbols.
std::string formatProfile(Profile Entries);

} // namespace cuda2ir
