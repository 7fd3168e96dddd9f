#include "Frontend/Cache/StepSource.h"

#include "Frontend/Invocation.h"

#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/Support/Path.h"

using namespace clang;
namespace vfs = llvm::vfs;

namespace cuda2ir {

/// The folder of a layer's text if no step seems to search the source's folder.
/// It is empty, so any search in it shows that this guess was wrong.
static constexpr StringRef NoFolder = "/<cuda2ir>/nowhere/";

llvm::ErrorOr<vfs::Status> RecordingFileSystem::status(const Twine &Path) {
  record(Path);
  return ProxyFileSystem::status(Path);
}

llvm::ErrorOr<std::unique_ptr<vfs::File>>
RecordingFileSystem::openFileForRead(const Twine &Path) {
  record(Path);
  // What we took from a pipe would be lost to a later parse.
  if (llvm::ErrorOr<vfs::Status> Info = ProxyFileSystem::status(Path);
      Info && Info->getType() == llvm::sys::fs::file_type::fifo_file) {
    IsRepeatable = false;
    return std::make_error_code(std::errc::not_supported);
  }
  return ProxyFileSystem::openFileForRead(Path);
}

void RecordingFileSystem::record(const Twine &Path) {
  SmallString<256> Whole(Path.str());
  makeAbsolute(Whole);
  if (StringRef Name = Whole;
      Name.consume_front(NoFolder) && !Name.starts_with(LayerSourceName))
    IsRepeatable = false;
  if (!Whole.starts_with(PreludeFolder))
    if (auto [Entry, IsNew] = Seen.try_emplace(Whole.str().str()); IsNew)
      Entry->second = fingerprint(Entry->first);
}

std::string textOf(std::span<const PreambleStep> Steps) {
  std::string Text;
  for (const PreambleStep &Step : Steps)
    Text += Step.Text;
  return Text;
}

RecordingFileSystem &openSteps(CompilerInstance &CI, const Chain &Below,
                               std::span<const PreambleStep> Steps,
                               const std::string &Folder,
                               const CompileOptions &Options) {
  auto Real = createFileSystem(Options);
  if (!Below.Layers.empty()) {
    SmallString<256> Path(
        llvm::any_of(Steps, std::mem_fn(&PreambleStep::SearchesSourceFolder))
            ? StringRef(Folder)
            : NoFolder);
    llvm::sys::path::append(Path, Twine(LayerSourceName) + " " +
                                      Twine(Below.Layers.size()) + ">");
    auto &Inputs = CI.getFrontendOpts().Inputs;
    Inputs = {FrontendInputFile(Path, Inputs[0].getKind())};
    CI.getPreprocessorOpts().addRemappedFile(
        Path,
        llvm::MemoryBuffer::getMemBufferCopy(textOf(Steps), Path).release());
    Below.attach(CI.getInvocation(), *Real);
  }
  auto Files = llvm::makeIntrusiveRefCnt<RecordingFileSystem>(Real);
  CI.setVirtualFileSystem(Files);
  return *Files;
}

size_t stepsUpTo(size_t Offset, std::span<const PreambleStep> Steps) {
  size_t Count = 0;
  for (size_t End = 0; Count < Steps.size() && End < Offset;)
    End += Steps[Count++].Text.size();
  return Count;
}

std::optional<size_t> offsetInSteps(SourceLocation At,
                                    const SourceManager &SM) {
  for (At = SM.getExpansionLoc(At); At.isValid();
       At = SM.getExpansionLoc(SM.getIncludeLoc(SM.getFileID(At))))
    if (SM.isWrittenInMainFile(At))
      return SM.getFileOffset(At);
  return std::nullopt;
}

} // namespace cuda2ir
