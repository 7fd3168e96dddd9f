// RUN: cuda2ir %s -arch=sm_90 | FileCheck %s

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
