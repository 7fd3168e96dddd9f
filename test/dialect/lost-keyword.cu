// A trait whose name a class has taken is no built-in from there on, whether or
// not the C++ library, which does this, was precompiled.
// RUN: cuda2ir -arch=sm_90 %s -o %t.ll
// RUN: cuda2ir -arch=sm_90 %s -o %t.ll --no-cache

#include <type_traits>
#if __has_builtin(__make_signed)
using Signed = __make_signed(unsigned);
#else
using Signed = int;
#endif
__global__ void k(Signed *o) { *o = -1; }
