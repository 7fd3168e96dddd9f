// Cuts one kernel out of a module, and optimises it lightly: calls are inlined
// and variables go to registers, and every other access stays as it was
// written.

#pragma once

#include "Support/Result.h"

#include "llvm/ADT/SetVector.h"

#include <memory>
#include <set>
#include <string>
#include <vector>

namespace llvm {
class Constant;
class Function;
class Instruction;
class Module;
} // namespace llvm

namespace cuda2ir::emulator {

class LocationTable;

/// The kernel, and the functions and variables that it may use.
llvm::SetVector<const llvm::Constant *>
reachedFrom(const llvm::Function &Kernel);

/// Nothing is passed `byval` afterwards, and what inline PTX we know is IR.
/// With ForChecks, library code is inlined into the user's, and the two kinds
/// of metadata below are added.
Result<std::unique_ptr<llvm::Module>>
prepareKernel(const llvm::Module &Whole, const std::string &Symbol,
              const LocationTable *ForChecks = nullptr);

/// Marks the instruction that stands for a variable's value before it is set,
/// with the variable's name.
constexpr char UnsetMetadata[] = "cuda2ir.unset";
/// Marks the writes and the `or`s that the source has. SROA makes others when
/// it takes a struct apart.
constexpr char WrittenMetadata[] = "cuda2ir.written";

/// Marks the kernel's own indirect calls. Those of HostCall.h are indirect too.
constexpr char IndirectAttribute[] = "cuda2ir.indirect";
/// Marks the parameters of the kernel that were `byval`, with their size.
constexpr char CopiedAttribute[] = "cuda2ir.copied";

/// Whether any of these may reach an address or a branch of a prepared kernel.
/// A pointer or a variable stands for what it holds.
bool reachesAddressOrBranch(const llvm::Function &Kernel,
                            const std::set<unsigned> &Parameters,
                            const std::set<std::string> &Variables);

/// The accesses whose address has a product with one of these integers in it.
std::vector<const llvm::Instruction *>
stridedAccesses(const llvm::Function &Kernel,
                const std::set<unsigned> &Parameters);

/// The writes at an index that comes from one of these buffers. An update, as
/// in a histogram, is left out, since it expects indices to repeat.
std::vector<const llvm::Instruction *>
scatteredWrites(const llvm::Function &Kernel,
                const std::set<unsigned> &Parameters);

} // namespace cuda2ir::emulator
