// nvcc's PTX of a file, which `validate` compares ours with.

#include "Driver/RunSupport.h"

#include "Frontend/Frontend.h"
#include "Frontend/HostCompiler.h"
#include "Host/Bind.h"
#include "Options/Flags.h"
#include "Support/DeferredStop.h"
#include "Support/Files.h"
#include "Support/InputFiles.h"
#include "Support/Process.h"

#include "llvm/Support/Program.h"

using namespace llvm;

namespace cuda2ir {

/// nvcc needs a GCC. conda's brings one under another name, which nvcc is told
/// of only while the environment is active.
static std::string condaCompiler(const Toolkit &Kit) {
  return sys::findProgramByName("gcc") || std::getenv("NVCC_CCBIN")
             ? ""
             : defaultHostCompiler(Kit);
}

Result<std::string> referencePtx(const Job &Work, const Target &For) {
  if (For.Kit.Nvcc.empty())
    return unavailable("the reference is nvcc's PTX, and the toolkit in '" +
                       For.Kit.Root +
                       "' has no nvcc; --reference=O0 needs none");
  DeferredStop UntilFolderIsGone;
  CUDA2IR_TRY_VALUE(Folder, TemporaryFolder::create());
  std::error_code Ignored;
  std::filesystem::path Scratch =
      std::filesystem::absolute(Folder.path(), Ignored);
  std::string Path = Scratch / "reference.ptx";
  // nvcc passes the input on both as it is given and resolved.
  std::string Resolved = std::filesystem::canonical(
      std::filesystem::path(Work.Options.WorkingDirectory) / Work.Input,
      Ignored);
  if (Status Safe =
          checkForNvccShell(Work.Options, {Work.Input, Resolved, Path});
      !Safe)
    return unavailable("there is no reference, because " +
                       Safe.failure().Message +
                       "; --reference=O0 needs no nvcc");
  std::string Input = Work.Input;
  if (Input == "-") {
    CUDA2IR_TRY_VALUE(Text, readStandardInput());
    Input = Scratch / "stdin.cu";
    CUDA2IR_TRY(writeFileAtomically(Input, Text));
  }
  if (!Work.Options.Instantiations.empty()) {
    std::string Included = std::filesystem::absolute(
        std::filesystem::path(Work.Options.WorkingDirectory) / Input);
    Input = Scratch / "instances.cu";
    CUDA2IR_TRY(writeFileAtomically(
        Input, "#include \"" + Included + "\"" +
                   instantiationsOf(Work.Options.Instantiations)));
  }
  std::vector<std::string> Command = {For.Kit.Nvcc, "-ptx", "-w", "-x", "cu"};
  // Standard input includes files from the working folder.
  if (Work.Input == "-")
    Command.push_back("-I.");
  append_range(Command, nvccFlags(Work.Options, For.Arch));
  if (std::string Compiler = condaCompiler(For.Kit);
      Work.Options.HostCompiler.empty() && !Compiler.empty())
    Command.push_back("-ccbin=" + Compiler);
  Command.insert(Command.end(), {Input, "-o", Path});
  // Its own temporary files then go with ours, however it ends. The flags from
  // the environment are among the options already.
  CUDA2IR_TRY_VALUE(Ran,
                    runProcess(Command, Work.Options.WorkingDirectory,
                               {"TMPDIR=" + Scratch.string(),
                                "NVCC_PREPEND_FLAGS=", "NVCC_APPEND_FLAGS="}));
  if (Ran.ExitCode != 0)
    return unavailable("there is no reference, because nvcc refuses '" +
                       Work.Input + "':\n" + StringRef(Ran.Text).trim().str());
  return readFile(Path);
}

std::string referenceSymbol(const std::string &Symbol,
                            std::span<const ptx::Function> Functions) {
  std::string Wanted = sourceName(Symbol), Found;
  for (const ptx::Function &F : Functions) {
    if (!F.IsKernel)
      continue;
    StringRef Entry = F.Name;
    if (Entry == Symbol)
      return "";
    if (sourceName(Entry) == Wanted)
      Found = Entry;
  }
  return Found;
}

} // namespace cuda2ir
