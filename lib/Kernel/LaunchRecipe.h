// How the values of a launch follow from the inputs of the host code, and what
// else the host sets for it. Whatever is certain is also in its LaunchSite.

#pragma once

#include "Support/Diagnostic.h"
#include "Support/Formula.h"

#include <array>

namespace llvm {
class LLVMContext;
class MDNode;
} // namespace llvm

namespace cuda2ir {

/// An opt-in whose amount is not known.
inline constexpr uint64_t AnyAmount = ~uint64_t(0);

/// A number or a pointer among a kernel's parameters.
struct RecipeArgument {
  uint64_t Parameter = 0;
  uint64_t Offset = 0; ///< In the parameter, if that is a struct.
  /// The number, or the bytes of the allocation that the pointer starts.
  FormulaRef Value;
  /// The same for all pointers to one allocation, and 0 for a number.
  uint64_t Allocation = 0;
};

/// What `cudaFuncSetAttribute` has set by the time of a launch.
struct OptIn {
  uint64_t Amount = 0;   ///< 0 if it set nothing.
  uint64_t LateLine = 0; ///< Of a call that comes only after the launch.
};

/// An index that the kernel computes in 32 bits, and that does not fit them.
struct IndexOverflow {
  uint64_t Largest = 0;
  bool IsSigned = true;
};

struct LaunchRecipe {
  std::array<FormulaRef, 3> Grid, Block;
  FormulaRef SharedBytes;
  std::array<FormulaRef, 3> Cluster; ///< From the launch's attributes.
  std::vector<RecipeArgument> Arguments;
  /// What the host has tested before it gets to the launch.
  std::vector<FormulaRef> Conditions;
  bool IsCooperative = false;
  OptIn Shared, LargeCluster;
  /// Its attributes may let it start before the previous kernel has ended.
  bool MayStartEarly = false;
  /// Not stored: gatherFacts finds it in the kernel's IR.
  std::optional<IndexOverflow> Overflow;

  /// Every formula but the conditions.
  std::vector<FormulaRef> values() const {
    std::vector<FormulaRef> All;
    for (const auto *Shape : {&Block, &Grid, &Cluster})
      All.insert(All.end(), Shape->begin(), Shape->end());
    All.push_back(SharedBytes);
    for (const RecipeArgument &Argument : Arguments)
      All.push_back(Argument.Value);
    return All;
  }
};

// As metadata, which docs/ir.md describes. Reading gives null for a bad shape.
llvm::MDNode *writeRecipe(llvm::LLVMContext &Context,
                          const LaunchRecipe &Recipe);
std::shared_ptr<const LaunchRecipe> readRecipe(const llvm::MDNode *Node);

} // namespace cuda2ir
