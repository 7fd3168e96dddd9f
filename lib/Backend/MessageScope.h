// How LLVM's errors, warnings and remarks become diagnostics of ours.

#ifndef CUDA2IR_BACKEND_MESSAGESCOPE_H
#define CUDA2IR_BACKEND_MESSAGESCOPE_H

#include "Backend/Backend.h"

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

} // namespace cuda2ir

#endif
