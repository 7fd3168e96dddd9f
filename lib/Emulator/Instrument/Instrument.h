// Turns a prepared kernel into host code that runs on one EmulatedGpu, whose
// address it holds.

#pragma once

#include "Emulator/Execution/EmulatedGpu.h"
#include "Emulator/Execution/Locations.h"
#include "Emulator/Instrument/HostCall.h"

namespace llvm {
class LoopInfo;
} // namespace llvm

namespace cuda2ir::emulator {

/// A variable of the module.
struct Variable {
  Object::KindType Kind;
  std::string Symbol, Name;
  uint64_t Start = 0, Size = 0;
  std::string ImageSymbol; ///< Names its initial value, unless that is zero.
};

/// What the code refers to, which must last as long as the code does.
struct Instrumentation {
  EmulatedGpu &Gpu;
  LocationTable Locations;
  bool IsObserved = false;     ///< Whether observers must see every access.
  bool InlinesLookups = false; ///< Of addresses: faster, but larger.
  bool IsOptimized = false;    ///< As in CompileSettings.
  std::vector<Variable> Variables;
  std::deque<StaticAccess> Accesses;
  std::deque<std::string> Texts;

  llvm::Constant *keep(llvm::IRBuilder<> &B, std::string Text) {
    return hostAddress(B, Texts.emplace_back(std::move(Text)).c_str());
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

/// Makes the code report each use of an undefined value. Call it first.
void carryMarks(llvm::Module &M, Instrumentation &With);

/// Gives variables their addresses, and sends every access through them.
Status instrumentMemory(llvm::Module &M, Instrumentation &With);

/// Lowers special registers, barriers, warp operations and the C library, and
/// bounds loops and recursion. Any other call ends the launch, by its name.
void instrumentThreads(llvm::Module &M, Instrumentation &With);

} // namespace cuda2ir::emulator
