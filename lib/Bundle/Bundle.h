// A bundle is a whole validation job as plain values: pairs of PTX texts, ours
// and a reference, and for each pair the launches to try. It holds recipes for
// the input, not the input, so it stays small and any machine can run it.
// A tuning job has no reference, and other shapes to try for each launch.
// docs/formats.md describes it on disk.

#pragma once

#include "Bundle/Scalar.h"
#include "Support/Result.h"

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace cuda2ir {

/// The most that the buffers of one run may take together.
constexpr uint64_t MaxRunBytes = uint64_t(4) << 30;
/// The most that any GPU accepts for the parameters of one kernel.
constexpr uint64_t MaxParameterBytes = 32764;

struct Dim3 {
  uint32_t X = 1, Y = 1, Z = 1;

  bool operator==(const Dim3 &) const = default;
};

/// `16 x 16 x 1`
std::string formatDim3(Dim3 Sides);

struct Geometry {
  Dim3 Grid, Block;
  uint32_t SharedBytes = 0;

  bool operator==(const Geometry &) const = default;
};

/// A scalar, or an array of Count scalars, within one element of a buffer.
struct ElementMember {
  std::string Path; ///< `.pos.x`; empty when the element is the scalar.
  uint64_t Offset = 0;
  ScalarType Type = ScalarType::U8;
  uint64_t Count = 1;

  bool operator==(const ElementMember &) const = default;
};

/// Members are sorted by offset. Bytes that no member covers are padding.
struct ElementLayout {
  uint64_t Size = 0;
  std::vector<ElementMember> Members;

  bool operator==(const ElementLayout &) const = default;
};

bool holdsFloats(const ElementLayout &Element);
uint64_t countScalars(const ElementLayout &Element);

struct FillRange {
  double Low = 0, High = 0; ///< Both included.

  bool operator==(const FillRange &) const = default;
};

struct FillRecipe {
  enum KindType { Zeros, Iota, Random, Data };
  KindType Kind = Random;
  std::optional<FillRange> Range; ///< For Random; else it follows the type.
  std::string Bytes;              ///< For Data.
  uint64_t NanPeriod = 0; ///< For Random: about one float in so many is NaN.

  bool operator==(const FillRecipe &) const = default;
};

struct BufferSpec {
  std::string Name; ///< Unique in its run; it also seeds the buffer.
  ElementLayout Element;
  uint64_t Count = 0;
  FillRecipe Fill;
  /// If set, the buffer is this variable of both modules.
  std::string Symbol;
  std::string Expected;   ///< If not empty, what the kernel must leave in it.
  bool IsIgnored = false; ///< It is set and saved, but never compared.
  /// The reference has no such variable, as with the counter of a pass.
  bool IsOnlyOurs = false;
  /// Its length was worked out from the grid. This is not stored.
  bool FollowsGrid = false;

  uint64_t bytes() const { return Element.Size * Count; }
  bool operator==(const BufferSpec &) const = default;
};

/// Eight bytes of a parameter that receive a buffer's address.
struct PointerPatch {
  uint64_t Offset = 0;
  uint64_t Buffer = 0; ///< An index into the run's buffers.
  uint64_t Start = 0;  ///< The address is this many bytes into the buffer.
  /// If set, the bytes receive a texture object over the buffer instead, which
  /// this describes (see Texture.h).
  std::string Texture;

  bool operator==(const PointerPatch &) const = default;
};

struct RunParameter {
  std::string Name;
  std::string Bytes;
  std::vector<PointerPatch> Pointers;

  bool operator==(const RunParameter &) const = default;
};

/// One that is unset takes the default for each value's type.
struct Tolerances {
  std::optional<double> Relative, Absolute;

  bool operator==(const Tolerances &) const = default;
};

/// Options of `validate` with their values: `{"--grid", "4"}`.
using OptionList = std::vector<std::pair<std::string, std::string>>;

/// Quoted for a shell.
std::string formatOptions(const OptionList &Options);

/// The options of ptxas that the driver takes too. Unset means the default.
struct AssemblerOptions {
  std::optional<uint32_t> MaxRegisters, OptLevel, MaxThreads, MinBlocks;
  std::optional<uint32_t> CachesInL1; ///< 1 for `-dlcm=ca`, and 0 for `cg`.

  bool operator==(const AssemblerOptions &) const = default;
};

struct KernelRun {
  std::string Kernel; ///< The name that people read.
  std::string Symbol;
  /// The reference's entry, if not Symbol. Compilers differ on how they name a
  /// kernel in an anonymous namespace.
  std::string ReferenceSymbol;
  /// If set, nothing below counts and the verdict is `inconclusive`.
  std::string SkipReason;

  Dim3 Grid, Block;
  uint32_t SharedBytes = 0;
  uint64_t Seed = 0;
  Tolerances Tolerance;
  std::vector<RunParameter> Parameters;
  std::vector<BufferSpec> Buffers;
  /// Tells people which launch this is, where a kernel has several: `line 12`.
  std::string Label;
  std::vector<Geometry> Trials; ///< What a tuning job times.
  /// Whether we made up some of the input, so that it may not suit the kernel.
  /// Messages and the manifest call such input "invented".
  bool IsSynthetic = false;
  OptionList Options; ///< The options that repeat this run.
  /// Other synthetic inputs to try in turn. They have none of their own.
  std::vector<KernelRun> Alternatives;
  /// Marks an alternative that is built to expose one kind of miscompile. It
  /// runs even after the other inputs match. Probes come last.
  bool IsProbe = false;
  /// Those of Options that the host code states, or that follow from it.
  OptionList FromHost;
  /// All blocks run at once, so that they may wait for each other.
  bool IsCooperative = false;
  /// The blocks of a cluster, if the launch and not the kernel gives them.
  std::optional<Dim3> Cluster;
  AssemblerOptions Assembler;
  /// The same launch on other sizes, from which the CPU learns how long the
  /// buffers must be. They are not validated, and not stored.
  std::vector<KernelRun> Samples;

  /// Set if the reference is another kernel, which has a launch of its own.
  std::optional<Geometry> ReferenceLaunch;
  /// False if neither the user nor the host code gave us a launch.
  bool LaunchIsKnown = true;

  /// This run as the reference must make it.
  KernelRun referenceSide() const;
  /// The run itself, and then its alternatives.
  const KernelRun &input(size_t Index) const {
    return Index ? Alternatives[Index - 1] : *this;
  }

  const std::string &referenceEntry() const {
    return ReferenceSymbol.empty() ? Symbol : ReferenceSymbol;
  }
  Geometry geometry() const { return {Grid, Block, SharedBytes}; }
  void setGeometry(const Geometry &Launch) {
    Grid = Launch.Grid;
    Block = Launch.Block;
    SharedBytes = Launch.SharedBytes;
  }
  bool operator==(const KernelRun &) const = default;
};

/// One source file, compiled twice.
struct BundleModule {
  std::string Source;       ///< The file's name, for reports only.
  std::string Architecture; ///< `sm_90`, for reports only.
  std::string Ptx;
  std::string ReferenceName = "nvcc";
  std::string ReferencePtx;
  std::vector<KernelRun> Runs;

  bool operator==(const BundleModule &) const = default;
};

struct Bundle {
  std::string Producer; ///< `cuda2ir 0.1.0`
  std::vector<BundleModule> Modules;
  enum TaskType { Validate, Tune } Task = Validate;

  bool operator==(const Bundle &) const = default;
};

/// Whether the values agree with each other and keep to the limits. Code that
/// makes inputs, launches or compares relies on it.
Status checkRun(const KernelRun &Run);
Status checkBundle(const Bundle &Job);

/// Drops the runs of other kernels. Selector is a symbol, or a name with or
/// without its namespaces and template arguments.
Status keepKernel(Bundle &Job, const std::string &Selector);

Result<Bundle> readBundle(const std::filesystem::path &Folder);

/// Writes all or nothing. Folder may be missing, empty or an earlier bundle.
Status writeBundle(const Bundle &Job, const std::filesystem::path &Folder);

} // namespace cuda2ir
