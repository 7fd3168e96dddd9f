// A macro that expands to #pragma, as in CUTLASS.
// RUN: %translate && %assemble && FileCheck %s < %t.ptx
// CHECK: .pragma "nounroll";

#define NO_UNROLL #pragma unroll 1
#define QUOTE(pragma) #pragma "!"
static_assert(sizeof(QUOTE(abc)) == 5);
__global__ void k(int *o) {
  NO_UNROLL
  for (int i = 0; i < 4; ++i) o[i] = i;
}
