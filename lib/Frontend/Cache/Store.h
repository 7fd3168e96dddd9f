// The cache's folder: named entries that belong to one user, are written whole
// and carry a checksum. It knows nothing of what is in them.

#pragma once

#include "Support/Result.h"

#include <filesystem>
#include <memory>
#include <optional>

namespace llvm {
class MemoryBuffer;
} // namespace llvm

namespace cuda2ir {

/// From $CUDA2IR_CACHE_DIR, $XDG_CACHE_HOME or $HOME; empty if none is set.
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
  /// The host compiler's answers are hidden files, and not counted as entries.
  enum Contents { PrecompiledHeaders, HostCompilerAnswers };
  /// Nothing if there is no folder that only we can write to.
  static std::optional<CacheStore> open(Contents Kind);

  bool isWritable() const;
  /// Nothing if it is missing or damaged.
  std::optional<StoredEntry> read(std::string_view Key) const;
  /// The entry can be used even if it could not be written.
  StoredEntry write(std::string_view Key, std::string Bytes) const;

  /// Makes other processes wait for an entry instead of building it too, for 30
  /// seconds at most. The kernel releases it when its owner dies, whereas a
  /// llvm::LockFileManager lock outlives a killed owner in another container.
  class Lock {
  public:
    Lock(const CacheStore &Store, std::string_view Key);
    Lock(const Lock &) = delete;
    ~Lock();

    bool HasWaited = false;

  private:
    int Descriptor;
  };

private:
  std::filesystem::path pathOf(std::string_view Key) const;

  std::filesystem::path Folder;
  Contents Kind = PrecompiledHeaders;
};

} // namespace cuda2ir
