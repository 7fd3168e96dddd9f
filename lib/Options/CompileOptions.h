// How to compile: what nvcc's flags and our own options say, as plain values.

#pragma once

#include "Target/Architecture.h"

#include <optional>
#include <string>
#include <vector>

namespace cuda2ir {

enum class OutputKind { Llvm, Bitcode, Ptx, Cubin };
enum class Dialect { Nvcc, Clang };

/// Who is to read the IR, as `--for` says.
struct Consumer {
  static constexpr unsigned OldestLlvm = 14, OwnLlvm = 22;
  enum KindType { Llvm, LibNvvm, Triton } Kind = Llvm;
  unsigned Release = OwnLlvm; ///< Of LLVM.

  bool isOwn() const { return Kind == Llvm && Release == OwnLlvm; }
};

/// `--use_fast_math` only moves the defaults of the other four, as in nvcc.
struct MathOptions {
  bool Fast = false;
  std::optional<bool> Ftz, PreciseDivision, PreciseSqrt, Fmad;

  bool flushesDenormals() const { return Ftz.value_or(Fast); }
  bool dividesPrecisely() const { return PreciseDivision.value_or(!Fast); }
  bool rootsPrecisely() const { return PreciseSqrt.value_or(!Fast); }
  bool contracts() const { return Fmad.value_or(true); }
};

/// `-MD` and its kin.
struct DependencyOptions {
  bool Wanted = false;
  bool SystemHeaders = true;
  bool PhonyTargets = false;
  std::string File;
  std::vector<std::string> Targets;
};

/// `-Rpass=` and its kin: each a pattern for the names of passes, or empty.
struct RemarkOptions {
  std::string Passed, Missed, Analysis;

  bool any() const { return !(Passed + Missed + Analysis).empty(); }
};

struct PrefixMap {
  std::string From, To;
  bool ForMacros, ForDebugInfo; ///< Our metadata counts as debug information.
};

/// One `-gencode`: the architecture that the source is compiled for, and those
/// of the GPUs that its PTX is then assembled for.
struct GeneratedCode {
  Architecture Virtual;
  std::vector<Architecture> Real;
};

struct CompileOptions {
  using Words = std::vector<std::string>;

  // The target.
  std::vector<Architecture> Architectures;
  bool NativeArchitecture = false;
  bool AllArchitectures = false, OnlyMajorArchitectures = false;
  // Where those came from; see ArchitectureFlags.h.
  std::string LastArchFlag;
  std::vector<GeneratedCode> Generated;
  std::vector<Architecture> CodeFlags; ///< `-code`, which goes with `-arch`.
  std::string PtxVersion;
  std::string ToolkitPath;
  std::string HostCompiler;

  // The language.
  /// Where relative paths start. Empty means the current folder.
  std::string WorkingDirectory;
  Words IncludeDirs, SystemIncludeDirs, PreIncludes;
  Words Macros;                     ///< `-DNAME=VALUE` and `-UNAME`, in order.
  std::string Standard = "gnu++17"; ///< `c++17` is the strict dialect.
  /// For the host compiler, which preprocesses device code under nvcc. They
  /// change only its macros and include folders.
  Words HostFlags;
  unsigned HostOptLevel = 0; ///< nvcc's `-O`, which follows HostFlags.
  bool ForwardsUnknownFlags = false;
  /// Clang's own flags for the language, such as `-funsigned-char`.
  Words LanguageFlags;
  unsigned TemplateDepth = 0;
  Words ClangFlags; ///< What followed `--`.
  Dialect Language = Dialect::Nvcc;
  bool ExtendedLambdas = false;
  bool RelaxedConstexpr = false;
  bool PerThreadStream = false;

  // The code.
  std::optional<unsigned> OptLevel;
  bool DeviceDebug = false;
  bool OptimizeDebug = false;
  bool LineInfo = false;
  bool Relocatable = false;
  bool ExtensibleProgram = false; ///< `-ewp`, which sets Relocatable too.
  bool Restrict = false;
  bool KeepDeviceFunctions = false;
  bool Library = false; ///< `--library`; Kernels then selects functions too.
  bool LinkLibdevice = true;
  MathOptions Math;
  Words Kernels;        ///< `--kernel` selectors; empty keeps every kernel.
  Words Instantiations; ///< Of kernel templates: `k<float, 256>`.
  bool Specialize = false;
  std::string Block, Grid; ///< `X[,Y,Z]`, to be folded into the kernels.
  std::string Passes;
  Words PassPlugins;
  Words PtxasFlags;

  // Messages and output.
  bool NoWarnings = false;
  bool WarningsAsErrors = false;
  bool WarnDialect = false;
  Words Disabled;        ///< Rules, and warnings of Clang's without their `-W`.
  Words Enabled, Errors; ///< Kinds of warning, by nvcc's names for them.
  Words IneffectiveFlags; ///< A note for each flag that does nothing.
  bool ShowPtxasMessages = false;
  bool SourceInPtx = false;
  RemarkOptions Remarks;
  bool UseCache = true;
  std::optional<OutputKind> Emit;
  /// The first form of the code that anybody gets to see. Work that shows only
  /// in an earlier form can be left out.
  OutputKind FirstShown = OutputKind::Llvm;
  Consumer For;
  std::string Output, OutputDirectory;
  DependencyOptions Dependencies;
  std::vector<PrefixMap> PrefixMaps;

  /// A path as the output shows it. The last map that fits applies.
  std::string shownPath(const std::string &Path) const {
    for (auto Map = PrefixMaps.rbegin(); Map != PrefixMaps.rend(); ++Map)
      if (Map->ForDebugInfo && Path.starts_with(Map->From))
        return Map->To + Path.substr(Map->From.size());
    return Path;
  }

  bool showsIr() const {
    return FirstShown < OutputKind::Ptx || !Passes.empty() ||
           !PassPlugins.empty();
  }

  unsigned optLevel() const {
    return OptLevel.value_or(DeviceDebug && !OptimizeDebug ? 0 : 3);
  }
};

} // namespace cuda2ir
