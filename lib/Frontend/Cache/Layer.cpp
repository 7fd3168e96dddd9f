#include "Frontend/Cache/Layer.h"

#include "Frontend/Invocation.h"
#include "Support/Files.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

#include <sys/stat.h>

namespace fs = std::filesystem;

namespace cuda2ir {
namespace {

/// Writes to Out, or else reads from In. Only the same build reads an entry,
/// and only if its checksum holds, so the bytes need no checks and no byte
/// order.
struct Archive {
  std::string *Out = nullptr;
  std::string_view In;

  void bytes(void *Data, size_t Size) {
    if (Out)
      Out->append(static_cast<const char *>(Data), Size);
    else
      In.remove_prefix(In.copy(static_cast<char *>(Data), Size));
  }
  template <class... T> void all(T &...Values) { (one(Values), ...); }

  template <class T>
    requires std::is_scalar_v<T>
  void one(T &Value) {
    bytes(&Value, sizeof Value);
  }
  template <class A, class B> void one(std::pair<A, B> &Pair) {
    all(Pair.first, Pair.second);
  }
  template <class T>
    requires requires(T List) { List.resize(0); }
  void one(T &List) {
    size_t Count = List.size();
    one(Count);
    List.resize(Count);
    if constexpr (std::is_scalar_v<typename T::value_type>)
      bytes(List.data(), Count * sizeof(List[0]));
    else
      for (auto &Each : List)
        one(Each);
  }
  void one(Diagnostic &D) {
    all(D.Level, D.Position.File, D.Position.Line, D.Position.Column, D.Message,
        D.Rule, D.SourceLine, D.Notes);
  }
  void one(Layer &L) {
    all(L.Files, L.Names, L.Identifiers, L.ExpandsFileMacro,
        L.ExpandsIncludeLevel, L.FirstHeader, L.Definitions,
        L.WithDeferredErrors, L.Lambdas, L.RequiredTypes, L.Paths.Headers,
        L.Paths.LineDirectives, L.Pragmas.Counter, L.Pragmas.PushedMacros,
        L.Pragmas.Diagnostics, L.Pragmas.PushedDiagnostics, L.Arch.Macros,
        L.Arch.Marked, L.Arch.SkippedNames, L.Messages, L.FromPreprocessor,
        L.AllHeaders, L.UserHeaders);
  }
};

} // namespace

std::string fingerprint(const std::string &Path,
                        std::optional<bool> WithContents) {
  struct stat Info;
  if (::stat(Path.c_str(), &Info) != 0)
    return "missing";
  if (S_ISDIR(Info.st_mode))
    return "folder";
  std::string Print = llvm::formatv(
      "{0} {1} {2}.{3} {4}.{5}", Info.st_ino, Info.st_size, Info.st_mtim.tv_sec,
      Info.st_mtim.tv_nsec, Info.st_ctim.tv_sec, Info.st_ctim.tv_nsec);
  // A second edit so soon after the first may leave the times as they are.
  if (S_ISREG(Info.st_mode) &&
      WithContents.value_or(std::time(nullptr) - Info.st_ctim.tv_sec < 3))
    if (Result<std::string> Text = readFile(Path))
      Print += "#" + std::to_string(llvm::xxh3_64bits(*Text));
  return Print;
}

// Layout: the precompiled header (aligned), the fields, and the header's size.
std::string Layer::encode() const {
  std::string Bytes(Pch);
  size_t Size = Pch.size();
  Archive{&Bytes}.all(const_cast<Layer &>(*this), Size);
  return Bytes;
}

Layer Layer::decode(StoredEntry Entry) {
  Layer Made;
  size_t Size = 0;
  Archive{nullptr, Entry.Bytes.substr(Entry.Bytes.size() - sizeof Size)}.one(
      Size);
  Archive{nullptr, Entry.Bytes.substr(Size)}.one(Made);
  Made.Pch = Entry.Bytes.substr(0, Size);
  Made.Entry = std::move(Entry);
  return Made;
}

bool Layer::hasUnchangedFiles() const {
  return llvm::all_of(Files, [](const auto &File) {
    return File.second ==
           fingerprint(File.first, llvm::is_contained(File.second, '#'));
  });
}

bool Layer::mayMention(std::string_view Name) const {
  return llvm::binary_search(
      Identifiers, uint32_t(llvm::xxh3_64bits(llvm::StringRef(Name))));
}

UserFolders::UserFolders(const CompileOptions &Options,
                         const std::vector<std::string> &Ours) {
  std::error_code Ignored;
  for (const auto *List : {&Options.IncludeDirs, &Options.SystemIncludeDirs})
    for (const std::string &Spelled : *List) {
      bool IsSystem = List == &Options.SystemIncludeDirs;
      fs::path Path = absolutePath(Options, Spelled);
      // Clang drops a -I that is one of the system's folders.
      if (IsSystem || llvm::none_of(Ours, [&](const std::string &Own) {
            return fs::equivalent(
                Path, fs::path(Options.WorkingDirectory) / Own, Ignored);
          }))
        Folders.push_back({Path, llvm::formatv("{0} {1}\n{2}\n", IsSystem,
                                               Spelled, Path.string())});
    }
}

std::string UserFolders::holding(const std::string &Name) const {
  std::string Found;
  struct stat Info;
  for (const Folder &Each : Folders)
    if (::stat((Each.Path.native() + "/" + Name).c_str(), &Info) == 0 &&
        !S_ISDIR(Info.st_mode))
      Found += Each.Description;
  return Found;
}

bool UserFolders::agreeWith(const Layer &Made) const {
  return llvm::all_of(Made.Names, [&](const auto &Name) {
    return holding(Name.first) == Name.second;
  });
}

std::string UserFolders::describe(const Layer &Made) const {
  std::string All;
  for (const auto &Name : Made.Names)
    All += holding(Name.first) + '\0';
  return All;
}

} // namespace cuda2ir
