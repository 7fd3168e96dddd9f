#include "Options/FlagTable.h"

#include "Options/ArchitectureFlags.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;

namespace cuda2ir {
namespace {

using Opts = CompileOptions;
using enum FlagShape;

Status ignore(Opts &, StringRef) { return success(); }

/// Flags.cpp takes these itself, as they concern other words of the line.
Status takenByParser(Opts &, StringRef) {
  return internalError("the parser did not take this flag");
}

Status refuse(Opts &, StringRef) { return usageError("it is not supported"); }

template <auto Member, auto To = true> Status set(Opts &O, StringRef) {
  O.*Member = To;
  return success();
}

template <auto Member> Status store(Opts &O, StringRef Value) {
  O.*Member = Value;
  return success();
}

template <auto Member> Status append(Opts &O, StringRef Value) {
  (O.*Member).push_back(Value.str());
  return success();
}

template <class T> Status parseBool(T &Out, StringRef Value) {
  if (Value != "true" && Value != "false" && Value != "1" && Value != "0")
    return usageError("it takes true or false");
  Out = Value == "true" || Value == "1";
  return success();
}

template <auto Member> Status mathBool(Opts &O, StringRef Value) {
  return parseBool(O.Math.*Member, Value);
}

template <auto Member, bool To> Status setMath(Opts &O, StringRef) {
  O.Math.*Member = To;
  return success();
}

template <auto Member> Status remarks(Opts &O, StringRef Value) {
  if (std::string Why; !Regex(Value).isValid(Why))
    return usageError(Why);
  O.Remarks.*Member = Value;
  return success();
}

template <char Kind> Status macro(Opts &O, StringRef Value) {
  O.Macros.push_back(std::string{'-', Kind} + Value.str());
  return success();
}

Status optimize(Opts &O, StringRef Value) {
  if (Value.size() != 1 || Value[0] < '0' || Value[0] > '3')
    return usageError("the level must be 0, 1, 2 or 3");
  O.OptLevel = O.HostOptLevel = Value[0] - '0';
  return success();
}

Status standard(Opts &O, StringRef Value) {
  StringRef Year = Value;
  if ((!Year.consume_front("c++") && !Year.consume_front("gnu++")) ||
      !is_contained<StringRef>(
          {"03", "11", "14", "17", "20", "23", "0x", "1y", "1z", "2a"}, Year))
    return usageError("it takes c++03, c++11, c++14, c++17, c++20 or c++23");
  O.Standard = Value;
  return success();
}

Status ptxasOptions(Opts &O, StringRef Value) {
  for (std::string &Word : splitWords(Value.trim('"'))) {
    O.ShowPtxasMessages |= Word == "-v" || Word == "--verbose";
    O.PtxasFlags.push_back(std::move(Word));
  }
  return success();
}

Status fastCompile(Opts &O, StringRef Value) {
  if (!is_contained<StringRef>({"0", "min", "mid", "max"}, Value))
    return usageError("it takes 0, min, mid or max");
  if (Value != "0")
    O.PtxasFlags.push_back("--Ofast-compile=" + Value.str());
  return success();
}

Status stackProtector(Opts &O, StringRef Value) {
  bool Wanted = false;
  CUDA2IR_TRY(parseBool(Wanted, Value));
  if (Wanted)
    O.PtxasFlags.push_back("--device-stack-protector=true");
  return success();
}

Status extensibleProgram(Opts &O, StringRef) {
  O.ExtensibleProgram = O.Relocatable = true;
  return success();
}

Status inputLanguage(Opts &O, StringRef Value) {
  if (!is_contained<StringRef>({"cu", "cuda", "ir", "none"}, Value))
    O.IneffectiveFlags.push_back("'-x " + Value.str() +
                                 "' has no effect in cuda2ir, which reads "
                                 "every source file as CUDA");
  return success();
}

Status threads(Opts &, StringRef Value) {
  unsigned Count = 0;
  return Value.getAsInteger(10, Count) ? usageError("it takes a number")
                                       : success();
}

Status noExceptions(Opts &O, StringRef) {
  O.HostFlags.push_back("-fno-exceptions");
  return success();
}

Status anyHostCompiler(Opts &O, StringRef) {
  return macro<'D'>(O, "__NV_NO_HOST_COMPILER_CHECK=1");
}

Status optimizationInfo(Opts &O, StringRef Value) {
  if (Value != "inline")
    return usageError("it takes inline");
  O.Remarks.Passed = O.Remarks.Missed = Value;
  return success();
}

Status maxRegisters(Opts &O, StringRef Value) {
  if (unsigned Count; Value.getAsInteger(10, Count))
    return usageError("it takes a number");
  O.PtxasFlags.push_back("-maxrregcount=" + Value.str());
  return success();
}

Status relocatable(Opts &O, StringRef Value) {
  return parseBool(O.Relocatable, Value);
}

Status defaultStream(Opts &O, StringRef Value) {
  if (Value != "per-thread" && Value != "legacy" && Value != "null")
    return usageError("it takes legacy, null or per-thread");
  O.PerThreadStream = Value == "per-thread";
  return success();
}

Status contraction(Opts &O, StringRef Value) {
  O.Math.Fmad = Value != "off";
  return success();
}

/// Clang's `-S` means PTX, unless `-emit-llvm` stands on either side of it.
Status assemblyOnly(Opts &O, StringRef) {
  O.Emit = O.Emit.value_or(OutputKind::Ptx);
  return success();
}

Status templateDepth(Opts &O, StringRef Value) {
  return Value.getAsInteger(10, O.TemplateDepth)
             ? usageError("it takes a number")
             : success();
}

Status machine(Opts &, StringRef Value) {
  return Value == "64" ? success()
                       : usageError("only 64-bit code is supported");
}

template <bool SystemHeaders> Status dependencies(Opts &O, StringRef) {
  O.Dependencies.Wanted = true;
  O.Dependencies.SystemHeaders = SystemHeaders;
  return success();
}

Status dependencyFile(Opts &O, StringRef Value) {
  O.Dependencies.File = Value;
  return success();
}

template <bool Escapes> Status dependencyTarget(Opts &O, StringRef Value) {
  O.Dependencies.Targets.push_back(Escapes ? escapeForMake(Value)
                                           : Value.str());
  return success();
}

Status phonyTargets(Opts &O, StringRef) {
  O.Dependencies.PhonyTargets = true;
  return success();
}

template <bool Macros, bool Debug> Status prefixMap(Opts &O, StringRef Value) {
  if (!Value.contains('='))
    return usageError("it takes OLD=NEW");
  auto [From, To] = Value.split('=');
  O.PrefixMaps.push_back({From.str(), To.str(), Macros, Debug});
  return success();
}

constexpr bool LeftToNvcc = true;

constexpr Flag Table[] = {
    {"-arch --gpu-architecture", Value, applyArchFlag},
    {"-code --gpu-code", Value, applyCodeFlag},
    {"-gencode --generate-code", Value, applyGencodeFlag},
    {"--cuda-gpu-arch --offload-arch", List, applyOffloadArchFlag},
    {"--cuda-path", Value, store<&Opts::ToolkitPath>},
    {"-ccbin --compiler-bindir", Value, store<&Opts::HostCompiler>},
    {"-allow-unsupported-compiler --allow-unsupported-compiler", Switch,
     anyHostCompiler},
    {"-forward-unknown-to-host-compiler --forward-unknown-to-host-compiler "
     "-forward-unknown-opts --forward-unknown-opts",
     Switch, set<&Opts::ForwardsUnknownFlags>},
    {"-m --machine", Value, machine},
    {"-x* --x", Value, inputLanguage},

    {"-I* --include-path -iquote*", List, append<&Opts::IncludeDirs>},
    {"-isystem* --system-include", List, append<&Opts::SystemIncludeDirs>},
    {"-include --pre-include", List, append<&Opts::PreIncludes>},
    {"-D* --define-macro", List, macro<'D'>},
    {"-U* --undefine-macro", List, macro<'U'>},
    {"-std --std", Value, standard},
    {"-Xcompiler --compiler-options -optf --options-file", List, takenByParser},
    {"-noeh --no-exceptions", Switch, noExceptions},
    {"-ftemplate-depth --ftemplate-depth", Value, templateDepth},
    {"-extended-lambda --extended-lambda -expt-extended-lambda "
     "--expt-extended-lambda",
     Switch, set<&Opts::ExtendedLambdas>},
    {"-expt-relaxed-constexpr --expt-relaxed-constexpr", Switch,
     set<&Opts::RelaxedConstexpr>},
    {"-default-stream --default-stream -fgpu-default-stream", Value,
     defaultStream},

    {"-O* --optimize", Value, optimize},
    {"-G --device-debug", Switch, set<&Opts::DeviceDebug>},
    {"-dopt --dopt", Value, set<&Opts::OptimizeDebug>},
    {"-lineinfo --generate-line-info -gline-tables-only -gline-directives-only",
     Switch, set<&Opts::LineInfo>},
    {"-rdc --relocatable-device-code", Value, relocatable},
    {"-dc --device-c -r --relocatable-link -fgpu-rdc -fcuda-rdc", Switch,
     set<&Opts::Relocatable>},
    {"-ewp --extensible-whole-program", Switch, extensibleProgram},
    {"-dw --device-w -fno-gpu-rdc", Switch, set<&Opts::Relocatable, false>},
    {"-restrict --restrict", Switch, set<&Opts::Restrict>},
    {"-keep-device-functions --keep-device-functions", Switch,
     set<&Opts::KeepDeviceFunctions>},
    {"-e --entries", List, append<&Opts::Kernels>},
    {"-maxrregcount --maxrregcount", Value, maxRegisters},
    {"-Xptxas --ptxas-options -Xcuda-ptxas", List, ptxasOptions},
    {"-Ofc --Ofast-compile", Value, fastCompile},
    {"-device-stack-protector --device-stack-protector", Value, stackProtector},
    {"-nocudalib -nogpulib", Switch, set<&Opts::LinkLibdevice, false>},

    {"-use_fast_math --use_fast_math -ffast-math", Switch,
     setMath<&MathOptions::Fast, true>},
    {"-ftz --ftz", Value, mathBool<&MathOptions::Ftz>},
    {"-prec-div --prec-div", Value, mathBool<&MathOptions::PreciseDivision>},
    {"-prec-sqrt --prec-sqrt", Value, mathBool<&MathOptions::PreciseSqrt>},
    {"-fmad --fmad", Value, mathBool<&MathOptions::Fmad>},
    {"-fgpu-flush-denormals-to-zero -fcuda-flush-denormals-to-zero", Switch,
     setMath<&MathOptions::Ftz, true>},
    {"-fcuda-prec-sqrt", Switch, setMath<&MathOptions::PreciseSqrt, true>},
    {"-ffp-contract", Value, contraction},

    {"-o* --output-file", Value, store<&Opts::Output>},
    {"-odir --output-directory", Value, store<&Opts::OutputDirectory>},
    {"-ptx --ptx", Switch, set<&Opts::Emit, OutputKind::Ptx>},
    {"-cubin --cubin", Switch, set<&Opts::Emit, OutputKind::Cubin>},
    {"-emit-llvm", Switch, set<&Opts::Emit, OutputKind::Llvm>},
    {"-S", Switch, assemblyOnly},
    {"-MD --generate-dependencies-with-compile", Switch, dependencies<true>},
    {"-MMD --generate-nonsystem-dependencies-with-compile", Switch,
     dependencies<false>},
    {"-MF* --dependency-output", Value, dependencyFile},
    {"-MT* --dependency-target-name", Value, dependencyTarget<false>},
    {"-MQ*", Value, dependencyTarget<true>},
    {"-MP --generate-dependency-targets", Switch, phonyTargets},
    {"-ffile-prefix-map", Value, prefixMap<true, true>},
    {"-fmacro-prefix-map", Value, prefixMap<true, false>},
    {"-fdebug-prefix-map", Value, prefixMap<false, true>},
    {"-w --disable-warnings", Switch, set<&Opts::NoWarnings>},
    {"-Werror --Werror", Switch, takenByParser},
    {"-res-usage --resource-usage", Switch, set<&Opts::ShowPtxasMessages>},
    {"-src-in-ptx --source-in-ptx", Switch, set<&Opts::SourceInPtx>},
    {"-opt-info --optimization-info", List, optimizationInfo},
    {"-Rpass", Value, remarks<&RemarkOptions::Passed>},
    {"-Rpass-missed", Value, remarks<&RemarkOptions::Missed>},
    {"-Rpass-analysis", Value, remarks<&RemarkOptions::Analysis>},
    {"-Wnvcc-dialect", Switch, set<&Opts::WarnDialect>},
    {"-Wno-nvcc-dialect", Switch, set<&Opts::WarnDialect, false>},

    // These steer the host side, the linker or the packing of results, or they
    // only silence nvcc or make it refuse more.
    {"-c --compile -g --debug -pg --profile -m64 --m64 -shared --shared "
     "-objtemp --objdir-as-tempdir -use-local-env --use-local-env "
     "-force-cl-env-setup --force-cl-env-setup "
     "-nohdinitlist --no-host-device-initializer-list "
     "-nohdmoveforward --no-host-device-move-forward "
     "-forward-unknown-to-host-linker --forward-unknown-to-host-linker "
     "-nodlink --no-device-link -Wno-deprecated-gpu-targets "
     "--Wno-deprecated-gpu-targets -no-compress "
     "--no-compress -err-no --display-error-number -no-err-no "
     "--no-display-error-number -jobserver --jobserver -reloc-ptx "
     "--relocatable-ptx -aug-hls --augment-host-linker-script "
     "--cuda-device-only --offload-device-only --no-cuda-version-check "
     "--offload-new-driver --no-offload-new-driver -Qunused-arguments",
     Switch, ignore},
    {"-l* --library -L* --library-path -arbin "
     "--archiver-binary -cudart --cudart -cudadevrt --cudadevrt -Xlinker "
     "--linker-options -Xarchive --archive-options -Xnvlink --nvlink-options "
     "-Xfatbin --fatbin-options -static-global-template-stub "
     "--static-global-template-stub -device-entity-has-hidden-visibility "
     "--device-entity-has-hidden-visibility -split-compile "
     "--split-compile -split-compile-extended --split-compile-extended "
     "-diag-suppress --diag-suppress -hls --host-linker-script "
     "-compress-mode --compress-mode -frandom-seed --frandom-seed "
     "--cuda-include-ptx --no-cuda-include-ptx",
     Value, ignore},
    {"-t* --threads", Value, threads},

    // These steer nvcc's own optimiser. None changes what a kernel means.
    {"-extra-device-vectorization --extra-device-vectorization", Switch,
     nullptr},
    {"-jtd --jump-table-density", Value, nullptr},

    // These steer nvcc's files and messages. cuda2ir-nvcc refuses link-time
    // optimisation by the steps that it brings.
    {"-dlto --dlink-time-opt -lto --lto -gen-opt-lto --gen-opt-lto -v "
     "--verbose "
     "-keep --keep -save-temps --save-temps -noprof --dont-use-profile",
     Switch, nullptr, LeftToNvcc},
    {"-keep-dir --keep-dir -time --time "
     "-fdevice-time-trace --fdevice-time-trace -Xcudafe -diag-error "
     "--diag-error -diag-warn --diag-warn -brief-diag --brief-diagnostics "
     "-ftemplate-backtrace-limit --ftemplate-backtrace-limit -target-dir "
     "--target-directory",
     Value, nullptr, LeftToNvcc},

    // These choose which of its steps nvcc takes.
    {"-cuda --cuda -fatbin --fatbin -E --preprocess -M --generate-dependencies "
     "-MM --generate-nonsystem-dependencies -dlink --device-link -link --link "
     "-lib --lib -run --run -dryrun --dryrun -clean --clean-targets -code-ls "
     "--list-gpu-code -arch-ls --list-gpu-arch -fdevice-syntax-only "
     "--fdevice-syntax-only",
     Switch, refuse, LeftToNvcc},
    {"-run-args --run-args", Value, refuse, LeftToNvcc},

    {"-optix-ir --optix-ir -ltoir --ltoir -astoolspatch "
     "--compile-as-tools-patch -m32 --no-align-double --cuda-host-only",
     Switch, refuse},
    {"-ldir --libdevice-directory -Xcicc -sanitize --sanitize "
     "-fdevice-sanitize --fdevice-sanitize "
     "-qpp-config --qpp-config -idp --input-drive-prefix -ddp "
     "--dependency-drive-prefix -dp --drive-prefix",
     Value, refuse},
};

} // namespace

ArrayRef<Flag> flagTable() { return Table; }

bool hasEffect(const Flag &Entry) {
  return Entry.Apply && Entry.Apply != ignore && Entry.Apply != refuse;
}

std::vector<std::string> splitList(StringRef List) {
  std::vector<std::string> Parts(1);
  int Depth = 0;
  bool Quoted = false;
  for (size_t I = 0; I < List.size(); ++I) {
    char C = List[I];
    Quoted ^= C == '"';
    if (!Quoted)
      Depth += StringRef("([{").contains(C) - StringRef(")]}").contains(C);
    if (List.substr(I).starts_with("\\,"))
      Parts.back() += List[++I];
    else if (C == ',' && Depth == 0 && !Quoted)
      Parts.emplace_back();
    else
      Parts.back() += C;
  }
  erase(Parts, "");
  return Parts;
}

std::vector<std::string> splitWords(StringRef Text) {
  BumpPtrAllocator Allocator;
  StringSaver Saver(Allocator);
  SmallVector<const char *> Words;
  cl::TokenizeGNUCommandLine(Text, Saver, Words);
  return {Words.begin(), Words.end()};
}

std::string escapeForMake(StringRef Path) {
  std::string Escaped;
  for (char C : Path) {
    if (C == ' ' || C == '#' || C == '$')
      Escaped += C == '$' ? '$' : '\\';
    Escaped += C;
  }
  return Escaped;
}

} // namespace cuda2ir
