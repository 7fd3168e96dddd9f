// Cuts one kernel out of a module, and optimises it lightly: calls are inlined
// and variables go to registers, and every other access stays as it was
// written.

#pragma once

#include "Support/Result.h"

#include <memory>
#include <set>
#include <string>

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace cuda2ir::emulator {

/// Nothing is passed `byval` afterwards, and what inline PTX we know is IR.
Result<std::unique_ptr<llvm::Module>> prepareKernel(const llvm::Module &Whole,
                                                    const std::string &Symbol);

/// Marks the kernel's own indirect calls. Those of HostCall.h are indirect too.
constexpr char IndirectAttribute[] = "cuda2ir.indirect";
/// Marks the parameters of the kernel that were `byval`, with their size.
constexpr char CopiedAttribute[] = "cuda2ir.copied";

/// Whether any of these may reach an address or a branch of a prepared kernel.
/// A pointer or a variable stands for what it holds.
bool reachesAddressOrBranch(const llvm::Function &Kernel,
                            const std::set<unsigned> &Parameters,
                            const std::set<std::string> &Variables);

} // namespace cuda2ir::emulator
