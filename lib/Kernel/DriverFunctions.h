// The device functions that the driver supplies when it loads a module. A
// kernel may call them although no file defines them.

#pragma once

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"

namespace cuda2ir::driver_functions {

inline constexpr llvm::StringRef Printf = "vprintf", Malloc = "malloc",
                                 Free = "free", AssertFail = "__assertfail";

/// Whether Name is one of the functions above, which stand behind the C
/// library.
inline bool isLibrary(llvm::StringRef Name) {
  return llvm::is_contained({Printf, Malloc, Free, AssertFail}, Name);
}

/// Whether Name belongs to the device runtime, with which kernels launch
/// others.
inline bool isDeviceRuntime(llvm::StringRef Name) {
  return Name.starts_with("cuda") || Name.starts_with("__cudaCDP") ||
         Name.starts_with("__cuda_syscall");
}

} // namespace cuda2ir::driver_functions
