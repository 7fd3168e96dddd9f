#include "Target/Toolkit.h"

#include "Support/Files.h"
#include "Support/Process.h"

#include <algorithm>
#include <sstream>

namespace fs = std::filesystem;

namespace cuda2ir {
namespace {

/// The first of Root/Candidates that holds Witness, or is a file if there is
/// none.
std::string firstOf(const fs::path &Root,
                    std::initializer_list<const char *> Candidates,
                    const char *Witness = nullptr) {
  std::error_code Ignored;
  for (const char *Candidate : Candidates)
    if (fs::exists(Witness ? Root / Candidate / Witness : Root / Candidate,
                   Ignored))
      return (Root / Candidate).lexically_normal();
  return "";
}

/// Sorted, so that the same installation always gives the same answer.
std::vector<fs::path> entriesOf(const fs::path &Folder) {
  std::error_code Ignored;
  std::vector<fs::path> Entries(fs::directory_iterator(Folder, Ignored), {});
  std::ranges::sort(Entries);
  return Entries;
}

std::string variable(const char *Name) {
  const char *Value = std::getenv(Name);
  return Value ? Value : "";
}

/// The number that follows the first Label at or after From, or 0.
unsigned numberAfter(const std::string &Text, std::string_view Label,
                     size_t From = 0) {
  size_t At = Text.find(Label, From);
  return At == Text.npos ? 0 : std::atoi(&Text[At + Label.size()]);
}

/// No header holds nvcc's build number, but each kind of installation records
/// it somewhere: in version.json, or in the name of a package's record.
unsigned buildNumber(const fs::path &Root, Version Cuda) {
  std::string Release = versionName(Cuda) + ".";
  if (auto Json = readFile(Root / "version.json"))
    return numberAfter(*Json, Release, Json->find("\"cuda_nvcc\""));
  for (const char *Records : {"dist-info", "conda-meta", "../.."})
    for (const fs::path &Entry : entriesOf(Root / Records)) {
      std::string Name = Entry.filename();
      if (Name.starts_with("nvidia_cuda_nvcc") || Name.starts_with("cuda-nvcc"))
        if (unsigned Build = numberAfter(Name, Release))
          return Build;
    }
  return 0;
}

/// The wheels of CUDA 12 have a folder each under `nvidia`. The compiler's
/// stands for the toolkit.
bool isCompilerWheel(const fs::path &Root) {
  return Root.filename() == "cuda_nvcc";
}

/// The toolkit that a folder stands for: itself, the conda environment that it
/// is a target of, or the wheels in a Python environment, in its site-packages,
/// or in the `nvidia` folder there.
fs::path rootOf(const fs::path &Given) {
  std::error_code Ignored;
  fs::path Parent = Given.parent_path();
  if (Parent.filename() == "targets" &&
      fs::exists(Parent.parent_path() / "nvvm", Ignored))
    return Parent.parent_path();
  if (fs::exists(Given / "nvvm/libdevice", Ignored) ||
      fs::exists(Given / "lib/nvidia-cuda-toolkit", Ignored))
    return Given;

  std::vector<fs::path> Candidates = {Given, Given / "nvidia"};
  if (Given.filename() == "cuda_runtime")
    Candidates.push_back(Parent);
  for (const fs::path &Entry : entriesOf(Given / "lib"))
    if (Entry.filename().string().starts_with("python"))
      Candidates.push_back(Entry / "site-packages/nvidia");
  for (const fs::path &Candidate : Candidates)
    if (std::string Wheel =
            firstOf(Candidate, {"cu13", "cuda_nvcc"}, "nvvm/libdevice");
        !Wheel.empty())
      return Wheel;
  return Given;
}

void findHeaders(Toolkit &Kit) {
  fs::path Root = Kit.Root;
  if (!isCompilerWheel(Root)) {
    Kit.Include = firstOf(Root,
                          {"include", "targets/x86_64-linux/include",
                           "targets/sbsa-linux/include"},
                          "crt/host_defines.h");
    Kit.Cccl = firstOf(Kit.Include, {"cccl", "../include"}, "cuda/std/version");
    return;
  }
  Kit.Include = firstOf(Root, {"../cuda_runtime/include"});
  Kit.Cccl = firstOf(Root, {"../cuda_cccl/include"}, "cuda/std/version");
  std::error_code Ignored;
  for (const fs::path &Wheel : entriesOf(Root.parent_path()))
    if (std::string Folder = Wheel / "include";
        Wheel.filename() != "cu13" && Folder != Kit.Include &&
        Folder != Kit.Cccl && fs::exists(Folder, Ignored))
      Kit.MoreIncludes.push_back(Folder);
}

Result<Toolkit> toolkitAt(const fs::path &Path) {
  std::error_code Error;
  fs::path Root = fs::canonical(Path, Error);
  auto Lacks = [&](const std::string &What) {
    return unavailable("'" + Path.string() + "' is no CUDA Toolkit: " + What);
  };
  if (Error)
    return Lacks(Error.message());
  Root = rootOf(Root);
  Toolkit Kit;
  Kit.Root = Root;
  findHeaders(Kit);
  auto Header = readFile(Kit.Include + "/cuda_runtime_api.h");
  if (Kit.Include.empty() || !Header)
    return Lacks("it lacks the runtime's headers");
  unsigned Runtime = numberAfter(*Header, "#define CUDART_VERSION");
  Kit.Cuda = Runtime / 1000 * 10 + Runtime % 1000 / 10;
  if (Kit.Cuda < 120)
    return unavailable("CUDA " + versionName(Kit.Cuda) + " in '" + Kit.Root +
                       "' is too old; 12.0 or later is needed");
  Kit.Libdevice =
      firstOf(Root, {"nvvm/libdevice/libdevice.10.bc",
                     "lib/nvidia-cuda-toolkit/libdevice/libdevice.10.bc"});
  if (Kit.Libdevice.empty())
    return Lacks("it lacks nvvm/libdevice/libdevice.10.bc");
  Kit.Build = buildNumber(Root, Kit.Cuda);
  Kit.Ptxas = firstOf(Root, {"bin/ptxas"});
  Kit.Nvcc = firstOf(Root, {"bin/nvcc"});
  return Kit;
}

} // namespace

Result<Toolkit> findToolkit(const std::string &Path, bool WithAdvice) {
  if (!Path.empty())
    return toolkitAt(Path);
  for (const char *Variable : {"CUDA_PATH", "CUDA_HOME"})
    if (std::string Value = variable(Variable); !Value.empty()) {
      Result<Toolkit> Kit = toolkitAt(Value);
      if (!Kit)
        return unavailable("$" + std::string(Variable) + ": " +
                           Kit.failure().Message);
      return Kit;
    }

  std::vector<fs::path> Candidates;
  std::error_code Ignored;
  std::istringstream Folders(variable("PATH"));
  for (std::string Folder; std::getline(Folders, Folder, ':');)
    if (std::string Executable = firstOf(Folder, {"nvcc", "ptxas"});
        !Folder.empty() && !Executable.empty())
      Candidates.push_back(
          fs::canonical(Executable, Ignored).parent_path().parent_path());
  for (const char *Variable : {"VIRTUAL_ENV", "CONDA_PREFIX"})
    if (std::string Value = variable(Variable); !Value.empty())
      Candidates.push_back(Value);
  // pip may have installed us together with a toolkit.
  Candidates.insert(Candidates.end(),
                    {executableFolder().parent_path(), "/usr/local/cuda",
                     "/opt/cuda", CUDA2IR_BUILD_TOOLKIT});
  for (const fs::path &Candidate : Candidates)
    if (Result<Toolkit> Kit = toolkitAt(Candidate))
      return Kit;
  return unavailable(
      std::string("no CUDA Toolkit (12 or later) was found") +
      (WithAdvice ? "; give --cuda-path=DIR, or see 'cuda2ir doctor'" : ""));
}

} // namespace cuda2ir
