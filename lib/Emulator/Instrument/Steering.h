// A finding is only as good as the input that it rests on. Values that a kernel
// merely computes with cannot cause one; those that reach an address or a
// branch can.

#ifndef CUDA2IR_EMULATOR_INSTRUMENT_STEERING_H
#define CUDA2IR_EMULATOR_INSTRUMENT_STEERING_H

#include <set>
#include <string>

namespace llvm {
class Function;
} // namespace llvm

namespace cuda2ir::emulator {

/// Whether any of these may reach an address or a branch of a prepared kernel.
/// A pointer or a variable stands for what it holds.
bool maySteer(const llvm::Function &Kernel,
              const std::set<unsigned> &Parameters,
              const std::set<std::string> &Variables);

} // namespace cuda2ir::emulator

#endif
