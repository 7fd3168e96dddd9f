// The header cache must not decide whether a file translates, so work that
// crashes with it is done again, in a fresh process and without it.

#ifndef CUDA2IR_DRIVER_RETRY_H
#define CUDA2IR_DRIVER_RETRY_H

namespace cuda2ir {

/// In the environment, this turns the cache off: no folder can be made there.
inline char NoCacheSetting[] = "CUDA2IR_CACHE_DIR=/dev/null";

/// Lets another process read our inputs again. False if one was a pipe whose
/// contents are gone, which that process would take for an empty file.
bool rewindInputs();

} // namespace cuda2ir

#endif
