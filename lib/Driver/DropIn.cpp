#include "Driver/DropIn.h"

#include "Driver/CpuProgram.h"
#include "Host/NvccPlan.h"
#include "Host/Request.h"
#include "Options/FlagTable.h"
#include "Support/DeferredStop.h"
#include "Support/Files.h"
#include "Support/Process.h"
#include "Target/Toolkit.h"
#include "Tune/Profile.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

#include <fstream>
#include <unistd.h>

using namespace llvm;
namespace fs = std::filesystem;

namespace cuda2ir {
namespace {

/// Set while we ask nvcc for its steps, in case that nvcc is a link to us.
constexpr char PlanningVariable[] = "CUDA2IR_NVCC_PLANNING";

/// As a launcher, we are given nvcc as the first word after our own options.
Result<std::string> takeNvcc(std::vector<std::string> &Words) {
  auto First = find_if_not(Words, [](const std::string &Word) {
    Result<NvccCommand> Alone = NvccCommand::parse({Word});
    return Alone && Alone->NvccWords.empty();
  });
  if (First != Words.end() && !First->starts_with('-'))
    if (StringRef Name = sys::path::filename(*First);
        Name == "nvcc" ||
        (Name.contains("nvcc") && sys::fs::can_execute(*First))) {
      std::string Given = *First;
      bool IsOurs = Name == "cuda2ir-nvcc";
      Words.erase(First);
      if (!IsOurs)
        return Given;
    }
  CUDA2IR_TRY_VALUE(Kit, findToolkit(""));
  if (Kit.Nvcc.empty())
    return unavailable("the toolkit in '" + Kit.Root +
                       "' has no nvcc, which builds the host's side");
  return Kit.Nvcc;
}

class NvccBuild {
public:
  NvccBuild(std::string Nvcc, NvccCommand Command, std::ostream &Errors)
      : Nvcc(std::move(Nvcc)), Command(std::move(Command)), Errors(Errors) {}

  Result<int> run(const std::vector<std::string> &Words);

private:
  std::vector<std::string> argv(std::vector<std::string> Before = {}) const {
    Before.insert(Before.begin(), Nvcc);
    append_range(Before, Command.NvccWords);
    return Before;
  }
  bool hasFlag(StringRef Short, StringRef Long) const {
    return is_contained(Command.NvccWords, Short) ||
           is_contained(Command.NvccWords, Long);
  }
  Result<int> runPlain() const { return runInForeground({.Argv = argv()}); }
  Result<CiccRequest> makeRequest(const std::vector<std::string> &Words);
  Result<int> attempt(const CiccRequest &Request, const fs::path &Folder,
                      int ErrorsTo);
  Result<int> attemptWithFallback(CiccRequest Request, const fs::path &Folder);
  void addDependencies(std::vector<std::string> Inputs) const;

  std::string Nvcc;
  NvccCommand Command;
  std::ostream &Errors;
  NvccPlan Plan;
};

Result<CiccRequest>
NvccBuild::makeRequest(const std::vector<std::string> &Words) {
  CUDA2IR_TRY(Plan.Supported);
  CUDA2IR_TRY(Command.compileOptions());
  CUDA2IR_TRY_VALUE(Kit, findToolkit(Plan.Variables["_HERE_"] + "/.."));
  SmallVector<StringRef> Folders{Plan.Variables["CICC_PATH"]};
  append_range(Folders, split(Plan.Variables["PATH"], ':'));
  ErrorOr<std::string> Cicc = sys::findProgramByName("cicc", Folders);
  if (!Cicc)
    return unavailable("the toolkit in '" + Kit.Root + "' has no cicc");
  CiccRequest Request{Words, Kit.Root, {*Cicc}, Plan.Architectures};
  // Without this flag, cicc also generates code, which we then replace.
  CUDA2IR_TRY_VALUE(Help, runProcess({Nvcc, "--help"}));
  if (StringRef(Help.Text).contains("--fdevice-syntax-only"))
    Request.Cicc.emplace_back("--device-syntax-only");
  if (Command.isForCpu())
    CUDA2IR_TRY(requestCpu(Plan, Request));
  return Request;
}

Result<int> NvccBuild::attempt(const CiccRequest &Request,
                               const fs::path &Folder, int ErrorsTo) {
  CUDA2IR_TRY(Request.write(Folder));
  std::vector<std::string> Settings = Plan.environmentFor(Folder);
  // nvcc's temporary files go with our folder, however it ends. A cache behind
  // us would not know that the device code is ours.
  append_values(Settings, std::string(RequestVariable) + "=" + Folder.string(),
                "TMPDIR=" + Folder.string(), "CCACHE_DISABLE=1");
  return runInForeground(
      {.Argv = argv({"--dont-use-profile", "--libdevice-directory",
                     Plan.Variables["NVVMIR_LIBRARY_DIR"]}),
       .Settings = Settings,
       .Errors = ErrorsTo});
}

/// After each failure, leaves one more source to nvcc and tries again. What
/// went wrong is held back until it is known whether nvcc does any better.
Result<int> NvccBuild::attemptWithFallback(CiccRequest Request,
                                           const fs::path &Folder) {
  std::string Warnings;
  for (;;) {
    std::error_code Error;
    int Log = -1;
    if ((Error = sys::fs::openFileForWrite((Folder / "errors").string(), Log)))
      return inputError("cannot write in '" + Folder.string() +
                        "': " + Error.message());
    Result<int> Ended = attempt(Request, Folder, Log);
    ::close(Log);
    CUDA2IR_TRY(Ended);
    CUDA2IR_TRY_VALUE(Said, readFile(Folder / "errors"));

    // The culprit is a source whose translation did not finish. Otherwise a
    // later step may have refused our code for the last one. But a program that
    // fails under --run must not get a second chance with nvcc's kernels.
    std::vector<std::string> Started = takeEvents(Folder, CiccEvent::Started),
                             Finished = takeEvents(Folder, CiccEvent::Finished);
    auto Culprit = find_if(Started, [&](const std::string &Source) {
      return count(Started, Source) > count(Finished, Source);
    });
    if (Culprit == Started.end() && !Started.empty() &&
        !hasFlag("-run", "--run"))
      --Culprit;
    // A source in our folder is standard input, which cannot be read again.
    if (!*Ended || Culprit == Started.end() || DeferredStop::isPending() ||
        Culprit->starts_with(Folder.string())) {
      Errors << (!*Ended || hasFlag("-run", "--run") ? Warnings : "") << Said;
      return Ended;
    }
    Request.LeftToNvcc.push_back(*Culprit);
    Warnings += "cuda2ir-nvcc: warning: nvcc compiles the device code of '" +
                *Culprit + "', since ours failed:\n";
    for (StringRef Line : split(StringRef(Said).rtrim(), '\n'))
      Warnings += "  | " + Line.str() + "\n";
  }
}

/// Lets a build system see the inputs that nvcc knows nothing of.
void NvccBuild::addDependencies(std::vector<std::string> Inputs) const {
  append_range(Inputs, Command.PassPlugins);
  append_range(Inputs, Command.DeviceLibraries);
  if (!Command.Profile.empty())
    Inputs.push_back(Command.Profile);
  if (Inputs.empty())
    return;
  for (const std::string &Path : Plan.DependencyFiles)
    if (Result<std::string> Rules = readFile(Path); Rules) {
      std::ofstream Out(Path, std::ios::app);
      // The second rule keeps Make going when the input has been removed.
      for (const std::string &Input : Inputs)
        Out << StringRef(*Rules).split(" :").first.str() << " : "
            << escapeForMake(Input) << '\n'
            << escapeForMake(Input) << ":\n";
    }
}

Result<int> NvccBuild::run(const std::vector<std::string> &Words) {
  CUDA2IR_TRY_VALUE(DryRun, runProcess(argv({"--dryrun"}), {},
                                       {std::string(PlanningVariable) + "=1"}));
  if (DryRun.ExitCode) {
    // Build systems read what `-v` prints for a command that fails.
    if (hasFlag("-v", "--verbose"))
      return runPlain();
    Errors << DryRun.Text;
    return DryRun.ExitCode;
  }
  Plan = readNvccPlan(DryRun.Text);
  if (Plan.Architectures.empty() && Plan.Supported)
    return runPlain();
  Result<CiccRequest> Request = makeRequest(Words);
  if (!Request && !Command.Fallback)
    return Request.failure();
  if (!Request) {
    Errors << "cuda2ir-nvcc: warning: nvcc compiles the device code: "
           << Request.failure().Message << '\n';
    return runPlain();
  }

  DeferredStop UntilFolderIsGone;
  CUDA2IR_TRY_VALUE(Temporary, TemporaryFolder::create());
  const fs::path &Folder = Temporary.path();
  std::error_code Error;
  fs::create_symlink(fs::read_symlink("/proc/self/exe", Error), Folder / "cicc",
                     Error);
  if (Error)
    return inputError("cannot write in '" + Folder.string() +
                      "': " + Error.message());
  // Without its profile nvcc does not list these, and CMake reads them.
  if (hasFlag("-v", "--verbose") || hasFlag("-dryrun", "--dryrun"))
    Errors << Plan.VariableLines << std::flush;
  CUDA2IR_TRY_VALUE(ExitCode, Command.Fallback
                                  ? attemptWithFallback(*Request, Folder)
                                  : attempt(*Request, Folder, 2));
  if (!ExitCode && !hasFlag("-dryrun", "--dryrun"))
    addDependencies(takeEvents(Folder, CiccEvent::UsedIr));
  return ExitCode;
}

} // namespace

Result<int> buildWithNvcc(std::vector<std::string> Words,
                          std::ostream &Errors) {
  if (std::getenv(PlanningVariable))
    return usageError("the nvcc that cuda2ir-nvcc runs is cuda2ir-nvcc again; "
                      "set $CUDA_PATH to the toolkit");
  CUDA2IR_TRY_VALUE(Nvcc, takeNvcc(Words));
  std::vector<std::string> All = splitWords(std::getenv("CUDA2IR_FLAGS"));
  append_range(All, Words);
  CUDA2IR_TRY_VALUE(Command, NvccCommand::parse(All));
  // Not left to cicc, where --fallback would pass over a damaged file.
  if (!Command.Profile.empty())
    CUDA2IR_TRY(readProfile(Command.Profile));
  return NvccBuild(Nvcc, Command, Errors).run(All);
}

} // namespace cuda2ir
