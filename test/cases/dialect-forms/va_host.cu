// Host code with variable arguments.
// RUN: %translate && %assemble && FileCheck %s < %t.ptx
// CHECK: .entry _Z1kPi(
// CHECK: st.global
// RUN: FileCheck %s --check-prefix=ALL < %t.ptx
// ALL-NOT: logf2
// ALL-NOT: vprintf

#include <cstdarg>
#include <cstdio>
void logf2(const char *f, ...) {
  va_list a;
  va_start(a, f);
  int x = va_arg(a, int);
  vprintf(f, a);
  va_end(a);
  (void)x;
}
__global__ void k(int *o) { *o = 1; }
