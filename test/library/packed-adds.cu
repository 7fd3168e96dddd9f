// CUDA 13.0's ptxas takes a constant operand of a packed add for zero, if only half of the
// sum is used. test/gpu/packed-adds.test runs these.
// RUN: cuda2ir %s -arch=sm_90 -o %t.cubin
// RUN: cuda2ir %s -arch=sm_90 -ptx | FileCheck %s
// RUN: cuda2ir validate %s -arch=sm_90 --device=cpu

#include <cassert>

// CHECK-LABEL: .entry _Z8constant
// CHECK-NOT: add.{{[su]}}16x2
// CHECK: prmt.b32 {{.*}}, %low, %high, 0x7610;
// CHECK-NOT: add.{{[su]}}16x2
__global__ void constant(const int *in, short *out) {
  unsigned x = in[threadIdx.x] * 0x9e3779b9u;
  short low = __vadd2(x, 0x00050003u), high = __vadd2(0xfff0fff7u, x) >> 16;
  short less = __vsub2(x, 0x00070002u);
  assert(low == short(x + 3) && high == short((x >> 16) - 16));
  assert(less == short(x - 2));
  out[threadIdx.x] = low * 3 + high * 5 + less * 7;
}

// CHECK-LABEL: .entry _Z8variable
// CHECK: add.s16x2
// CHECK-NOT: %high
__global__ void variable(const int *in, short *out) {
  unsigned x = in[threadIdx.x] * 0x9e3779b9u, y = in[threadIdx.x + 1];
  short low = __vsub2(x, y), negated = __vneg2(x);
  assert(low == short(x - y) && negated == short(-x));
  out[threadIdx.x] = low * 3 + negated;
}
