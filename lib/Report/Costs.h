// What each source line of a kernel costs, and what to do about it.

#pragma once

#include "Bundle/Bundle.h"

#include <map>

namespace cuda2ir {

struct SourceLine {
  std::string File;
  unsigned Line = 0;

  auto operator<=>(const SourceLine &) const = default;
};

/// A request is one load or store of a warp. Its units are sectors of 32 bytes
/// in global memory, and passes over the banks in shared memory.
struct Traffic {
  uint64_t Requests = 0, Units = 0;
  uint64_t Ideal = 0; ///< The fewest units that could carry the same bytes.
};

struct LineCosts {
  // From a run. Each counts warps, and not threads.
  uint64_t Executions = 0;   ///< Of the line's most frequent instruction.
  uint64_t Instructions = 0; ///< Of the IR.
  /// Summed over those instructions. A lane that has ended does not wait.
  uint64_t ActiveLanes = 0, WaitingLanes = 0;
  Traffic GlobalLoads, GlobalStores, SharedLoads, SharedStores;

  // From the code alone.
  bool UsesDouble = false; ///< On `float` values, for a `float` result.
  unsigned SpillInstructions = 0;
  bool UsesLocalMemory = false; ///< Other than for spills.

  double activeLanes() const { return double(ActiveLanes) / Instructions; }
};

struct CountedRun {
  Dim3 Grid, Block;
  uint64_t Blocks = 0;  ///< How many of the grid's were counted.
  std::string Invented; ///< The part of the input that we made up, as options.
  std::string Problem;  ///< Why the counts are partial or missing, or empty.
};

struct KernelCosts {
  std::optional<CountedRun> Run;
  std::map<SourceLine, LineCosts> Lines;
};

struct Advice {
  /// `uncoalesced`, `bank-conflict`, `divergence`, `double`, `spill` or
  /// `local-memory`.
  std::string Cause;
  std::string Message;
  bool IsCounted = false; ///< Whether it rests on the run.
};

/// Only for the lines that have any.
std::map<SourceLine, std::vector<Advice>> adviceFor(const KernelCosts &Costs);

} // namespace cuda2ir
