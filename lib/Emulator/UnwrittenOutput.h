// unwritten-output: the grid is too small for the work that the kernel was
// given. That a buffer is partly unwritten says little, since it may just be
// larger than needed. So the kernel runs again, to see what more blocks would
// do.

#pragma once

#include "Emulator/Checks/Checks.h"
#include "Emulator/CompiledKernel.h"
#include "Kernel/KernelFacts.h"

namespace cuda2ir::emulator {

/// Records which bytes of each buffer a launch writes.
class WrittenBytes final : public Observer {
public:
  bool watches(Object::KindType Kind, bool Writes) const override {
    return Writes && Kind == Object::Buffer;
  }
  void access(const Access &Current) override;
  bool allowsShortcut(const Access &Done, Records &Of) override;

  /// By the object's Id, a 1 for each such byte. Empty if nothing was written.
  std::vector<std::vector<char>> Buffers;
};

/// Reports a byte that Run left unwritten and one more block would write, if
/// the kernel's own test or the buffer's size shows that it was meant to be.
void findUnwrittenOutput(CompiledKernel &Compiled, const KernelFacts &Kernel,
                         const KernelRun &Run, const WrittenBytes &Written,
                         double Seconds, Findings &Found);

} // namespace cuda2ir::emulator
