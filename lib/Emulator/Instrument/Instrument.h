// Turns a prepared kernel into host code that runs on one Machine, whose
// address it holds.

#ifndef CUDA2IR_EMULATOR_INSTRUMENT_INSTRUMENT_H
#define CUDA2IR_EMULATOR_INSTRUMENT_INSTRUMENT_H

#include "Emulator/Execution/Machine.h"
#include "Emulator/Execution/Sites.h"
#include "Emulator/Instrument/HostCall.h"

namespace cuda2ir::emulator {

/// A variable of the module.
struct Variable {
  Object::KindType Kind;
  std::string Symbol, Name;
  uint64_t Start = 0, Size = 0;
  std::string ImageSymbol; ///< Holds its first value, unless that is zero.
};

/// What the code refers to, which must last as long as the code does.
struct Instrumentation {
  Machine &Device;
  SiteTable Sites;
  bool IsObserved = false; ///< Whether observers must see every access.
  bool IsInline = false;   ///< Whether to spend code on speed.
  std::vector<Variable> Variables;
  std::deque<AccessSite> Accesses;
  std::deque<std::string> Texts;

  llvm::Constant *keep(llvm::IRBuilder<> &B, std::string Text) {
    return hostAddress(B, Texts.emplace_back(std::move(Text)).c_str());
  }
  /// Calls a function that takes the Machine first.
  template <class F>
  llvm::CallInst *call(llvm::IRBuilder<> &B, F *Function,
                       llvm::SmallVector<llvm::Value *> Arguments = {}) {
    Arguments.insert(Arguments.begin(), hostAddress(B, &Device));
    return callHost(B, Function, Arguments);
  }
};

/// Gives variables their addresses, and sends every access through them.
Status instrumentMemory(llvm::Module &M, Instrumentation &With);

/// Lowers special registers, barriers, warp operations and the C library, and
/// bounds loops and recursion. Any other call ends the launch, by its name.
void instrumentThreads(llvm::Module &M, Instrumentation &With);

} // namespace cuda2ir::emulator

#endif
