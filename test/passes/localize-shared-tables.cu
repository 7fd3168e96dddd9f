// RUN: cuda2ir -arch=sm_90 %s -O0 -o %t.cubin
// RUN: cuda2ir -arch=sm_90 %s -o %t.cubin
// RUN: cuda2ir -arch=sm_90 %s -O0 | FileCheck %s
// RUN: cuda2ir validate %s --device=cpu --grid 1 --block 32 --arg 'p=[32]:random' --arg n=1

// CHECK-NOT: @__const.k.rows
// CHECK: @__const.k.steps =
// CHECK-NOT: @__const.k.rows
extern "C" __global__ void k(float *p, int n) {
  __shared__ float a[32], b[32], c[32];
  float *rows[2] = {a, b};
  int steps[3] = {1, 2, 5};
  rows[n][threadIdx.x] = p[threadIdx.x];
  __syncthreads();
  float *chosen;
  switch (n) {
  case 0: chosen = a; break;
  case 1: chosen = b; break;
  case 2: chosen = c; break;
  case 3: chosen = a + 1; break;
  default: chosen = c + 1;
  }
  p[threadIdx.x] = chosen[threadIdx.x ^ steps[n]];
}
