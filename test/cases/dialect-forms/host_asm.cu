// Host code with x86 assembly and intrinsics.
// RUN: %translate && %assemble && FileCheck %s < %t.ptx
// CHECK: .entry _Z1kPi(
// CHECK: st.global
// RUN: FileCheck %s --check-prefix=ALL < %t.ptx
// ALL-NOT: rdtsc

#include <immintrin.h>
#include <x86intrin.h>
unsigned long long t() {
  unsigned a, d;
  asm volatile("rdtsc" : "=a"(a), "=d"(d));
  asm("movl %%eax,%k0" : "=r"(a));
  __m128 v = _mm_set1_ps(1);
  return a + __rdtsc() + v[0];
}
__global__ void k(int *o) { *o = 1; }
