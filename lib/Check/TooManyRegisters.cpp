// With 128 registers for each thread of k:
// Before:  k<<<1, 1024>>>();
// After:   k<<<2, 512>>>();

#include "Check/Checks.h"

namespace cuda2ir {

void rules::checkTooManyRegisters(Launch &L) {
  if (!L.hasPlainBlock() || !L.Kernel.Resources ||
      L.breaks(Rule::BlockTooLarge) || L.breaks(Rule::ExceedsLaunchBounds))
    return;
  uint64_t Registers = L.Kernel.Resources->Registers;
  uint64_t Most = L.Limit.threadsForRegisters(Registers);
  if (L.minThreads() > Most)
    L.report(
        Rule::TooManyRegisters,
        formatv("{0}; ptxas gives each {1} registers, so the {2} of {3} hold "
                "at most {4} threads",
                L.describeBlock(), Registers, L.Limit.RegistersPerBlock, L.Arch,
                Most),
        formatv(
            "use a smaller block, or declare the kernel __launch_bounds__({0})",
            L.minThreads()),
        &L.Site.Block);
}

} // namespace cuda2ir
