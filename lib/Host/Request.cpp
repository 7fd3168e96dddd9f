#include "Host/Request.h"

#include "Options/Flags.h"
#include "Options/ProfileFlag.h"
#include "Support/Files.h"
#include "Support/Serialize.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
namespace fs = std::filesystem;

namespace cuda2ir {

Result<NvccCommand> NvccCommand::parse(std::vector<std::string> Words) {
  Words = joinProfileFlag(std::move(Words));
  NvccCommand Command;
  for (auto Word = Words.begin(); Word != Words.end(); ++Word) {
    auto [Name, Attached] = StringRef(*Word).split('=');
    std::string *Value =
        Name == "--passes"                ? &Command.Passes
        : Word->starts_with("--profile=") ? &Command.Profile
        : Name == "--device"              ? &Command.Device
        : Name == "--save-ir"             ? &Command.SaveIr
        : Name == "--use-ir"              ? &Command.UseIr
        : Name == "--load-pass-plugin"    ? &Command.PassPlugins.emplace_back()
        : Name == "--device-library" ? &Command.DeviceLibraries.emplace_back()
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
  if (!is_contained({"", "gpu", "cpu"}, Command.Device))
    return usageError("--device is 'gpu' or 'cpu', not '" + Command.Device +
                      "'");
  for (auto [Name, IsGiven] :
       {std::pair("--fallback", Command.Fallback),
        {"--profile", !Command.Profile.empty()},
        {"--passes", !Command.Passes.empty()},
        {"--load-pass-plugin", !Command.PassPlugins.empty()},
        {"--device-library", !Command.DeviceLibraries.empty()},
        {"--save-ir", !Command.SaveIr.empty()},
        {"--use-ir", !Command.UseIr.empty()}})
    if (IsGiven && Command.isForCpu())
      return usageError(std::string(Name) +
                        " cannot be used with --device=cpu, which runs the "
                        "source as it is written");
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

auto fieldsOf(CiccRequest &Request) {
  return std::tie(Request.Words, Request.Toolkit, Request.Cicc,
                  Request.Architectures, Request.LeftToNvcc, Request.CpuRuntime,
                  Request.Cudart, Request.HostArchitecture);
}

Status CiccRequest::write(const fs::path &Folder) const {
  std::string Bytes;
  CiccRequest Copy = *this;
  serialize([&](char *From, size_t Size) { Bytes.append(From, Size); }, Copy);
  return writeFileAtomically(Folder / "request", Bytes);
}

Result<CiccRequest> CiccRequest::read(const fs::path &Folder) {
  CUDA2IR_TRY_VALUE(Bytes, readFile(Folder / "request"));
  CiccRequest Request;
  size_t Done = 0;
  serialize([&](char *To, size_t Size) { Done += Bytes.copy(To, Size, Done); },
            Request);
  return Request;
}

/// Several processes append to this file. A null character ends each path.
static fs::path eventFile(const fs::path &Folder, CiccEvent What) {
  return Folder / ("events-" + std::to_string(int(What)));
}

Status recordEvent(const fs::path &Folder, CiccEvent What,
                   const std::string &Path) {
  std::string File = eventFile(Folder, What);
  std::error_code Error;
  raw_fd_ostream Out(File, Error, sys::fs::OF_Append);
  if (!Error) {
    Out << Path << '\0';
    Out.close();
    Error = Out.error();
    Out.clear_error();
  }
  return Error ? inputError("cannot write '" + File + "': " + Error.message())
               : success();
}

std::vector<std::string> takeEvents(const fs::path &Folder, CiccEvent What) {
  std::vector<std::string> Paths;
  Result<std::string> Text = readFile(eventFile(Folder, What));
  for (StringRef Rest = Text ? StringRef(*Text) : ""; !Rest.empty();
       Rest = Rest.split('\0').second)
    Paths.push_back(Rest.split('\0').first.str());
  std::remove(eventFile(Folder, What).c_str());
  return Paths;
}

} // namespace cuda2ir
