// System headers choose GCC's types and built-ins by its macros, and must still parse.
// RUN: cuda2ir %s -std=c++20 -O2 -D_FORTIFY_SOURCE=2 --no-cache | FileCheck %s
// RUN: cuda2ir %s -std=c++20 -O2 -D_FORTIFY_SOURCE=2 | FileCheck %s

#include <cfloat>
#include <compare>
#include <cstdint>
#include <cstdio>
#include <error.h>
#include <fcntl.h>
#include <malloc.h>
#include <string>

static_assert(sizeof(int_fast16_t) == sizeof(__INT_FAST16_TYPE__));
static_assert(LDBL_MIN > 0 && __SIZEOF_LONG_DOUBLE__ == sizeof(long double));
#if __cpp_lib_constexpr_string >= 201907L
static_assert([] { return std::string("short").size(); }() == 5);
#endif

// CHECK: store double 0x7FEFFFFFFFFFFFFF
// CHECK: @vprintf
__global__ void k(double *out) {
  *out = DBL_MAX;
  printf("done");
}
