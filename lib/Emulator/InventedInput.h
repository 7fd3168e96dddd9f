// Which parts of a run `validate` has made up, and where in the kernel they may
// lead.

#pragma once

#include "Emulator/Checks/Checks.h"
#include "Emulator/Instrument/LocationTable.h"
#include "Kernel/KernelFacts.h"

#include <set>

namespace cuda2ir::emulator {

struct InventedInput {
  static InventedInput find(const KernelRun &Run, const KernelFacts &Kernel,
                            const OptionList &Given,
                            const llvm::Module &Reference,
                            LocationTable Locations);

  bool Grid = false, Block = false, SharedBytes = false;
  /// The names of the arguments whose value or length is invented, and of the
  /// buffers whose contents are.
  std::set<std::string> Arguments, Contents;
  /// Whether invented numbers, the contents of buffers, or either, may decide
  /// an address or a branch.
  bool NumbersSteer = true, ContentsSteer = true, AnySteers = true;
  /// The files and lines of accesses that overlap if an invented stride is too
  /// short, or invented indices repeat.
  std::set<std::pair<std::string, unsigned>> MayOverlap;

  bool hasShape() const { return Grid || Block; }
};

} // namespace cuda2ir::emulator
