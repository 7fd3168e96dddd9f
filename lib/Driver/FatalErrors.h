// LLVM does not return from some errors: it ends the process. Its readers also
// trust their input, so damaged bitcode can crash them or exhaust memory.

#pragma once

#include "Support/Result.h"

namespace cuda2ir {

/// From now on LLVM calls Die on a fatal error, and Refuse when memory runs
/// out. Neither may return.
void handleFatalErrors(void (*Die)(const char *Cause),
                       void (*Refuse)(const char *Cause));

/// Reads IR in a fork with limited memory and time, and blames the input if the
/// fork crashes. Ordinary errors in the IR are left for readModule to report.
Status checkIrIsSafeToRead(const std::string &Name,
                           const std::string &Contents);

} // namespace cuda2ir
