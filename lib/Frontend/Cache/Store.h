// The cache's folder: named entries that belong to one user, are written whole
// and carry a checksum. It knows nothing of what is in them.

#ifndef CUDA2IR_FRONTEND_CACHE_STORE_H
#define CUDA2IR_FRONTEND_CACHE_STORE_H

#include "Support/Result.h"

#include <filesystem>
#include <memory>
#include <optional>

namespace llvm {
class MemoryBuffer;
} // namespace llvm

namespace cuda2ir {

/// Empty if there is no such place.
std::string cacheFolder();

/// How often this process has opened the cache.
unsigned cacheOpenings();

struct CacheSummary {
  std::string Folder;
  uint64_t Entries = 0, Bytes = 0, Limit = 0;
};
CacheSummary summarizeCache();
/// Removes our own files, and no others.
Status clearCache();

struct StoredEntry {
  std::shared_ptr<llvm::MemoryBuffer> Owner;
  std::string_view Bytes;
  uint64_t Checksum = 0;
};

class CacheStore {
public:
  /// Nothing if there is no folder that only we can write to.
  static std::optional<CacheStore> open();

  /// The same folder, for small hidden entries that are no precompiled headers
  /// and are not counted as such.
  CacheStore notes() const;

  bool isWritable() const;
  /// Nothing if it is missing or damaged.
  std::optional<StoredEntry> read(std::string_view Key) const;
  /// The entry can be used even if it could not be written.
  StoredEntry write(std::string_view Key, std::string Bytes) const;

  /// Saves others from making what we are making. Nothing depends on it, so
  /// nobody waits for long.
  class Claim {
  public:
    Claim(const CacheStore &Store, std::string_view Key);
    Claim(const Claim &) = delete;
    ~Claim();

    bool HasWaited = false;

  private:
    int Descriptor;
  };

private:
  std::filesystem::path pathOf(std::string_view Key) const;

  std::filesystem::path Folder;
  bool HoldsNotes = false;
};

} // namespace cuda2ir

#endif
