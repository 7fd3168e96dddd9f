// RUN: cuda2ir %s -arch=sm_90 | FileCheck %s

#include <cuda_fp16.h>

#define KERNEL(name, ...)                                                                         \
  extern "C" __global__ void name(int *out, int *in) {                                            \
    int x = in[threadIdx.x];                                                                      \
    __VA_ARGS__;                                                                                  \
    out[threadIdx.x] = x ^ in[threadIdx.x];                                                       \
  }

// CHECK-LABEL: @dot(
// CHECK: load i32
// CHECK-NOT: load i32
KERNEL(dot, x = __dp4a(x, x, 1))

// It is still neither deleted nor merged.
// CHECK-LABEL: @unused(
// CHECK-COUNT-2: asm sideeffect "popc
// CHECK-NOT: load i32
KERNEL(unused, for (int i = 0, y; i < 2; ++i) asm volatile("popc.b32 %0, 7;" : "=r"(y)))

// CHECK-LABEL: @clobbers(
// CHECK-COUNT-2: load i32
KERNEL(clobbers, asm volatile("add.s32 %0, %0, 1;" : "+r"(x) : : "memory"))
// CHECK-LABEL: @empty(
// CHECK-COUNT-2: load i32
KERNEL(empty, asm volatile("" : "+r"(x)))
// CHECK-LABEL: @sleeps(
// CHECK-COUNT-2: load i32
KERNEL(sleeps, asm volatile("nanosleep.u32 9; add.s32 %0, %0, 1;" : "+r"(x)))
// CHECK-LABEL: @stores(
// CHECK-COUNT-2: load i32
KERNEL(stores, asm volatile("add.s32 %0, %0, 1; st.u32 [%1], %0;" : "+r"(x) : "l"(in)))
// CHECK-LABEL: @clocks(
// CHECK-COUNT-2: load i32
KERNEL(clocks, asm volatile("{.reg .b32 t; mov.u32 t, %%clock; add.s32 %0, %0, t;}" : "+r"(x)))

#define LOOP(name, ...)                                                                           \
  extern "C" __global__ void name(int *out, const int *in, int n) {                               \
    int total = 0;                                                                                \
    for (int i = threadIdx.x; i < n; i += blockDim.x) {                                           \
      int x = in[i];                                                                              \
      __VA_ARGS__;                                                                                \
      total += x;                                                                                 \
    }                                                                                             \
    out[threadIdx.x] = total;                                                                     \
  }

// CHECK-LABEL: @halves(
// CHECK-COUNT-5: cvt.f32.f16
LOOP(halves, x = __low2float(reinterpret_cast<__half2 &>(x)))

// PTX that shares something with its neighbours or with other threads stays as it is.
// CHECK-LABEL: @carries(
// CHECK-NOT: strided
LOOP(carries, asm("add.cc.u32 %0, %0, %0;" : "+r"(x)); asm("addc.u32 %0, %0, 0;" : "+r"(x)))
// CHECK-LABEL: @declares(
// CHECK-NOT: strided
LOOP(declares, asm(".reg .b32 t; mov.b32 t, %0; add.s32 %0, t, t;" : "+r"(x)))
// CHECK-LABEL: @shuffles(
// CHECK-NOT: strided
LOOP(shuffles, asm("shfl.sync.bfly.b32 %0, %0, 1, 31, -1;" : "+r"(x)))
