#include "Frontend/Invocation.h"

#include "Core/Process.h"
#include "Frontend/Frontend.h"

#include "clang/Driver/CreateInvocationFromArgs.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/TextDiagnosticBuffer.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/Support/Path.h"

using namespace clang;
namespace vfs = llvm::vfs;

namespace cuda2ir {
namespace {

using Words = std::vector<std::string>;

/// The prelude is a system header, which a main file cannot be.
constexpr llvm::StringLiteral PreludeIncluder = "/<cuda2ir>/Prelude.cu";

Words nvccMacros(const CompileOptions &Options, const Target &For) {
  std::string Arch = std::to_string(For.Arch.Number * 10);
  std::string Major = std::to_string(For.Kit.Cuda / 10);
  std::string Minor = std::to_string(For.Kit.Cuda % 10);
  std::set<unsigned> Numbers = {For.Arch.Number};
  for (Architecture Other : Options.Architectures)
    Numbers.insert(Other.Number);
  std::string List;
  for (unsigned Number : Numbers)
    List += (List.empty() ? "" : ",") + std::to_string(Number * 10);

  // Without Clang's own CUDA macros, libraries take us for nvcc with Clang as
  // its host compiler: a pair that they support.
  Words Macros = {"-U__CUDA__",
                  "-U__NVPTX__",
                  "-U__PTX__",
                  "-U__CLANG_RDC__",
                  "-D__CUDACC__",
                  "-D__NVCC__",
                  "-D__CUDA2IR__",
                  "-DCUDA_DOUBLE_MATH_FUNCTIONS",
                  "-D__NVCC_DIAG_PRAGMA_SUPPORT__",
                  "-U__CUDA_ARCH_LIST__",
                  "-D__CUDA_ARCH_LIST__=" + List,
                  "-D__CUDACC_VER_MAJOR__=" + Major,
                  "-D__CUDACC_VER_MINOR__=" + Minor,
                  "-D__CUDACC_VER_BUILD__=" + std::to_string(For.Kit.Build),
                  "-D__CUDA_API_VER_MAJOR__=" + Major,
                  "-D__CUDA_API_VER_MINOR__=" + Minor};
  auto When = [&](bool Condition, const std::string &Macro) {
    if (Condition)
      Macros.push_back("-D" + Macro);
  };
  When(For.Kit.Cuda >= 128, "__CUDACC_DEVICE_ATOMIC_BUILTINS__");
  When(For.Arch.Suffix == 'a',
       "__CUDA_ARCH_FEAT_SM" + std::to_string(For.Arch.Number) + "_ALL");
  When(For.Arch.Suffix == 'a', "__CUDA_ARCH_SPECIFIC__=" + Arch);
  When(For.Arch.Suffix, "__CUDA_ARCH_FAMILY_SPECIFIC__=" + Arch);
  When(Options.Relocatable, "__CUDACC_RDC__");
  When(Options.DeviceDebug, "__CUDACC_DEBUG__");
  When(Options.ExtendedLambdas, "__CUDACC_EXTENDED_LAMBDA__");
  When(Options.RelaxedConstexpr, "__CUDACC_RELAXED_CONSTEXPR__");
  When(Options.PerThreadStream, "CUDA_API_PER_THREAD_DEFAULT_STREAM");
  return Macros;
}

/// The GCC that `-ccbin` names decides the C++ library, as it does for nvcc.
void selectHostCompiler(Words &Args, std::string Compiler) {
  if (llvm::sys::fs::is_directory(Compiler))
    Compiler += "/gcc";
  Result<ProcessOutput> Asked =
      runProgram({Compiler, "-print-libgcc-file-name"});
  if (!Asked || Asked->ExitCode != 0)
    return;
  StringRef Folder =
      llvm::sys::path::parent_path(StringRef(Asked->Text).trim());
  if (llvm::sys::fs::exists(Folder + "/crtbegin.o"))
    Args.push_back("--gcc-install-dir=" + Folder.str());
}

/// An installation carries Clang's own headers. A build folder uses LLVM's.
std::string clangResources() {
  std::filesystem::path Own = programFolder().parent_path() / "lib/cuda2ir";
  return llvm::sys::fs::exists((Own / "include/stddef.h").string())
             ? Own.string()
             : CUDA2IR_CLANG_RESOURCES;
}

Result<std::shared_ptr<CompilerInvocation>>
runDriver(Words Args, const CompileOptions &Options) {
  // The driver looks for a C++ library beside the compiler that it takes
  // itself for, which finds conda's. That program is never run.
  Args.insert(Args.begin(), {CUDA2IR_LLVM_BIN "/clang++", "-fsyntax-only",
                             "-resource-dir=" + clangResources()});
  if (!Options.HostCompiler.empty())
    selectHostCompiler(Args, Options.HostCompiler);
  Args.push_back(PreludeIncluder.str());
  std::vector<const char *> Argv;
  for (const std::string &Arg : Args)
    Argv.push_back(Arg.c_str());

  TextDiagnosticBuffer Errors;
  DiagnosticOptions DiagOptions;
  CreateInvocationOptions Create;
  Create.VFS = createFileSystem(Options);
  Create.Diags = CompilerInstance::createDiagnostics(*Create.VFS, DiagOptions,
                                                     &Errors, false);
  std::shared_ptr<CompilerInvocation> Invocation =
      createInvocation(Argv, Create);
  if (Errors.err_begin() != Errors.err_end())
    return usageError(Errors.err_begin()->second);
  if (!Invocation)
    return usageError("the flags after '--' do not describe one compilation");
  return Invocation;
}

std::string cxxLibrary(const HeaderSearchOptions &Search) {
  for (const auto &Entry : Search.UserEntries)
    if (llvm::sys::fs::exists(Entry.Path + "/cstdlib"))
      return Entry.Path;
  return "";
}

void adjustHeaderSearch(HeaderSearchOptions &Search) {
  // These wrap the C++ library for Clang's overloading by execution space.
  llvm::erase_if(Search.UserEntries, [](const auto &Entry) {
    return StringRef(Entry.Path).ends_with("_wrappers");
  });
  // nvcc takes omp.h and quadmath.h from GCC's own folder.
  std::string Library = cxxLibrary(Search);
  if (auto [Gcc, Rest] = StringRef(Library).split("/../");
      !Rest.empty() && llvm::sys::fs::exists(Gcc + "/crtbegin.o"))
    Search.AddPath(Gcc.str() + "/include", frontend::After, false, true);
}

} // namespace

IntrusiveRefCntPtr<vfs::OverlayFileSystem>
createFileSystem(const CompileOptions &Options) {
  auto Files = llvm::makeIntrusiveRefCnt<vfs::OverlayFileSystem>(
      IntrusiveRefCntPtr<vfs::FileSystem>(vfs::createPhysicalFileSystem()));
  auto Prelude = llvm::makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
  for (const EmbeddedFile &File : preludeFiles())
    Prelude->addFile(PreludeFolder + "/" + File.Name, 0,
                     llvm::MemoryBuffer::getMemBuffer(File.Text));
  Prelude->addFile(
      PreludeIncluder, 0,
      llvm::MemoryBuffer::getMemBuffer("#include \"Prelude.h\"\n"));
  Files->pushOverlay(Prelude);
  if (!Options.WorkingDirectory.empty())
    Files->setCurrentWorkingDirectory(Options.WorkingDirectory);
  return Files;
}

Result<std::shared_ptr<CompilerInvocation>>
createPreludeInvocation(const CompileOptions &Options, const Target &For) {
  // Clang knows no families, and its built-ins need none. The back end does.
  Architecture Parsed = {For.Arch.Number, For.Arch.Suffix == 'a' ? 'a' : '\0'};
  Words Args = {
      "-x", "cuda", "--cuda-device-only", "--cuda-gpu-arch=" + Parsed.name(),
      "--cuda-feature=+ptx" + std::to_string(For.Ptx), "-nocudainc",
      "-nocudalib", "--cuda-path=" + PreludeFolder.str(), "-fuse-cuid=none",
      "-std=gnu++" + Options.Standard.substr(3), "-ferror-limit=0",
      "-fno-spell-checking", "-fno-caret-diagnostics",
      "-fno-discard-value-names", "-fno-ident", "-fpch-instantiate-templates",
      // What ISO C++ leaves undefined and nvcc tolerates.
      "-fno-strict-aliasing", "-fno-strict-return", "-fcheck-new", "-Xclang",
      "-no-enable-noundef-analysis",
      // Math stays a call by name, which the back end gives to libdevice.
      "-fmath-errno", "-Xclang", "-fno-math-builtin", "-fno-builtin-printf",
      "-fno-builtin-abs", "-fno-builtin-labs", "-fno-builtin-llabs",
      Options.Math.contracts() ? "-ffp-contract=fast" : "-ffp-contract=off",
      "-isystem", For.Kit.Include};
  if (!For.Kit.Cccl.empty())
    Args.insert(Args.end(), {"-isystem", For.Kit.Cccl});
  for (const std::string &Folder : For.Kit.MoreIncludes)
    Args.insert(Args.end(), {"-isystem", Folder});
  if (Options.Relocatable)
    Args.push_back("-fgpu-rdc");
  for (const Words &More :
       {nvccMacros(Options, For), Options.HostFlags, Options.ClangFlags})
    llvm::append_range(Args, More);

  CUDA2IR_TRY_VALUE(Invocation, runDriver(std::move(Args), Options));
  HeaderSearchOptions &Search = Invocation->getHeaderSearchOpts();
  if (cxxLibrary(Search).empty() ||
      !llvm::sys::fs::exists(Search.ResourceDir + "/include/stddef.h"))
    return unavailable("the C++ library's headers or Clang's own were not "
                       "found; see 'cuda2ir doctor'");
  adjustHeaderSearch(Search);
  // Selects the launch protocol that current toolkits declare.
  Invocation->getTargetOpts().SDKVersion = llvm::VersionTuple(12, 0);
  // Dialect/MemorySpaces.cpp applies the rule for initialisers itself.
  Invocation->getLangOpts().GPUAllowDeviceInit = true;
  Invocation->getFrontendOpts().DisableFree = false;
  return Invocation;
}

void addMacros(CompilerInvocation &Invocation, ArrayRef<std::string> Macros) {
  for (StringRef Macro : Macros)
    Invocation.getPreprocessorOpts().Macros.emplace_back(
        Macro.drop_front(2), Macro.starts_with("-U"));
}

void addIncludeFolders(CompilerInvocation &Invocation,
                       const CompileOptions &Options) {
  std::vector<HeaderSearchOptions::Entry> Folders;
  for (const std::string &Folder : Options.IncludeDirs)
    Folders.emplace_back(Folder, frontend::Angled, false, true);
  for (const std::string &Folder : Options.SystemIncludeDirs)
    Folders.emplace_back(Folder, frontend::System, false, true);
  auto &Entries = Invocation.getHeaderSearchOpts().UserEntries;
  Entries.insert(Entries.begin(), Folders.begin(), Folders.end());
}

void addSource(CompilerInvocation &Invocation, StringRef Path,
               const CompileOptions &Options) {
  auto &Inputs = Invocation.getFrontendOpts().Inputs;
  Inputs = {FrontendInputFile(Path, Inputs[0].getKind())};
  Invocation.getCodeGenOpts().MainFileName = llvm::sys::path::filename(Path);

  for (const PrefixMap &Map : Options.PrefixMaps) {
    if (Map.ForMacros)
      Invocation.getLangOpts().MacroPrefixMap[Map.From] = Map.To;
    if (Map.ForDebugInfo)
      Invocation.getCodeGenOpts().DebugPrefixMap.emplace_back(Map.From, Map.To);
  }

  addIncludeFolders(Invocation, Options);
  llvm::append_range(Invocation.getPreprocessorOpts().Includes,
                     Options.PreIncludes);
}

void configureCodeGen(CodeGenOptions &CodeGen, const CompileOptions &Options) {
  CodeGen.OptimizationLevel = Options.optLevel();
  CodeGen.DisableO0ImplyOptNone = true;
  CodeGen.setInlining(CodeGenOptions::NormalInlining);
  CodeGen.setFramePointer(CodeGenOptions::FramePointerKind::None);
  CodeGen.UnrollLoops = true;
  CodeGen.RelaxedAliasing = true;
  if (Options.DeviceDebug || Options.LineInfo) {
    CodeGen.DwarfVersion = 2;
    CodeGen.setDebuggerTuning(llvm::DebuggerKind::GDB);
    // ptxas takes full debug information only for unoptimised code.
    CodeGen.setDebugInfo(Options.DeviceDebug && Options.optLevel() == 0
                             ? llvm::codegenoptions::LimitedDebugInfo
                             : llvm::codegenoptions::DebugDirectivesOnly);
  } else if (Options.Remarks.any()) {
    CodeGen.setDebugInfo(llvm::codegenoptions::LocTrackingOnly);
  }
}

HostHeaders findHostHeaders(const CompileOptions &Options) {
  HostHeaders Found;
  if (auto Invocation = runDriver({"-x", "c++"}, Options)) {
    const HeaderSearchOptions &Search = (*Invocation)->getHeaderSearchOpts();
    Found.CxxLibrary =
        std::filesystem::path(cxxLibrary(Search)).lexically_normal();
    if (llvm::sys::fs::exists(Search.ResourceDir + "/include/stddef.h"))
      Found.ClangResources = Search.ResourceDir + "/include";
  }
  return Found;
}

} // namespace cuda2ir
