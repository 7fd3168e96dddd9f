// Judges one launch from what it did to memory. An allocation has no type, but
// a typed pointer into it gives one to the bytes from there to the next such
// pointer. All other bytes must be equal.

#pragma once

#include "Inject/Outcome.h"

#include <map>

namespace cuda2ir {

/// The name and the element type of a pointer or a variable.
struct TypedAddress {
  std::string Name;
  ElementLayout Element; ///< No members if the type is not known.
};

/// An allocation or a variable that either kernel changed.
struct ChangedRegion {
  std::map<uint64_t, TypedAddress> Types; ///< By offset.
  std::string_view Before, Ours, Reference;
  /// Whether the original left different bytes here from run to run.
  bool Unstable = false;
};

LaunchOutcome judgeLaunch(const std::vector<ChangedRegion> &Regions,
                          const Tolerances &Tolerance, bool UsesAtomics);

} // namespace cuda2ir
