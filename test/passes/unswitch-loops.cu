// RUN: cuda2ir %s -arch=sm_90 | FileCheck %s
// DEFINE: %{run} = cuda2ir validate %s -arch=sm_90 --device=cpu --grid 2 --block 32 \
// DEFINE:   --arg 'out=[4096]' --arg 'in=[4096]:random' --arg n=37
// RUN: %{run} --arg mode=0
// RUN: %{run} --arg mode=7

#define KERNEL(name, test, extra)                                             \
  extern "C" __global__ void name(int *out, const int *in, int n, int mode) { \
    int t = blockIdx.x * blockDim.x + threadIdx.x, sum = 0;                   \
    for (int i = 0; i < n; ++i) {                                             \
      sum += in[i * 64 + t];                                                  \
      if (test)                                                               \
        out[i * 64 + t] = sum;                                                \
      extra;                                                                  \
    }                                                                         \
    out[4000 + t] = sum;                                                      \
  }

// CHECK-LABEL: @uniform(
// CHECK: {{^}}for.body{{.*}}.true
KERNEL(uniform, mode > blockIdx.x, )
// CHECK-LABEL: @divergent(
// CHECK-NOT: .true
KERNEL(divergent, mode > threadIdx.x, )
// CHECK-LABEL: @barrier(
// CHECK-NOT: .true
KERNEL(barrier, mode, __syncthreads())
