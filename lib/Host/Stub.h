// The stub is the C++ that cicc writes for the host compiler. It has a function
// that launches each kernel, and one that registers the kernels and variables
// with the CUDA runtime by their symbols. So it says exactly what the host will
// expect of the device code.

#pragma once

#include "Support/Result.h"

#include "llvm/ADT/StringRef.h"

#include <vector>

namespace cuda2ir {

struct StubArgument {
  uint64_t Offset = 0;
  /// The call that passes the argument, and the variable that holds it.
  llvm::StringRef Call, Variable;
};

struct StubKernel {
  llvm::StringRef Symbol;
  std::vector<StubArgument> Arguments;
};

struct StubVariable {
  llvm::StringRef Symbol;
  uint64_t Size = 0;
  bool IsConstant = false, IsManaged = false;
  bool IsExternal = false; ///< Another file defines it.
};

/// Each StringRef points into Text.
struct Stub {
  llvm::StringRef Text;
  std::vector<StubKernel> Kernels;
  std::vector<StubVariable> Variables;
  /// The call that comes before all that register either, and the module's
  /// handle in it.
  llvm::StringRef FirstRegistration, Handle;
};

/// Fails if the stub registers anything in a way that we do not know.
Result<Stub> readStub(llvm::StringRef Text);

} // namespace cuda2ir
