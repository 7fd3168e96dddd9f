// Compiles a kernel as a variant. Before the optimiser, each version of the
// kernel becomes a kernel of its own, with private copies of its callees and
// shared variables. So every pass treats it like any kernel, and the rest of
// the module is optimised as without it. Afterwards the versions become the
// body of the kernel, behind the tests that choose among them.

#pragma once

#include "Kernel/Variant.h"

#include "llvm/ADT/ArrayRef.h"

namespace llvm {
class Function;
class Loop;
struct LoopStandardAnalysisResults;
class Module;
class PassInstrumentationCallbacks;
} // namespace llvm

namespace cuda2ir {

struct KernelVariant {
  std::string Symbol;
  Variant How;
  std::vector<ArgumentPart> Parts; ///< All that the cases name, and maybe more.

  const ArgumentPart &part(const std::string &Name) const;
  /// The version for a case, or with the number of cases, the general one.
  std::string versionName(size_t Case) const {
    return Symbol + ".version" + std::to_string(Case);
  }
};

/// Runs before the optimiser.
void addVersions(llvm::Module &M, const KernelVariant &Kernel);
/// Runs after the optimiser. It may leave functions and variables unused.
void joinVersions(llvm::Module &M, const KernelVariant &Kernel);

/// The same for a kernel that has not changed, in any file or folder. The
/// module must not have been optimised.
std::string hashOfKernel(const llvm::Function &Kernel);

/// Keeps our loop passes off the functions that have NoLoopPassesAttribute.
void honourLoopSettings(llvm::PassInstrumentationCallbacks &Callbacks);

/// Loop-hint passes for UnrollAttribute. The first runs early enough for the
/// unrolled code to be simplified, and the second before the last unroller.
void applyFullUnrolling(llvm::Loop &L,
                        llvm::LoopStandardAnalysisResults &Analyses);
void applyUnrollCount(llvm::Loop &L,
                      llvm::LoopStandardAnalysisResults &Analyses);

/// `foldGeometry` for one kernel.
void foldGeometryOf(llvm::Function &Kernel);

/// Marks a version, and its copies of functions. On a kernel's only version its
/// value is the kernel's symbol, whose launches the version may expect.
inline constexpr char VersionAttribute[] = "cuda2ir.version";
inline constexpr char UnrollAttribute[] = "cuda2ir.unroll";
inline constexpr char NoLoopPassesAttribute[] = "cuda2ir.no-loop-passes";
inline constexpr char SpillToSharedAttribute[] = "cuda2ir.spill-to-shared";

} // namespace cuda2ir
