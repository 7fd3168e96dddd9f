// The findings of a whole run. Each is printed when it is first made. When the
// program exits, leaks are added, the report is written, and an error makes the
// exit status 1.

#pragma once

#include "Cpu/Api/Settings.h"
#include "Report/Rules.h"

namespace cuda2ir::cpu {

const Settings &settings();

/// Keeps one finding for each rule and line. Group is the kernel's name.
void report(const std::string &Group, Diagnostic Finding);
/// A finding about the current API call. Phrase follows the function's name.
void reportCall(Rule Which, const std::string &Phrase);
/// Lists a kernel in the report, so that one with no findings shows as passed.
void noteKernel(const std::string &Name);

/// Ends the program with the status for an inconclusive run.
[[noreturn]] void stop(const std::string &Message);
/// The same, for a use of the current API call that we do not support.
[[noreturn]] void stopUnsupported(const std::string &What);

} // namespace cuda2ir::cpu
