#include "Frontend/Cache/Store.h"

#include "Support/Files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/xxhash.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <thread>
#include <unistd.h>

using namespace llvm;
using namespace std::chrono_literals;
namespace fs = std::filesystem;

namespace cuda2ir {
namespace {

struct CacheFile {
  fs::path Path;
  uint64_t Size;
  fs::file_time_type Used;
  bool IsTemporary; ///< Being written, or left by a process that was killed.
};

/// The most recently used first.
std::vector<CacheFile> listFiles(const fs::path &Folder) {
  std::vector<CacheFile> Files;
  std::error_code Error, Gone;
  for (fs::directory_iterator At(Folder, Error);
       !Error && At != fs::directory_iterator(); At.increment(Error)) {
    std::string Whole = At->path().filename();
    StringRef Name = Whole;
    bool IsTemporary = Name.starts_with(".cuda2ir-") && Name.ends_with(".tmp");
    if (!IsTemporary &&
        !((Name.consume_back(".pch") || Name.consume_front(".note-")) &&
          Name.size() == 32 && all_of(Name, isHexDigit)))
      continue;
    if (uint64_t Size = At->file_size(Gone); !Gone)
      Files.push_back(
          {At->path(), Size, At->last_write_time(Gone), IsTemporary});
  }
  std::ranges::sort(Files, std::greater(), &CacheFile::Used);
  return Files;
}

uint64_t sizeLimit() {
  uint32_t Mebibytes;
  const char *Given = std::getenv("CUDA2IR_CACHE_SIZE");
  return uint64_t(Given && to_integer(Given, Mebibytes, 10) ? Mebibytes : 2048)
         << 20;
}

/// Removes the least recently used entries. llvm::pruneCache would see only
/// files named `llvmcache-*`, and takes a limit of 0 for no limit.
void evict(const fs::path &Folder) {
  uint64_t Total = 0, Limit = sizeLimit();
  std::error_code Ignored;
  for (const CacheFile &File : listFiles(Folder))
    if (File.IsTemporary ? fs::file_time_type::clock::now() - File.Used > 1h
                         : (Total += File.Size) > Limit)
      fs::remove(File.Path, Ignored);
}

/// Clang trusts what it loads, so nobody else may be able to write it.
bool isOurs(const struct stat &Info) {
  return Info.st_uid == ::geteuid() && !(Info.st_mode & S_IWOTH);
}

unsigned Openings = 0;

} // namespace

unsigned cacheOpenings() { return Openings; }

std::string cacheFolder() {
  for (auto [Variable, Below] : {std::pair{"CUDA2IR_CACHE_DIR", ""},
                                 {"XDG_CACHE_HOME", "/cuda2ir"},
                                 {"HOME", "/.cache/cuda2ir"}})
    if (const char *Value = std::getenv(Variable); Value && *Value)
      return std::string(Value) + Below;
  return "";
}

CacheSummary summarizeCache() {
  CacheSummary Summary{cacheFolder(), 0, 0, sizeLimit()};
  for (const CacheFile &File : listFiles(Summary.Folder)) {
    Summary.Entries += File.Path.extension() == ".pch";
    Summary.Bytes += File.Size;
  }
  return Summary;
}

Status clearCache() {
  for (const CacheFile &File : listFiles(cacheFolder()))
    if (std::error_code Error; !fs::remove(File.Path, Error) && Error)
      return inputError("cannot remove '" + File.Path.string() +
                        "': " + Error.message());
  return success();
}

std::optional<CacheStore> CacheStore::open(Contents Kind) {
  CacheStore Store;
  Store.Kind = Kind;
  Store.Folder = cacheFolder();
  struct stat Info;
  if (::stat(Store.Folder.c_str(), &Info) != 0) {
    std::error_code Ignored;
    fs::create_directories((Store.Folder / "").parent_path().parent_path(),
                           Ignored);
    ::mkdir(Store.Folder.c_str(), 0700);
  }
  if (::stat(Store.Folder.c_str(), &Info) != 0 || !S_ISDIR(Info.st_mode) ||
      !isOurs(Info))
    return std::nullopt;
  ++Openings;
  return Store;
}

bool CacheStore::isWritable() const {
  return ::access(Folder.c_str(), W_OK) == 0;
}

fs::path CacheStore::pathOf(std::string_view Key) const {
  XXH128_hash_t Hash = xxh3_128bits(arrayRefFromStringRef(Key));
  std::string Name = formatv("{0:x-16}{1:x-16}", Hash.high64, Hash.low64);
  return Folder /
         (Kind == HostCompilerAnswers ? ".note-" + Name : Name + ".pch");
}

static StoredEntry entryOf(std::unique_ptr<MemoryBuffer> File) {
  StringRef Bytes = File->getBuffer().drop_back(8);
  return {std::move(File), Bytes, support::endian::read64le(Bytes.end())};
}

std::optional<StoredEntry> CacheStore::read(std::string_view Key) const {
  fs::path Path = pathOf(Key);
  struct stat Info;
  if (::stat(Path.c_str(), &Info) != 0 || !S_ISREG(Info.st_mode) ||
      !isOurs(Info))
    return std::nullopt;
  auto File = MemoryBuffer::getFile(Path.string(), /*IsText=*/false,
                                    /*RequiresNullTerminator=*/false);
  if (!File || (*File)->getBufferSize() < 8)
    return std::nullopt;
  StoredEntry Entry = entryOf(std::move(*File));
  if (Entry.Checksum != xxh3_64bits(StringRef(Entry.Bytes)))
    return std::nullopt;
  ::utimensat(AT_FDCWD, Path.c_str(), nullptr, 0);
  return Entry;
}

StoredEntry CacheStore::write(std::string_view Key, std::string Bytes) const {
  char Checksum[8];
  support::endian::write64le(Checksum, xxh3_64bits(Bytes));
  Bytes.append(Checksum, 8);
  mode_t Mask = ::umask(077);
  if (writeFileAtomically(pathOf(Key), Bytes))
    evict(Folder);
  ::umask(Mask);
  return entryOf(MemoryBuffer::getMemBufferCopy(Bytes));
}

CacheStore::Lock::Lock(const CacheStore &Store, std::string_view Key)
    : Descriptor(::open((Store.Folder / ".lock").c_str(),
                        O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600)) {
  struct flock Byte = {};
  Byte.l_type = F_WRLCK;
  Byte.l_start = xxh3_64bits(StringRef(Key)) >> 34;
  Byte.l_len = 1;
  for (int Tries = 0;
       Tries < 3000 && ::fcntl(Descriptor, F_OFD_SETLK, &Byte) != 0 &&
       errno == EAGAIN;
       ++Tries) {
    HasWaited = true;
    std::this_thread::sleep_for(10ms);
  }
}

CacheStore::Lock::~Lock() { ::close(Descriptor); }

} // namespace cuda2ir
