// A launch of a kernel that the front end found in host code, as plain values.
// Nothing here is a guess: a value is either certain, or only its source text.

#pragma once

#include "Support/Diagnostic.h"
#include "Target/Sides.h"

#include <memory>
#include <optional>

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace cuda2ir {

/// `X[,Y[,Z]]`, with no side zero.
std::optional<Sides> parseSides(std::string_view Text);

struct LaunchShape {
  std::array<std::optional<uint64_t>, 3> Known;
  std::string Text;      ///< As written at the launch.
  SourcePosition Origin; ///< Of the variable that holds it, if one does.

  /// Only if all three are known.
  std::optional<Sides> sides() const {
    if (!Known[0] || !Known[1] || !Known[2])
      return std::nullopt;
    return Sides{*Known[0], *Known[1], *Known[2]};
  }
};

struct LaunchArgument {
  std::string Value; ///< A number as `--arg` takes it, or empty if unknown.
  std::string Text;
};

/// A side of the grid that is the quotient of a division with a remainder.
struct Truncation {
  unsigned Axis = 0;
  uint64_t Dividend = 0, Divisor = 0;
};

struct LaunchRecipe;

struct LaunchSite {
  std::string Symbol; ///< The kernel's.
  SourcePosition Position;
  LaunchShape Grid, Block;
  std::optional<uint64_t> SharedBytes; ///< Dynamic.
  std::string SharedText;
  /// One for each parameter, or none if they could not be read.
  std::vector<LaunchArgument> Arguments;
  std::vector<Truncation> Truncations;
  /// An extended launch, whose attributes may give a cluster's shape.
  bool MaySetCluster = false;
  /// The host first holds one of these numbers against a limit that we do not
  /// know, so it may never make this launch.
  bool Guarded = false;
  /// How its values follow from the host's inputs. Older IR has none.
  std::shared_ptr<const LaunchRecipe> Recipe;
};

/// What the host code does with a kernel, besides the launches that we read.
struct HostUse {
  /// Why there may be other launches in this file; empty if there are none.
  std::string Escape;
  /// The most dynamic shared memory that the host opts in to; 0 if it never
  /// does, and the largest number if it may and the amount is unknown.
  uint64_t SharedOptIn = 0;
};

// These travel as metadata, which docs/ir.md describes.
void addLaunch(llvm::Module &M, const LaunchSite &Site);
std::vector<LaunchSite> readLaunches(const llvm::Module &M);
void clearLaunches(llvm::Module &M);
void setHostUse(llvm::Function &Kernel, const HostUse &Use);
HostUse readHostUse(const llvm::Function &Kernel);

} // namespace cuda2ir
