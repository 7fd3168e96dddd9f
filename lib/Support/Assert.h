// `assert` for our own invariants. Include this last, after all other headers.
//
// A release build defines NDEBUG, to match the LLVM that we link with. With
// CUDA2IR_ASSERTIONS, as in the build that the tests use, this turns `assert`
// on for the rest of the file, and leaves it off in LLVM's headers.

#ifdef CUDA2IR_ASSERTIONS
#undef NDEBUG
#endif
#include <cassert>
