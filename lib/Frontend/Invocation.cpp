#include "Frontend/Invocation.h"

#include "Frontend/Frontend.h"
#include "Frontend/HostCompiler.h"
#include "Support/Process.h"

#include "clang/Driver/CreateInvocationFromArgs.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/TextDiagnosticBuffer.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/Support/Path.h"

#include "Support/Assert.h"

using namespace clang;
namespace vfs = llvm::vfs;

namespace cuda2ir {
namespace {

using Strings = std::vector<std::string>;

/// The prelude is a system header, which a main file cannot be.
constexpr llvm::StringLiteral PreludeIncluder = "/<cuda2ir>/Prelude.cu";

/// Where PyTorch is not installed, each of these is Prelude/Torch.h.
constexpr llvm::StringLiteral StandInFolder = "/stand-ins/";
constexpr const char *TorchHeaders[] = {"torch/extension.h",
                                        "torch/torch.h",
                                        "torch/types.h",
                                        "torch/all.h",
                                        "torch/library.h",
                                        "ATen/ATen.h",
                                        "ATen/Dispatch.h",
                                        "ATen/AccumulateType.h",
                                        "ATen/cuda/CUDAContext.h",
                                        "ATen/cuda/Exceptions.h",
                                        "c10/cuda/CUDAGuard.h",
                                        "c10/cuda/CUDAStream.h",
                                        "c10/cuda/CUDAException.h",
                                        "c10/util/Half.h",
                                        "c10/util/BFloat16.h"};

/// nvcc allows a million calls and iterations, where Clang counts statements.
constexpr unsigned ConstantEvaluationSteps = 1 << 25;
/// nvcc allows 512 calls, and Clang counts some that it does not.
constexpr unsigned ConstantEvaluationDepth = 1024;
/// nvcc limits each template's recursion, and Clang that of all templates
/// together, so leave room for several that instantiate one another.
constexpr unsigned DefaultTemplateDepth = 200, TemplatesInCycle = 10;

/// An installation carries Clang's own headers. A build folder uses LLVM's.
std::string clangResources() {
  std::filesystem::path Own = executableFolder().parent_path() / "lib/cuda2ir";
  return llvm::sys::fs::exists((Own / "include/stddef.h").string())
             ? Own.string()
             : CUDA2IR_CLANG_RESOURCES;
}

Result<std::shared_ptr<CompilerInvocation>>
runDriver(Strings Args, const CompileOptions &Options) {
  // The driver looks for a C++ library beside the compiler that it takes
  // itself for, which finds conda's. That program is never run.
  Args.insert(Args.begin(), {CUDA2IR_LLVM_BIN "/clang++", "-fsyntax-only",
                             "-resource-dir=" + clangResources()});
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

/// Flags after `--` may tell Clang's driver to choose the C++ library.
bool choosesLibrary(StringRef Flag) {
  return Flag.starts_with("--gcc-") || Flag.starts_with("--sysroot") ||
         Flag.starts_with("-stdlib") || Flag.starts_with("-nostd");
}

/// Clang's own headers stand in for the host compiler's, which need built-ins
/// that Clang lacks. Those that only it has, such as omp.h, are still found.
Strings systemFolderFlags(const HostEnvironment *Host,
                          const CompileOptions &Options) {
  if (!Host || llvm::any_of(Options.ClangFlags, choosesLibrary))
    return {};
  // A folder with no GCC in it saves the driver from searching for one.
  Strings Flags = {"-nostdinc", "--gcc-toolchain=" + PreludeFolder.str()};
  bool HasOwn = false;
  for (const std::string &Folder : Host->SystemFolders) {
    bool IsOwn = !HasOwn && llvm::sys::fs::exists(Folder + "/stdarg.h");
    llvm::append_values(Flags, "-Xclang", "-internal-isystem", "-Xclang",
                        IsOwn ? clangResources() + "/include" : Folder);
    if (IsOwn)
      Flags.push_back("-idirafter" + Folder);
    HasOwn |= IsOwn;
  }
  return Flags;
}

/// Of the host compiler's flags, those that Clang must act on too.
Strings parserFlags(const CompileOptions &Options) {
  Strings Flags;
  for (StringRef Flag : Options.HostFlags) {
    for (StringRef Name : {"-iquote", "-idirafter"})
      if (StringRef Folder = Flag; Folder.consume_front(Name))
        Flags.push_back(Name.str() +
                        absolutePath(Options, Folder.str()).string());
    // The host compiler's macros then promise char8_t, so Clang must have it.
    if (Flag == "-fchar8_t")
      Flags.push_back(Flag.str());
  }
  if (llvm::is_contained(Options.Enabled, "reorder"))
    Flags.push_back("-Wreorder-ctor");
  return Flags;
}

/// nvcc gives the toolkit's folder with `-I`, which puts it before `$CPATH`.
/// Clang searches every system folder after that variable's, so one of them
/// that would hide a header of the toolkit's is made a system folder too.
void keepToolkitFirst(HeaderSearchOptions &Search, const Toolkit &Kit,
                      const CompileOptions &Options) {
  namespace fs = std::filesystem;
  std::vector<HeaderSearchOptions::Entry> Hiding;
  llvm::erase_if(Search.UserEntries, [&](const auto &Entry) {
    if (Entry.Group != frontend::Angled)
      return false;
    std::error_code Ignored;
    fs::path Folder = fs::path(Options.WorkingDirectory) / Entry.Path;
    for (const fs::path &Header : fs::directory_iterator(Kit.Include, Ignored))
      if (fs::exists(Folder / Header.filename(), Ignored)) {
        Hiding.emplace_back(Entry.Path, frontend::System, false, true);
        return true;
      }
    return false;
  });
  auto Own = llvm::find_if(Search.UserEntries, [&](const auto &Entry) {
    return Entry.Path == Kit.Include;
  });
  assert(Own != Search.UserEntries.end() && "the toolkit is a system folder");
  Search.UserEntries.insert(Own + 1, Hiding.begin(), Hiding.end());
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
  Search.AddPath((PreludeFolder + StandInFolder).str(), frontend::After, false,
                 true);
}

} // namespace

std::filesystem::path absolutePath(const CompileOptions &Options,
                                   const std::filesystem::path &Path) {
  std::error_code Ignored;
  return std::filesystem::absolute(Options.WorkingDirectory / Path, Ignored);
}

IntrusiveRefCntPtr<vfs::OverlayFileSystem>
createFileSystem(const CompileOptions &Options) {
  auto Files = llvm::makeIntrusiveRefCnt<vfs::OverlayFileSystem>(
      IntrusiveRefCntPtr<vfs::FileSystem>(vfs::createPhysicalFileSystem()));
  auto Prelude = llvm::makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
  for (const EmbeddedFile &File : preludeFiles())
    Prelude->addFile(PreludeFolder + "/" + File.Name, 0,
                     llvm::MemoryBuffer::getMemBuffer(File.Text));
  for (const char *Name : TorchHeaders)
    Prelude->addFile(
        PreludeFolder + StandInFolder + Name, 0,
        llvm::MemoryBuffer::getMemBufferCopy(
            ("#include \"" + PreludeFolder + "/Torch.h\"\n").str()));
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
  // Clang knows no targets such as sm_100f. Only the back end needs the `f`.
  Architecture Parsed = {For.Arch.Number, For.Arch.Suffix == 'a' ? 'a' : '\0'};
  Strings Args = {
      "-x", "cuda", "--cuda-device-only", "--cuda-gpu-arch=" + Parsed.name(),
      "--cuda-feature=+ptx" + std::to_string(For.Ptx), "-nocudainc",
      "-nocudalib", "--cuda-path=" + PreludeFolder.str(), "-fuse-cuid=none",
      // nvcc parses GNU's extensions in the strict dialect too.
      "-std=gnu++" + StringRef(Options.Standard).split("++").second.str(),
      "-ferror-limit=0", "-fno-spell-checking", "-fno-caret-diagnostics",
      "-fno-discard-value-names", "-fno-ident", "-fpch-instantiate-templates",
      "-fconstexpr-steps=" + std::to_string(ConstantEvaluationSteps),
      "-fconstexpr-depth=" + std::to_string(ConstantEvaluationDepth),
      "-ftemplate-depth=" +
          std::to_string(TemplatesInCycle * std::clamp(Options.TemplateDepth,
                                                       DefaultTemplateDepth,
                                                       1u << 20)),
      // Code that takes us for GCC names GCC's warnings and attributes.
      "-Wno-unknown-warning-option", "-Wno-unknown-attributes",
      "-Wno-builtin-macro-redefined",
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
  for (const Strings &More :
       {parserFlags(Options), systemFolderFlags(For.Host.get(), Options),
        Options.LanguageFlags, Options.ClangFlags})
    llvm::append_range(Args, More);

  CUDA2IR_TRY_VALUE(Invocation, runDriver(std::move(Args), Options));
  HeaderSearchOptions &Search = Invocation->getHeaderSearchOpts();
  std::string Library = cxxLibrary(Search);
  if (Library.empty() ||
      !llvm::sys::fs::exists(Search.ResourceDir + "/include/stddef.h"))
    return unavailable("the C++ library's headers or Clang's own were not "
                       "found; see 'cuda2ir doctor'");
  adjustHeaderSearch(Search);
  if (std::getenv("CPATH"))
    keepToolkitFirst(Search, For.Kit, Options);
  predefineMacros(*Invocation, Options, For, Library);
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
  auto &Entries = Invocation.getHeaderSearchOpts().UserEntries;
  // The first system folder is the toolkit's. nvcc searches it before those of
  // `-isystem`, unless it is one of them.
  auto At = llvm::find_if(Entries, [](const auto &Entry) {
    return Entry.Group == frontend::System;
  });
  if (At != Entries.end() &&
      llvm::none_of(Options.SystemIncludeDirs, [&](const std::string &Folder) {
        return llvm::sys::fs::equivalent(absolutePath(Options, Folder).string(),
                                         At->Path);
      }))
    ++At;
  for (const std::string &Folder : llvm::reverse(Options.SystemIncludeDirs))
    At = Entries.emplace(At, Folder, frontend::System, false, true);
  for (const std::string &Folder : llvm::reverse(Options.IncludeDirs))
    Entries.emplace(Entries.begin(), Folder, frontend::Angled, false, true);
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
  Diagnostics Ignored;
  Result<Toolkit> Kit = findToolkit(Options.ToolkitPath);
  Strings Args = systemFolderFlags(
      askHostCompiler(Options, Kit ? *Kit : Toolkit(), Ignored).get(), Options);
  llvm::append_values(Args, "-x", "c++");
  if (auto Invocation = runDriver(std::move(Args), Options)) {
    const HeaderSearchOptions &Search = (*Invocation)->getHeaderSearchOpts();
    Found.CxxLibrary =
        std::filesystem::path(cxxLibrary(Search)).lexically_normal();
    if (llvm::sys::fs::exists(Search.ResourceDir + "/include/stddef.h"))
      Found.ClangResources = Search.ResourceDir + "/include";
  }
  return Found;
}

} // namespace cuda2ir
