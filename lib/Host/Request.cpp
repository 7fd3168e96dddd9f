#include "Host/Request.h"

#include "Options/Flags.h"
#include "Support/Files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
namespace fs = std::filesystem;

namespace cuda2ir {

Result<NvccCommand> NvccCommand::parse(const std::vector<std::string> &Words) {
  NvccCommand Command;
  for (auto Word = Words.begin(); Word != Words.end(); ++Word) {
    auto [Name, Attached] = StringRef(*Word).split('=');
    std::string *Value =
        Name == "--passes"             ? &Command.Passes
        : Name == "--save-ir"          ? &Command.SaveIr
        : Name == "--use-ir"           ? &Command.UseIr
        : Name == "--load-pass-plugin" ? &Command.PassPlugins.emplace_back()
        : Name == "--device-library"   ? &Command.DeviceLibraries.emplace_back()
                                       : nullptr;
    if (*Word == "--fallback")
      Command.Fallback = true;
    else if (!Value)
      Command.NvccWords.push_back(*Word);
    else if ((*Value = Name == *Word && Word + 1 != Words.end()
                           ? *++Word
                           : Attached.str())
                 .empty())
      return usageError("'" + Name.str() + "' needs a value");
  }
  return Command;
}

Result<CompileOptions> NvccCommand::compileOptions() const {
  CompileOptions Options;
  CUDA2IR_TRY_VALUE(Rest,
                    takeCommandFlags(NvccWords, Options, FlagOrigin::DropIn));
  for (const std::string &Word : Rest)
    if (Word.starts_with('-') && Word != "-")
      return usageError("'" + Word +
                        "' is a flag that cuda2ir does not know, and it may "
                        "change device code");
  Options.Passes = Passes;
  Options.PassPlugins = PassPlugins;
  return Options;
}

/// A list is a file with a null character after each of its words.
static Status appendList(const fs::path &Path, ArrayRef<std::string> Words) {
  std::error_code Error;
  raw_fd_ostream Out(Path.string(), Error, sys::fs::OF_Append);
  if (!Error) {
    for (const std::string &Word : Words)
      Out << Word << '\0';
    Out.close();
    Error = Out.error();
    Out.clear_error();
  }
  return Error ? inputError("cannot write '" + Path.string() +
                            "': " + Error.message())
               : success();
}

static std::vector<std::string> readList(const fs::path &Path) {
  std::vector<std::string> Words;
  Result<std::string> Text = readFile(Path);
  for (StringRef Rest = Text ? StringRef(*Text) : ""; !Rest.empty();
       Rest = Rest.split('\0').second)
    Words.push_back(Rest.split('\0').first.str());
  return Words;
}

static constexpr std::pair<const char *,
                           std::vector<std::string> CiccRequest::*>
    Lists[] = {{"words", &CiccRequest::Words},
               {"real-cicc", &CiccRequest::Cicc},
               {"architectures", &CiccRequest::Architectures},
               {"left-to-nvcc", &CiccRequest::LeftToNvcc}};

Status CiccRequest::write(const fs::path &Folder) const {
  for (auto [Name, List] : Lists) {
    std::remove((Folder / Name).c_str());
    CUDA2IR_TRY(appendList(Folder / Name, this->*List));
  }
  return writeFileAtomically(Folder / "toolkit", Toolkit);
}

Result<CiccRequest> CiccRequest::read(const fs::path &Folder) {
  CUDA2IR_TRY_VALUE(Root, readFile(Folder / "toolkit"));
  CiccRequest Request{.Toolkit = Root};
  for (auto [Name, List] : Lists)
    Request.*List = readList(Folder / Name);
  return Request;
}

static fs::path eventFile(const fs::path &Folder, CiccEvent What) {
  return Folder / ("events-" + std::to_string(int(What)));
}

Status recordEvent(const fs::path &Folder, CiccEvent What,
                   const std::string &Path) {
  return appendList(eventFile(Folder, What), Path);
}

std::vector<std::string> takeEvents(const fs::path &Folder, CiccEvent What) {
  std::vector<std::string> Paths = readList(eventFile(Folder, What));
  std::remove(eventFile(Folder, What).c_str());
  return Paths;
}

} // namespace cuda2ir
