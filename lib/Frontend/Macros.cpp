// The macros that device code sees before any of the user's: the host
// compiler's, then nvcc's.

#include "Frontend/Invocation.h"

#include "Frontend/HostCompiler.h"

#include "clang/Frontend/CompilerInvocation.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/Support/Path.h"

#include <set>

using namespace llvm;

namespace cuda2ir {
namespace {

/// Each is `-DNAME=VALUE` or `-UNAME`.
using Strings = std::vector<std::string>;

bool beginsWithAny(StringRef Name, ArrayRef<StringRef> Prefixes) {
  return any_of(Prefixes, [&](StringRef P) { return Name.starts_with(P); });
}

/// Libraries use `_Float32` and its kin wherever these are defined.
bool describesTypeThatClangLacks(StringRef Name) {
  return beginsWithAny(Name,
                       {"__FLT32", "__FLT64", "__FLT128", "__BFLT16", "__DEC32",
                        "__DEC64", "__DEC128", "__STDCPP_FLOAT",
                        "__STDCPP_BFLOAT", "__SIZEOF_FLOAT80__"});
}

/// Clang defines these for the language, even when told to define no others.
bool isAlwaysDefined(StringRef Name) {
  return beginsWithAny(Name, {"__STDC__", "__STDC_HOSTED__", "__STDC_UTF_",
                              "__STDC_EMBED_", "__STDCPP_THREADS__",
                              "__STDCPP_DEFAULT_NEW_ALIGNMENT__",
                              "__FLT_EVAL_METHOD__", "__has_"});
}

/// Our `long double` is a `double`, and libraries check the two against each
/// other.
std::string longDoubleMacro(StringRef Name) {
  std::string OfDouble = "__DBL_" + Name.drop_front(strlen("__LDBL_")).str();
  bool IsValue = Name.ends_with("_MAX__") || Name.ends_with("_MIN__") ||
                 Name.ends_with("_EPSILON__");
  return Name.str() + "=" +
         (IsValue ? "((long double)" + OfDouble + ")" : OfDouble);
}

/// Removes the `__has_...` operators by which code would take us for Clang.
Strings withoutClangsOperators(const HostEnvironment &Host) {
  unsigned Gcc = 0;
  for (StringRef Macro : Host.Macros) {
    if (Macro.starts_with("__clang__="))
      return {};
    if (Macro.consume_front("__GNUC__="))
      Macro.getAsInteger(10, Gcc);
  }
  Strings Names = {"__has_warning", "__is_identifier",
                   "__has_declspec_attribute", "__has_constexpr_builtin"};
  if (Gcc < 14)
    append_values(Names, "__has_feature", "__has_extension");
  // A precompiled header forgets that a built-in macro was undefined, so define
  // each as an ordinary macro and undefine that.
  Strings Macros;
  for (const std::string &Name : Names)
    append_values(Macros, "-U" + Name, "-D" + Name, "-U" + Name);
  return Macros;
}

Strings hostMacros(const HostEnvironment &Host) {
  Strings Macros = withoutClangsOperators(Host);
  Macros.push_back("-U__cplusplus");
  for (StringRef Macro : Host.Macros) {
    StringRef Name = Macro.split('=').first;
    if (Name.starts_with("__LDBL_"))
      Macros.push_back("-D" + longDoubleMacro(Name));
    else if (Name == "__SIZEOF_LONG_DOUBLE__")
      Macros.push_back("-D__SIZEOF_LONG_DOUBLE__=__SIZEOF_DOUBLE__");
    else if (!describesTypeThatClangLacks(Name) && !isAlwaysDefined(Name))
      Macros.push_back(("-D" + Macro).str());
  }
  return Macros;
}

/// GCC's C++ library is in a folder that is named for GCC's version.
Strings macrosLikeGcc(const CompileOptions &Options, StringRef CxxLibrary) {
  Strings Macros;
  if (VersionTuple Gcc; !Gcc.tryParse(sys::path::filename(CxxLibrary))) {
    for (const char *Name :
         {"__clang__", "__clang_major__", "__clang_minor__",
          "__clang_patchlevel__", "__clang_version__", "__llvm__"})
      Macros.push_back("-U" + std::string(Name));
    for (auto [Name, Value] :
         {std::pair("__GNUC__", Gcc.getMajor()),
          {"__GNUG__", Gcc.getMajor()},
          {"__GNUC_MINOR__", Gcc.getMinor().value_or(1)},
          {"__GNUC_PATCHLEVEL__", Gcc.getSubminor().value_or(0)}})
      append_values(Macros, "-U" + std::string(Name),
                    "-D" + std::string(Name) + "=" + std::to_string(Value));
  }
  if (!Options.Standard.starts_with("gnu"))
    append_values(Macros, "-Uunix", "-Ulinux", "-U__GLIBCXX_TYPE_INT_N_0",
                  "-U__GLIBCXX_BITSIZE_INT_N_0", "-D__STRICT_ANSI__");
  if (Options.HostOptLevel)
    append_values(Macros, "-U__NO_INLINE__", "-D__OPTIMIZE__");
  for (StringRef Flag : Options.HostFlags) {
    if (Flag.split('=').first == "-fopenmp")
      Macros.push_back("-D_OPENMP=201511");
    if (Flag == "-pthread")
      Macros.push_back("-D_REENTRANT");
  }
  return Macros;
}

Strings nvccMacros(const CompileOptions &Options, const Target &For) {
  std::string Arch = std::to_string(For.Arch.Number * 10);
  std::string Major = std::to_string(For.Kit.Cuda / 10);
  std::string Minor = std::to_string(For.Kit.Cuda % 10);
  std::set<unsigned> Numbers = {For.Arch.Number};
  for (Architecture Other : Options.Architectures)
    Numbers.insert(Other.Number);
  std::string List;
  for (unsigned Number : Numbers)
    List += (List.empty() ? "" : ",") + std::to_string(Number * 10);

  // Clang's own CUDA macros would make libraries take their paths for Clang.
  Strings Macros = {"-U__CUDA__",
                    "-U__NVPTX__",
                    "-U__PTX__",
                    "-U__CLANG_RDC__",
                    "-D__CUDACC__",
                    "-D__NVCC__",
                    "-D__CUDA2IR__",
                    "-DCUDA_DOUBLE_MATH_FUNCTIONS",
                    "-D__NVCC_DIAG_PRAGMA_SUPPORT__",
                    "-U__CUDA_ARCH__",
                    "-D__CUDA_ARCH__=" + Arch,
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
  When(Options.Relocatable,
       Options.ExtensibleProgram ? "__CUDACC_EWP__" : "__CUDACC_RDC__");
  When(Options.DeviceDebug && !Options.OptimizeDebug, "__CUDACC_DEBUG__");
  When(Options.ExtendedLambdas, "__CUDACC_EXTENDED_LAMBDA__");
  When(Options.RelaxedConstexpr, "__CUDACC_RELAXED_CONSTEXPR__");
  When(Options.PerThreadStream, "CUDA_API_PER_THREAD_DEFAULT_STREAM");
  return Macros;
}

} // namespace

void predefineMacros(clang::CompilerInvocation &Invocation,
                     const CompileOptions &Options, const Target &For,
                     const std::string &CxxLibrary) {
  Strings Macros =
      For.Host ? hostMacros(*For.Host) : macrosLikeGcc(Options, CxxLibrary);
  append_range(Macros, nvccMacros(Options, For));
  Invocation.getPreprocessorOpts().UsePredefines = !For.Host;
  addMacros(Invocation, Macros);
}

} // namespace cuda2ir
