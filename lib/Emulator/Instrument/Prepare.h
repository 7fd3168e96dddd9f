// Cuts one kernel out of a module, and optimises it lightly: calls are inlined
// and variables go to registers, and every other access stays as it was
// written.

#ifndef CUDA2IR_EMULATOR_INSTRUMENT_PREPARE_H
#define CUDA2IR_EMULATOR_INSTRUMENT_PREPARE_H

#include "Support/Result.h"

#include <memory>

namespace llvm {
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

} // namespace cuda2ir::emulator

#endif
