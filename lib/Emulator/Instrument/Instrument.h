// Turns a prepared kernel into host code. The steps refer to a model
// EmulatedGpu and to host functions by their addresses, and passGpuAsArgument
// then removes every such address.

#pragma once

#include "Emulator/Execution/EmulatedGpu.h"
#include "Emulator/Execution/HostFunctions.h"
#include "Emulator/Execution/Launch.h"
#include "Emulator/Instrument/HostCall.h"
#include "Emulator/Instrument/LocationTable.h"

namespace llvm {
class LoopInfo;
} // namespace llvm

namespace cuda2ir::emulator {

struct TracedBlock;

struct Instrumentation {
  EmulatedGpu &Gpu; ///< The model, which never runs.
  LocationTable Locations;
  bool IsObserved = false;     ///< Whether observers must see every access.
  bool InlinesLookups = false; ///< Of addresses: faster, but larger.
  bool IsOptimized = false;    ///< As in CompileSettings.
  std::vector<Variable> Variables;
  /// As in CompileSettings.
  const std::map<std::string, unsigned> *ProgramVariables = nullptr;
  bool AreBlocksIndependent = true; ///< As in KernelCode.

  /// The address of the member of Registers at Offset.
  llvm::Constant *registerAt(llvm::IRBuilder<> &B, size_t Offset) const {
    return hostAddress(B, reinterpret_cast<char *>(&Gpu.Threads.Regs) + Offset);
  }
  static llvm::Constant *keep(llvm::IRBuilder<> &B, llvm::StringRef Text) {
    return B.CreateGlobalString(Text);
  }
  /// Calls a function that takes the EmulatedGpu first.
  template <class F>
  llvm::CallInst *call(llvm::IRBuilder<> &B, F *Function,
                       llvm::SmallVector<llvm::Value *> Arguments = {}) {
    Arguments.insert(Arguments.begin(), hostAddress(B, &Gpu));
    return callHost(B, Function, Arguments);
  }
};

/// Access::Polls or Access::Updates, if the code around a load or store says
/// so.
uint32_t idiomFlags(llvm::Instruction &I, const llvm::LoopInfo &Loops);

/// Marks the loads that get Access::Unraced.
constexpr char UnracedMetadata[] = "cuda2ir.unraced";
// Call these two before any step below.
WrittenPointers findWrittenPointers(const llvm::Function &Kernel);
void tagUnracedSharedReads(llvm::Function &Kernel);

/// Makes the code report each use of an undefined value. Call it first.
void carryMarks(llvm::Module &M, Instrumentation &With);

/// Makes the code report each basic block, by its index in the result.
std::vector<TracedBlock> traceBlocks(llvm::Function &Kernel,
                                     Instrumentation &With);

/// What findings call a variable: its name without its scope.
std::string variableName(llvm::StringRef Symbol);

/// Gives variables their addresses, and sends every access through them.
Status instrumentMemory(llvm::Module &M, Instrumentation &With);

/// Lowers special registers, barriers, warp operations and the C library, and
/// bounds loops and recursion. Any other call ends the launch, by its name.
/// The kernel's own loops are left to loopOverThreads.
void instrumentThreads(llvm::Module &M, Instrumentation &With);
/// Makes the function's loops count towards Scheduler::tick.
void countIterations(llvm::Function &F, Instrumentation &With);

/// Gives every function the EmulatedGpu as its first argument, through which it
/// then reaches the GPU's members and hostFunctions(). Call it last.
void passGpuAsArgument(llvm::Module &M, const EmulatedGpu &Model);

} // namespace cuda2ir::emulator
