// The steps of finishModule and emitModule, for use inside this folder. Each
// has a source file of its own, which opens with what the step is for.

#pragma once

#include "Backend/Backend.h"
#include "Options/CompileOptions.h"

#include "llvm/Target/TargetMachine.h"

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace cuda2ir {

/// Sends the context's diagnostics to Messages for as long as it lives.
class MessageScope {
public:
  MessageScope(llvm::LLVMContext &Context, Diagnostics &Messages,
               const RemarkOptions &Remarks = {});
  ~MessageScope();

private:
  llvm::LLVMContext &Context;
};

/// Contracts says whether a product and a sum may be fused into one `fma`.
std::unique_ptr<llvm::TargetMachine>
createTargetMachine(const Target &For, unsigned OptLevel, bool Contracts);

void recordFloatModes(llvm::Module &M, const MathOptions &Math);

/// Lets two modules be linked though only one flushes denormals. Each function
/// keeps its own mode.
void reconcileFloatModes(llvm::Module &One, llvm::Module &Other);

/// Given, with what it leaves open filled in from the module. IR that records
/// nothing is contracted only where its own instructions allow it.
MathOptions floatModesOf(const llvm::Module &M, MathOptions Given);

void applyFloatModes(llvm::Function &F, const MathOptions &Math);

/// Leaves a remark for each kernel that `--specialize` has to leave as it is.
Status specialize(llvm::Module &M, const CompileOptions &Options,
                  Diagnostics &Messages);

/// With Link false the calls are made and stay declarations.
Status resolveMath(llvm::Module &M, const MathOptions &Math, const Target &For,
                   bool Link, bool Optimizes);

} // namespace cuda2ir
