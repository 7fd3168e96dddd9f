// What happens when cuda2ir crashes. The header cache must not decide whether a
// file translates, so work that crashed with it is repeated without it, in a
// fresh process. Otherwise the crash is reported as our bug.

#pragma once

#include <string>
#include <vector>

namespace cuda2ir {

/// Our own name and these words, quoted for a shell.
std::string formatCommand(const std::vector<std::string> &Words);

/// From here on, a crash says what it was working on and exits with 70. A
/// lack of memory is no crash, and exits with 3.
void reportCrashes(int Argc, char **Argv);
/// Names the file or kernel that is now at work.
void blameCrashesOn(const std::string &What);

/// In the environment, this turns the cache off: no folder can be made there.
inline char NoCacheSetting[] = "CUDA2IR_CACHE_DIR=/dev/null";

/// Lets another process read our inputs again. False if one was a pipe whose
/// contents are gone, which that process would take for an empty file.
bool rewindInputs();

} // namespace cuda2ir
