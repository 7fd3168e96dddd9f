#include "Driver/CpuProgram.h"

#include "Driver/Translate.h"
#include "Emulator/ProgramCode.h"
#include "Frontend/Frontend.h"
#include "Frontend/HostCompiler.h"
#include "Host/Bind.h"
#include "Host/CpuStub.h"
#include "Options/FlagTable.h"
#include "Support/Files.h"
#include "Support/Process.h"

#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;
namespace fs = std::filesystem;

namespace cuda2ir {

std::vector<std::string> libraryFolders(const Toolkit &Kit,
                                        const CompileOptions &Options) {
  std::vector<std::string> Found;
  std::vector<std::string> Folders = {Kit.Include, Kit.Cccl, preludeFolder(),
                                      "/usr/include", "/usr/lib"};
  append_range(Folders, Kit.MoreIncludes);
  for (const std::string &Folder : Options.SystemIncludeDirs)
    Folders.push_back(fs::path(Options.WorkingDirectory) / Folder);
  for (const std::string &Folder : Folders)
    if (!Folder.empty())
      Found.push_back((fs::path(Folder) / "").lexically_normal());
  return Found;
}

Status requestCpu(const NvccPlan &Plan, CiccRequest &Request) {
  if (Triple(sys::getProcessTriple()).getArch() != Triple::x86_64)
    return unavailable("--device=cpu builds programs only on x86-64");
  if (Plan.HostArchitecture.empty())
    return usageError(
        "--device=cpu makes objects and programs, not PTX, cubins or fatbins");
  Request.HostArchitecture = Plan.HostArchitecture;
  std::error_code Ignored;
  Request.CpuRuntime =
      executableFolder().parent_path() / "lib/libcuda2ir-cudart.so";
  if (!fs::exists(Request.CpuRuntime, Ignored))
    return unavailable("--device=cpu needs '" + Request.CpuRuntime + "'");
  if (auto Flags = Plan.Variables.find("LIBRARIES");
      Flags != Plan.Variables.end())
    for (const std::string &Word : splitWords(Flags->second))
      if (StringRef Folder = Word;
          Folder.consume_front("-L") &&
          fs::exists(Folder.str() + "/libcudart_static.a", Ignored))
        Request.Cudart = Folder.str() + "/libcudart_static.a";
  return Request.Cudart.empty()
             ? unavailable(
                   "the toolkit in '" + Request.Toolkit +
                   "' has no libcudart_static.a, which --device=cpu needs")
             : success();
}

static Result<std::string>
linkLibrary(const std::vector<std::string> &ObjectFiles, const Job &Work) {
  CUDA2IR_TRY_VALUE(Folder, TemporaryFolder::create());
  std::string Compiler = defaultHostCompiler(Work.Kit);
  if (Compiler.empty())
    return unavailable("--device=cpu needs gcc on PATH, to link the kernels");
  std::vector<std::string> Command = {Compiler, "-shared", "-nostartfiles",
                                      "-s",     "-o",      "kernels.so"};
  for (auto [Index, Bytes] : enumerate(ObjectFiles)) {
    Command.push_back(std::to_string(Index) + ".o");
    CUDA2IR_TRY(writeFileAtomically(Folder.path() / Command.back(), Bytes));
  }
  Command.emplace_back("-lm");
  CUDA2IR_TRY_VALUE(Linked, runProcess(Command, Folder.path()));
  if (Linked.ExitCode)
    return unavailable("cannot link the kernels for the CPU:\n" + Linked.Text);
  return readFile(Folder.path() / "kernels.so");
}

Result<std::string> compileForCpu(Job Work, const Stub &Host,
                                  const CiccRequest &Request,
                                  Diagnostics &Messages) {
  CUDA2IR_TRY_VALUE(Functions, readCudartFunctions(Request.Cudart));
  // The toolkit's headers then define this one in each file.
  if (Work.Options.PerThreadStream ||
      any_of(Work.Options.Macros, [](StringRef Macro) {
        return Macro.starts_with("-DCUDA_API_PER_THREAD_DEFAULT_STREAM");
      }))
    erase(Functions, "cudaGraphLaunch_ptsz");
  if (Host.Handle.empty())
    return stubForCpu(Host, "", Functions, Request.CpuRuntime);
  // The checks must see each access that the source makes, with its line.
  Work.Options.OptLevel = 0;
  Work.Options.Specialize = false;
  Work.Options.LineInfo = true;
  Work.Options.PrefixMaps.clear();
  CUDA2IR_TRY_VALUE(Made, Translation::create(Work, Messages));
  CUDA2IR_TRY_VALUE(Amended, bindToStub(Made.module(), Host));
  std::set<std::string> Kernels;
  for (const StubKernel &Kernel : Host.Kernels)
    Kernels.insert(Kernel.Symbol.str());
  CUDA2IR_TRY_VALUE(Code, emulator::compileProgramCode(
                              Made.module(), Kernels,
                              libraryFolders(Made.target().Kit, Work.Options)));
  Code.Image.Architecture = Made.target().Arch.Number;
  if (!Code.ObjectFiles.empty()) {
    CUDA2IR_TRY_VALUE(Library, linkLibrary(Code.ObjectFiles, Work));
    Code.Image.Library = std::move(Library);
  }
  CUDA2IR_TRY_VALUE(Bound, readStub(Amended));
  return stubForCpu(Bound, Code.Image.write(), Functions, Request.CpuRuntime);
}

} // namespace cuda2ir
