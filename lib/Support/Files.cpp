#include "Support/Files.h"

#include "Support/DeferredStop.h"
#include "Support/InputFiles.h"

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <unistd.h>

namespace fs = std::filesystem;

namespace cuda2ir {

static Failure cannot(const char *Verb, const std::string &Name, int Error) {
  return inputError(std::string("cannot ") + Verb + " '" + Name +
                    "': " + std::strerror(Error));
}

Result<std::string> readFile(const fs::path &Path, uint64_t MaxBytes) {
  auto TooLarge = [&] {
    return inputError("'" + Path.string() + "' is larger than the limit of " +
                      std::to_string(MaxBytes) + " bytes");
  };
  std::error_code Unsized;
  uint64_t Size = fs::file_size(Path, Unsized);
  if (!Unsized && Size > MaxBytes)
    return TooLarge();
  int Descriptor = ::open(Path.c_str(), O_RDONLY | O_CLOEXEC);
  if (Descriptor < 0)
    return cannot("read", Path, errno);
  std::string Contents;
  Contents.reserve(Unsized ? 0 : Size);
  char Chunk[1 << 16];
  int Error = 0;
  while (!Error && Contents.size() <= MaxBytes) {
    ssize_t Count = ::read(Descriptor, Chunk, sizeof Chunk);
    if (Count == 0)
      break;
    if (Count > 0)
      Contents.append(Chunk, Count);
    else if (errno != EINTR)
      Error = errno;
  }
  ::close(Descriptor);
  if (Error)
    return cannot("read", Path, Error);
  if (Contents.size() > MaxBytes)
    return TooLarge();
  return Contents;
}

Status writeAll(int Descriptor, std::string_view Contents,
                const std::string &Name) {
  while (!Contents.empty()) {
    ssize_t Count = ::write(Descriptor, Contents.data(), Contents.size());
    if (Count >= 0)
      Contents.remove_prefix(Count);
    else if (errno != EINTR)
      return cannot("write", Name, errno);
  }
  return success();
}

static Status writeTo(const fs::path &Path, int Flags,
                      std::string_view Contents, const std::string &Name) {
  int Descriptor = ::open(Path.c_str(), O_WRONLY | O_CLOEXEC | Flags, 0666);
  if (Descriptor < 0)
    return cannot("write", Name, errno);
  Status Written = writeAll(Descriptor, Contents, Name);
  if (::close(Descriptor) != 0 && Written)
    return cannot("write", Name, errno);
  return Written;
}

Status writeFileAtomically(const fs::path &Path, std::string_view Contents) {
  std::error_code Error;
  fs::file_status Existing = fs::status(Path, Error);
  if (fs::exists(Existing) && !fs::is_regular_file(Existing))
    return writeTo(Path, 0, Contents, Path);
  CUDA2IR_TRY(refuseOverwriting(Path));

  // Renaming over a symbolic link would replace the link, not its file.
  fs::path Target = fs::canonical(Path, Error);
  if (Error)
    Target = Path;
  static std::atomic<unsigned> Counter;
  fs::path Draft =
      Target.parent_path() / (".cuda2ir-" + std::to_string(::getpid()) + "-" +
                              std::to_string(Counter++) + ".tmp");
  DeferredStop UntilDraftIsGone;
  Status Written =
      writeTo(Draft, O_CREAT | O_TRUNC | O_NOFOLLOW, Contents, Path);
  if (Written && ::rename(Draft.c_str(), Target.c_str()) != 0)
    Written = cannot("write", Path, errno);
  if (!Written)
    ::unlink(Draft.c_str());
  return Written;
}

Result<TemporaryFolder> TemporaryFolder::create() {
  std::error_code Error;
  fs::path Base = fs::temp_directory_path(Error);
  std::string Name = (Error ? fs::path("/tmp") : Base) / "cuda2ir-XXXXXX";
  if (!::mkdtemp(Name.data()))
    return cannot("create", Name, errno);
  return TemporaryFolder(Name);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code Ignored;
  if (!Path.empty())
    fs::remove_all(Path, Ignored);
}

} // namespace cuda2ir
