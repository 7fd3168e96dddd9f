// What `doctor` and `cache` show, in the format `text` or `json`.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace cuda2ir {

/// Something on this machine that cuda2ir uses, such as ptxas.
struct Component {
  std::string Name;
  bool Required;      ///< Whether translation needs it.
  std::string Found;  ///< Its path or version; empty if it is missing.
  std::string Advice; ///< What it is for and how to get it.
};

struct CacheUsage {
  std::string Folder;
  uint64_t Entries = 0, Bytes = 0, Limit = 0;
};

std::string formatComponents(const std::vector<Component> &All,
                             const std::string &Format);
std::string formatCacheUsage(const CacheUsage &Cache,
                             const std::string &Format);

} // namespace cuda2ir
