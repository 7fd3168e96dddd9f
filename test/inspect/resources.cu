// ptxas words its report differently from sm_90 on.
// RUN: cuda2ir inspect %s -arch=sm_75 | FileCheck %s
// RUN: cuda2ir inspect %s -arch=sm_90 | FileCheck %s

__constant__ float table[100];

__device__ __noinline__ float pick(const float *v, int n) {
  float copy[40];
  for (int i = 0; i < 40; ++i)
    copy[i] = v[i] * v[i + n];
  return copy[n] * table[n];
}

__device__ __noinline__ int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }

template <int N> __device__ __forceinline__ void hoard(volatile float *v) {
  float held[N];
#pragma unroll
  for (int i = 0; i < N; ++i)
    held[i] = v[i];
#pragma unroll
  for (int i = 0; i < N; ++i)
    v[i] = held[N - 1 - i];
}

// CHECK-LABEL: {{^}}calls
// CHECK: constant 400 bytes
// CHECK-NEXT: local 160 bytes
__global__ void calls(float *v, int n) { v[0] = pick(v, n); }

// CHECK-LABEL: {{^}}recurses
// CHECK: local {{[1-9][0-9]*}} bytes
__global__ void recurses(int *v) { *v = fib(*v); }

// CHECK-LABEL: {{^}}spilling
// CHECK: registers 104 for
// CHECK: spills {{[1-9][0-9]*}} bytes stored, {{[1-9][0-9]*}} loaded
// CHECK-NEXT: largest block 512 threads, limited by the registers
// CHECK: 512 {{[#.]+ [0-9]+}}% 1 registers
// CHECK-NEXT: advice {{.*}} [spill]
__global__ void __maxnreg__(104) spilling(float *v) { hoard<150>(v); }

// CHECK-LABEL: {{^}}bounded
// CHECK: requires at most 100 threads in a block
// CHECK-NEXT: launch none found
// CHECK: local 0 bytes
// CHECK-NEXT: spills none
// CHECK-NEXT: largest block 100 threads, limited by the launch bounds
__global__ void __launch_bounds__(100) bounded() {}

// RUN: cuda2ir inspect %s --kernel bounded -gencode arch=compute_80,code=sm_80 \
// RUN:   -gencode arch=compute_90,code=sm_90 | FileCheck %s --check-prefix=TWO
// TWO: for sm_80: 1 kernel
// TWO: for sm_90: 1 kernel

// In relocatable code a callee's frame is not the kernel's yet.
// RUN: cuda2ir inspect %s -rdc=true --kernel calls | FileCheck %s --check-prefix=RDC
// RDC: local 0 bytes
