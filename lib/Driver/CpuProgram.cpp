#include "Driver/CpuProgram.h"

#include "Backend/Backend.h"
#include "Driver/Translate.h"
#include "Emulator/ProgramCode.h"
#include "Frontend/Frontend.h"
#include "Frontend/HostCompiler.h"
#include "Host/Bind.h"
#include "Host/CpuStub.h"
#include "Options/FlagTable.h"
#include "Support/Files.h"
#include "Support/Process.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/xxhash.h"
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
  // NVIDIA's wheels have it in `lib`, where their nvcc does not look.
  std::vector<std::string> Words = {"-L" + Request.Toolkit + "/lib"};
  if (auto Flags = Plan.Variables.find("LIBRARIES");
      Flags != Plan.Variables.end())
    append_range(Words, splitWords(Flags->second));
  for (StringRef Folder : Words)
    if (Folder.consume_front("-L") &&
        fs::exists(Folder.str() + "/libcudart_static.a", Ignored))
      Request.Cudart = Folder.str() + "/libcudart_static.a";
  return Request.Cudart.empty()
             ? unavailable(
                   "the toolkit in '" + Request.Toolkit +
                   "' has no libcudart_static.a, which --device=cpu needs")
             : success();
}

static Result<std::string>
linkLibrary(const std::vector<std::string> &ObjectFiles, const Toolkit &Kit) {
  CUDA2IR_TRY_VALUE(Folder, TemporaryFolder::create());
  std::string Compiler = defaultHostCompiler(Kit);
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

static Result<emulator::ProgramImage>
compileImage(Module &M, const std::set<std::string> &Kernels,
             const std::vector<std::string> &LibraryFolders,
             const Toolkit &Kit) {
  CUDA2IR_TRY_VALUE(Code,
                    emulator::compileProgramCode(M, Kernels, LibraryFolders));
  if (!Code.ObjectFiles.empty()) {
    CUDA2IR_TRY_VALUE(Library, linkLibrary(Code.ObjectFiles, Kit));
    Code.Image.Library = std::move(Library);
  }
  return std::move(Code.Image);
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
  // With -rdc, other files may call this one's functions.
  if (Host.Kernels.empty() && Host.Variables.empty() &&
      !Work.Options.Relocatable)
    return stubForCpu(Host, "", Functions, Request.CpuRuntime);
  if (Host.Handle.empty())
    return inputError("nvcc's host code registers this file in a way that "
                      "cuda2ir-nvcc does not know");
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
  std::string Bitcode;
  if (Work.Options.Relocatable) {
    std::set<std::string> Registered = Kernels;
    for (const StubVariable &Variable : Host.Variables)
      Registered.insert(Variable.Symbol.str());
    // The stub holds nvcc's ID for the file.
    emulator::makeLinkable(Made.module(), Registered,
                           utohexstr(xxh3_64bits(Host.Text)));
    CUDA2IR_TRY_VALUE(Written, Made.emit(OutputKind::Bitcode, Messages));
    Bitcode = std::move(Written);
  }
  const Toolkit &Kit = Made.target().Kit;
  std::vector<std::string> Folders = libraryFolders(Kit, Work.Options);
  CUDA2IR_TRY_VALUE(Image, compileImage(Made.module(), Kernels, Folders, Kit));
  Image.Architecture = Made.target().Arch.Number;
  Image.Bitcode = std::move(Bitcode);
  Image.Toolkit = Kit.Root;
  Image.LibraryFolders = std::move(Folders);
  CUDA2IR_TRY_VALUE(Bound, readStub(Amended));
  return stubForCpu(Bound, Image.write(), Functions, Request.CpuRuntime);
}

bool asksToLinkForCpu(const std::vector<std::string> &Words) {
  return Words.size() > 3 && Words[0] == emulator::LinkFlag;
}

Status linkForCpu(const std::vector<std::string> &Words,
                  Diagnostics &Messages) {
  const std::string &Kernel = Words[1], &Output = Words[2];
  LLVMContext Context;
  std::unique_ptr<Module> Whole;
  std::vector<std::string> Folders;
  Toolkit Kit;
  for (const std::string &Path : drop_begin(Words, 3)) {
    CUDA2IR_TRY_VALUE(Bytes, readFile(Path));
    auto Image = emulator::ProgramImage::read(Bytes);
    if (!Image)
      return inputError(
          "the program was built with another version of cuda2ir");
    append_range(Folders, Image->LibraryFolders);
    Kit.Root = Image->Toolkit;
    CUDA2IR_TRY_VALUE(Part,
                      readModule(Path, Image->Bitcode, Context, Messages));
    if (Whole)
      CUDA2IR_TRY(linkModule(*Whole, std::move(Part), Messages));
    else
      Whole = std::move(Part);
  }
  CUDA2IR_TRY_VALUE(Linked, compileImage(*Whole, {Kernel}, Folders, Kit));
  if (Linked.Kernels.empty())
    return inputError("no file defines the kernel '" + Kernel + "'");
  return writeFileAtomically(Output, Linked.write());
}

} // namespace cuda2ir
