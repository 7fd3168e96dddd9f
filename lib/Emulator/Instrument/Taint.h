// Taint analysis of a kernel's inputs. A synthetic input can cause a false
// finding only if it reaches an address or a branch. One that the kernel merely
// computes with cannot.

#ifndef CUDA2IR_EMULATOR_INSTRUMENT_TAINT_H
#define CUDA2IR_EMULATOR_INSTRUMENT_TAINT_H

#include <set>
#include <string>

namespace llvm {
class Function;
} // namespace llvm

namespace cuda2ir::emulator {

/// Whether any of these may reach an address or a branch of a prepared kernel.
/// A pointer or a variable stands for what it holds.
bool reachesAddressOrBranch(const llvm::Function &Kernel,
                            const std::set<unsigned> &Parameters,
                            const std::set<std::string> &Variables);

} // namespace cuda2ir::emulator

#endif
