// A bundle on disk. It may come from anyone, so reading trusts nothing in it.
// Writing replaces a whole folder, so it first checks that the folder is a
// bundle.

#include "Bundle/Bundle.h"
#include "Bundle/Manifest.h"
#include "Support/DeferredStop.h"
#include "Support/Files.h"
#include "Support/InputFiles.h"

#include <cerrno>
#include <cstdlib>

namespace fs = std::filesystem;

namespace cuda2ir {

static constexpr uint64_t MaxManifestBytes = 64 << 20;
static constexpr uint64_t MaxPtxBytes = 1 << 30; ///< With all data files.

/// A link could leave the folder, and a pipe could block for ever.
static Status checkPlain(const fs::path &Path) {
  std::error_code Error;
  fs::file_status Kind = fs::symlink_status(Path, Error);
  if (fs::exists(Kind) && !fs::is_regular_file(Kind))
    return inputError("'" + Path.string() + "' is not a plain file");
  return success();
}

static Result<std::string> readManifest(const fs::path &Folder) {
  CUDA2IR_TRY(checkPlain(Folder / ManifestFileName));
  return readText(Folder / ManifestFileName, MaxManifestBytes);
}

Result<Bundle> readBundle(const fs::path &Folder) {
  fs::path Manifest = Folder / ManifestFileName;
  Result<std::string> Text = readManifest(Folder);
  if (!Text)
    return inputError("'" + Folder.string() +
                      "' is not a bundle: " + Text.failure().Message);
  uint64_t BytesLeft = MaxPtxBytes;
  Result<Bundle> Job =
      parseManifest(*Text, [&](const std::string &Name) -> Result<std::string> {
        CUDA2IR_TRY(checkPlain(Folder / Name));
        noteInput(Folder / Name);
        Result<std::string> Contents = readFile(Folder / Name, BytesLeft);
        if (Contents)
          BytesLeft -= Contents->size();
        return Contents;
      });
  if (!Job)
    return inputError("cannot use '" + Manifest.string() +
                      "': " + Job.failure().Message);
  return Job;
}

static bool isBundleFile(const fs::directory_entry &Entry) {
  std::error_code Error;
  std::string Name = Entry.path().filename();
  size_t Index = std::strtoul(Name.c_str(), nullptr, 10);
  return fs::is_regular_file(Entry.symlink_status(Error)) &&
         (Name == ManifestFileName || Name == ptxFileName(Index, false) ||
          Name == ptxFileName(Index, true) ||
          Name == std::to_string(Index) + ".data");
}

static Status checkReplaceable(const fs::path &Folder) {
  std::error_code Error;
  if (!fs::is_directory(Folder, Error))
    return inputError("it exists and is not a folder");
  if (fs::is_empty(Folder, Error))
    return success();
  auto Text = readManifest(Folder);
  if (!Text || !isManifest(*Text))
    return inputError("the folder is neither empty nor a bundle");
  for (fs::directory_iterator It(Folder, Error), End; !Error && It != End;
       It.increment(Error))
    if (!isBundleFile(*It) || !refuseOverwriting(It->path()))
      return inputError("replacing the earlier bundle would remove '" +
                        It->path().filename().string() + "'");
  return Error ? inputError(Error.message()) : success();
}

static Status writeData(const KernelRun &Run, const fs::path &Folder) {
  for (size_t I = 0; I <= Run.Alternatives.size(); ++I)
    for (const BufferSpec &Buffer : Run.input(I).Buffers)
      for (const std::string *Bytes : {&Buffer.Fill.Bytes, &Buffer.Expected})
        if (!Bytes->empty())
          CUDA2IR_TRY(
              writeFileAtomically(Folder / dataFileName(*Bytes), *Bytes));
  return success();
}

static Status writeFiles(const Bundle &Job, const fs::path &Folder) {
  std::error_code Error;
  if (!fs::create_directory(Folder, Error))
    return inputError(Error.message());
  for (size_t I = 0; I < Job.Modules.size(); ++I) {
    const BundleModule &Unit = Job.Modules[I];
    CUDA2IR_TRY(writeFileAtomically(Folder / ptxFileName(I, false), Unit.Ptx));
    if (Job.Task == Bundle::Validate)
      CUDA2IR_TRY(writeFileAtomically(Folder / ptxFileName(I, true),
                                      Unit.ReferencePtx));
    for (const KernelRun &Run : Unit.Runs)
      CUDA2IR_TRY(writeData(Run, Folder));
  }
  return writeFileAtomically(Folder / ManifestFileName, formatManifest(Job));
}

static Status replaceFolder(const Bundle &Job, const fs::path &Folder) {
  CUDA2IR_TRY(checkBundle(Job));
  std::error_code Error, Ignored;
  fs::path Target = fs::absolute(Folder, Error);
  if (!Error)
    Target = fs::weakly_canonical(Target, Error);
  if (Error)
    return inputError(Error.message());
  if (!Target.has_filename())
    Target = Target.parent_path();
  bool Replaces = fs::exists(fs::symlink_status(Target, Ignored));
  if (Replaces)
    CUDA2IR_TRY(checkReplaceable(Target));

  DeferredStop UntilScratchIsGone;
  // Beside the target, since a rename cannot cross file systems.
  fs::create_directories(Target.parent_path(), Ignored);
  std::string Scratch = Target.parent_path() / ".cuda2ir-XXXXXX";
  if (!::mkdtemp(Scratch.data()))
    return inputError(std::generic_category().message(errno));
  fs::path Draft = Scratch + "/new", Earlier = Scratch + "/earlier";
  Status Written = writeFiles(Job, Draft);
  if (Written && Replaces)
    fs::rename(Target, Earlier, Error);
  if (Written && !Error) {
    fs::rename(Draft, Target, Error);
    if (Error && Replaces)
      fs::rename(Earlier, Target, Ignored);
  }
  fs::remove_all(Scratch, Ignored);
  return Error ? inputError(Error.message()) : Written;
}

Status writeBundle(const Bundle &Job, const fs::path &Folder) {
  if (Status Written = replaceFolder(Job, Folder); !Written)
    return inputError("cannot write a bundle to '" + Folder.string() +
                      "': " + Written.failure().Message);
  return success();
}

} // namespace cuda2ir
