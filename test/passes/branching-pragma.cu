// `#pragma unroll` stops early where the copies would stand behind branches of their own.
// RUN: cuda2ir %s -arch=sm_90 -o %t.ll -Rpass=loop-unroll 2>&1 | FileCheck %s
// RUN: not grep alloca %t.ll
// RUN: cuda2ir validate %s -arch=sm_90 --device=cpu --grid 1 --block 32 --arg 'v=[4096]' --arg n=50 \
// RUN:   | grep -c ': match' | grep -x 3

__device__ void scale(float *v, int n) {
  // CHECK-DAG: .cu:[[#@LINE+2]]:{{.*}} unrolled loop by a factor of
#pragma unroll
  for (int i = 0; i < 128; ++i)
    if (i * i % 67 < n)
      v[32 * i + threadIdx.x] *= i;
}
__global__ void branching(float *v, int n) { scale(v, n); }

__global__ void straight(float *v, int n) {
  // CHECK-DAG: .cu:[[#@LINE+2]]:{{.*}} completely unrolled loop with 128
#pragma unroll
  for (int i = 0; i < 128; ++i)
    v[32 * i + threadIdx.x] *= i * i % 67 + n;
}

// An array must get into registers all the same.
__device__ void write(float *v, const float *own, int n) {
#pragma unroll
  for (int i = 0; i < 128; ++i)
    if (i * i % 67 < n)
      v[32 * i + threadIdx.x] = own[i];
}
__global__ void array(float *v, int n) {
  float own[128];
#pragma unroll
  for (int i = 0; i < 128; ++i)
    own[i] = v[32 * (127 - i) + threadIdx.x];
  write(v, own, n);
}
