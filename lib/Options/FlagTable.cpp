#include "Options/FlagTable.h"

#include "Options/Flags.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;

namespace cuda2ir {
namespace {

using Opts = CompileOptions;
using enum FlagShape;

Status ignore(Opts &, StringRef) { return success(); }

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

Status architecture(Opts &O, StringRef Value) {
  if (Value == "native") {
    O.NativeArchitecture = true;
  } else if (Value == "all" || Value == "all-major") {
    O.AllArchitectures = true;
    O.OnlyMajorArchitectures = Value != "all";
  } else {
    CUDA2IR_TRY_VALUE(Arch, parseArchitecture(Value));
    if (!is_contained(O.Architectures, Arch))
      O.Architectures.push_back(Arch);
  }
  return success();
}

/// `arch=compute_90,code=[...]`: the virtual architecture decides the PTX.
Status generateCode(Opts &O, StringRef Value) {
  for (StringRef Part : splitList(Value.trim("\"'")))
    if (Part.consume_front("arch="))
      return architecture(O, Part.trim("\"'"));
  return usageError("it needs arch=compute_XX");
}

Status optimize(Opts &O, StringRef Value) {
  if (Value.size() != 1 || Value[0] < '0' || Value[0] > '3')
    return usageError("the level must be 0, 1, 2 or 3");
  O.OptLevel = Value[0] - '0';
  return success();
}

Status standard(Opts &O, StringRef Value) {
  StringRef Year = Value;
  if ((!Year.consume_front("c++") && !Year.consume_front("gnu++")) ||
      !is_contained<StringRef>(
          {"03", "11", "14", "17", "20", "23", "0x", "1y", "1z", "2a"}, Year))
    return usageError("it takes c++03, c++11, c++14, c++17, c++20 or c++23");
  O.Standard = "c++" + Year.str();
  return success();
}

std::vector<std::string> splitWords(StringRef Text) {
  BumpPtrAllocator Allocator;
  StringSaver Saver(Allocator);
  SmallVector<const char *> Words;
  cl::TokenizeGNUCommandLine(Text.trim('"'), Saver, Words);
  return {Words.begin(), Words.end()};
}

/// Of what goes to the host compiler, device code sees the preprocessor's
/// flags and those that change the language or the layout of types.
Status hostOptions(Opts &O, StringRef Value) {
  std::vector<std::string> Words, Preprocessor;
  for (const std::string &Part : splitList(Value.trim('"')))
    append_range(Words, splitWords(Part));
  for (size_t I = 0; I < Words.size(); ++I) {
    StringRef Word = Words[I];
    bool Separate = is_contained<StringRef>(
        {"-D", "-U", "-I", "-isystem", "-include"}, Word);
    if (Separate || Word.starts_with("-D") || Word.starts_with("-U") ||
        Word.starts_with("-I") || Word.starts_with("-isystem") ||
        Word.contains("-prefix-map=") || Word.starts_with("-std="))
      Preprocessor.push_back(Words[I]);
    else if (!Word.starts_with("-W"))
      applyHostFlag(O, Word);
    if (Separate && I + 1 < Words.size())
      Preprocessor.push_back(Words[++I]);
  }
  CUDA2IR_TRY(takeCompilerFlags(Preprocessor, O));
  return success();
}

Status ptxasOptions(Opts &O, StringRef Value) {
  append_range(O.PtxasFlags, splitWords(Value));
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
  O.HostFlags.push_back("-ftemplate-depth=" + Value.str());
  return success();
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

Status dependencyTarget(Opts &O, StringRef Value) {
  O.Dependencies.Targets.push_back(Value.str());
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

constexpr Flag Table[] = {
    {"-arch --gpu-architecture --cuda-gpu-arch --offload-arch", List,
     architecture},
    {"-gencode --generate-code", Value, generateCode},
    {"--cuda-path", Value, store<&Opts::ToolkitPath>},
    {"-ccbin --compiler-bindir", Value, store<&Opts::HostCompiler>},
    {"-m --machine", Value, machine},

    {"-I* --include-path -iquote*", List, append<&Opts::IncludeDirs>},
    {"-isystem* --system-include", List, append<&Opts::SystemIncludeDirs>},
    {"-include --pre-include", List, append<&Opts::PreIncludes>},
    {"-D* --define-macro", List, macro<'D'>},
    {"-U* --undefine-macro", List, macro<'U'>},
    {"-std --std", Value, standard},
    {"-Xcompiler --compiler-options", Value, hostOptions},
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
    {"-dc --device-c -fgpu-rdc -fcuda-rdc -ewp --extensible-whole-program",
     Switch, set<&Opts::Relocatable>},
    {"-dw --device-w -fno-gpu-rdc", Switch, set<&Opts::Relocatable, false>},
    {"-restrict --restrict", Switch, set<&Opts::Restrict>},
    {"-keep-device-functions --keep-device-functions", Switch,
     set<&Opts::KeepDeviceFunctions>},
    {"-e --entries", List, append<&Opts::Kernels>},
    {"-maxrregcount --maxrregcount", Value, maxRegisters},
    {"-Xptxas --ptxas-options -Xcuda-ptxas", List, ptxasOptions},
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

    {"-o --output-file", Value, store<&Opts::Output>},
    {"-odir --output-directory", Value, store<&Opts::OutputDirectory>},
    {"-ptx --ptx", Switch, set<&Opts::Emit, OutputKind::Ptx>},
    {"-cubin --cubin", Switch, set<&Opts::Emit, OutputKind::Cubin>},
    {"-emit-llvm", Switch, set<&Opts::Emit, OutputKind::Llvm>},
    {"-S", Switch, assemblyOnly},
    {"-MD --generate-dependencies-with-compile", Switch, dependencies<true>},
    {"-MMD --generate-nonsystem-dependencies-with-compile", Switch,
     dependencies<false>},
    {"-MF* --dependency-output", Value, dependencyFile},
    {"-MT* -MQ* --dependency-target-name", Value, dependencyTarget},
    {"-MP --generate-dependency-targets", Switch, phonyTargets},
    {"-ffile-prefix-map", Value, prefixMap<true, true>},
    {"-fmacro-prefix-map", Value, prefixMap<true, false>},
    {"-fdebug-prefix-map", Value, prefixMap<false, true>},
    {"-w --disable-warnings", Switch, set<&Opts::NoWarnings>},
    {"-Werror", Switch, set<&Opts::WarningsAsErrors>},
    {"-Rpass", Value, remarks<&RemarkOptions::Passed>},
    {"-Rpass-missed", Value, remarks<&RemarkOptions::Missed>},
    {"-Rpass-analysis", Value, remarks<&RemarkOptions::Analysis>},
    {"-Wnvcc-dialect", Switch, set<&Opts::WarnDialect>},
    {"-Wno-nvcc-dialect", Switch, set<&Opts::WarnDialect, false>},

    // These steer the host side, the linker, nvcc's own messages and
    // bookkeeping, or how hard it optimises. None changes what a kernel means.
    {"-c --compile -g --debug -pg --profile -m64 --m64 -shared --shared "
     "-objtemp --objdir-as-tempdir -allow-unsupported-compiler "
     "--allow-unsupported-compiler -use-local-env --use-local-env "
     "-dlto --dlink-time-opt -lto --lto -gen-opt-lto --gen-opt-lto "
     "-noeh --no-exceptions -nohdinitlist --no-host-device-initializer-list "
     "-nohdmoveforward --no-host-device-move-forward "
     "-forward-unknown-to-host-compiler --forward-unknown-to-host-compiler "
     "-forward-unknown-to-host-linker --forward-unknown-to-host-linker "
     "-forward-unknown-opts --forward-unknown-opts -noprof --dont-use-profile "
     "-v --verbose -keep --keep -save-temps --save-temps -nodlink "
     "--no-device-link -extra-device-vectorization "
     "--extra-device-vectorization -src-in-ptx --source-in-ptx --Wreorder "
     "--Wdefault-stream-launch --Wmissing-launch-bounds "
     "--Wext-lambda-captures-this --Wno-deprecated-declarations "
     "--Wno-deprecated-gpu-targets -res-usage --resource-usage -no-compress "
     "--no-compress -err-no --display-error-number -no-err-no "
     "--no-display-error-number -jobserver --jobserver -reloc-ptx "
     "--relocatable-ptx -aug-hls --augment-host-linker-script "
     "--cuda-device-only --offload-device-only --no-cuda-version-check "
     "--offload-new-driver --no-offload-new-driver -Qunused-arguments",
     Switch, ignore},
    {"-x --x -code --gpu-code -l* --library -L* --library-path -arbin "
     "--archiver-binary -cudart --cudart -cudadevrt --cudadevrt -target-dir "
     "--target-directory -opt-info --optimization-info -Ofc --Ofast-compile "
     "-ftemplate-backtrace-limit --ftemplate-backtrace-limit -Xlinker "
     "--linker-options -Xarchive --archive-options -Xnvlink --nvlink-options "
     "-Xfatbin --fatbin-options -Xcudafe -static-global-template-stub "
     "--static-global-template-stub -device-entity-has-hidden-visibility "
     "--device-entity-has-hidden-visibility -t --threads -split-compile "
     "--split-compile -split-compile-extended --split-compile-extended "
     "-keep-dir --keep-dir -time --time -diag-error --diag-error "
     "-diag-suppress --diag-suppress -diag-warn --diag-warn -hls "
     "--host-linker-script -brief-diag --brief-diagnostics -jtd "
     "--jump-table-density -compress-mode --compress-mode -frandom-seed "
     "--frandom-seed -fdevice-time-trace --fdevice-time-trace "
     "--cuda-include-ptx --no-cuda-include-ptx",
     Value, ignore},

    {"-cuda --cuda -fatbin --fatbin -optix-ir --optix-ir -ltoir --ltoir -E "
     "--preprocess -M --generate-dependencies -MM "
     "--generate-nonsystem-dependencies -dlink --device-link -link --link "
     "-lib --lib -run --run -dryrun --dryrun -m32 --no-align-double "
     "-astoolspatch --compile-as-tools-patch -fdevice-syntax-only "
     "--fdevice-syntax-only --cuda-host-only",
     Switch, refuse},
    {"-ldir --libdevice-directory -Xcicc -sanitize --sanitize "
     "-fdevice-sanitize --fdevice-sanitize -device-stack-protector "
     "--device-stack-protector",
     Value, refuse},
};

} // namespace

ArrayRef<Flag> flagTable() { return Table; }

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

bool applyHostFlag(CompileOptions &Options, StringRef Word) {
  auto Begins = [&](ArrayRef<StringRef> Prefixes) {
    return any_of(Prefixes, [&](StringRef P) { return Word.starts_with(P); });
  };
  if (Word == "-fopenmp" || Word.starts_with("-fopenmp="))
    Options.Macros.push_back("-D_OPENMP=201511");
  else if (Word.starts_with("-Wno-"))
    Options.Disabled.push_back(Word.drop_front(5).str());
  else if (Word == "-pthread")
    Options.Macros.push_back("-D_REENTRANT");
  else if (Begins({"-funsigned-char", "-fsigned-char", "-fshort-enums",
                   "-fshort-wchar", "-fpack-struct", "-fwrapv", "-fchar8_t",
                   "-fno-char8_t", "-fno-rtti", "-fno-exceptions",
                   "-fconstexpr-depth=", "-ftemplate-depth="}))
    Options.HostFlags.push_back(Word.str());
  else
    return Begins({"-W",
                   "-pedantic",
                   "-pipe",
                   "-march=",
                   "-mtune=",
                   "-mavx",
                   "-msse",
                   "-mfma",
                   "-mf16c",
                   "-ggdb",
                   "-gdwarf",
                   "-fPI",
                   "-fpi",
                   "-fvisibility",
                   "-fdiagnostics-",
                   "-fcolor-diagnostics",
                   "-fstack-",
                   "-fexceptions",
                   "-fno-strict-aliasing",
                   "-fno-omit-frame-pointer",
                   "-ffunction-sections",
                   "-fdata-sections",
                   "-fpermissive"});
  return true;
}

} // namespace cuda2ir
