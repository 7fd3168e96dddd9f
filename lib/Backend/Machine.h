// LLVM's NVPTX target, and the way that LLVM's messages reach ours.

#ifndef CUDA2IR_BACKEND_MACHINE_H
#define CUDA2IR_BACKEND_MACHINE_H

#include "Backend/Backend.h"

#include "llvm/Target/TargetMachine.h"

namespace cuda2ir {

std::unique_ptr<llvm::TargetMachine>
createMachine(const Target &For, unsigned OptLevel, bool Contracts);

/// Sends the context's diagnostics to Messages for as long as it lives.
class MessageScope {
public:
  MessageScope(llvm::LLVMContext &Context, Diagnostics &Messages,
               const RemarkOptions &Remarks = {});
  ~MessageScope();

private:
  llvm::LLVMContext &Context;
};

} // namespace cuda2ir

#endif
