// RUN: cuda2ir %s -arch=sm_90 | FileCheck %s
// DEFINE: %{run} = cuda2ir validate %s -arch=sm_90 --device=cpu --grid 1 --block 64 \
// DEFINE:   --arg 'out=[64]' --arg 'in=[2048]:random(0,99)'
// RUN: %{run} --arg n=2
// RUN: %{run} --arg n=8
// RUN: %{run} --arg n=21

#define KERNEL(name, end, extra)                                                                  \
  extern "C" __global__ void name(unsigned *out, const unsigned *in, int n) {                     \
    unsigned total = 0;                                                                           \
    for (int i = 0; i < end; i += 2) {                                                            \
      total = 3 * total + __shfl_xor_sync(~0u, in[65 * i + threadIdx.x], 1);                      \
      extra;                                                                                      \
    }                                                                                             \
    out[threadIdx.x] = total;                                                                     \
  }

// CHECK-LABEL: @sameCount(
// CHECK-COUNT-5: call i32 @llvm.nvvm.shfl
KERNEL(sameCount, n, )

// CHECK-LABEL: @ownCount(
// CHECK: call i32 @llvm.nvvm.shfl
// CHECK-NOT: call i32 @llvm.nvvm.shfl
KERNEL(ownCount, n + int(threadIdx.x / 32), )

// CHECK-LABEL: @barrier(
// CHECK: call i32 @llvm.nvvm.shfl
// CHECK-NOT: call i32 @llvm.nvvm.shfl
KERNEL(barrier, n, __syncthreads())
