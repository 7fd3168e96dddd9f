// RUN: cuda2ir %s -arch=sm_90 | FileCheck %s
// RUN: cuda2ir validate %s -arch=sm_90 --device=cpu --grid 1 --block 64 --arg n=40 \
// RUN:   --arg 'out=[512]:random' --arg 'in=[512]:random'

// The arithmetic keeps LLVM from joining the branches themselves.
#define KERNEL(name, choice, between)                                                             \
  extern "C" __global__ void name(float *out, float *in, int n) {                                 \
    int row = threadIdx.x;                                                                        \
    float total = 0;                                                                              \
    _Pragma("unroll") for (int j = 0; j < 4; ++j) {                                               \
      float value = choice;                                                                       \
      _Pragma("unroll") for (int k = 0; k < 8; ++k) total = total * value + k;                    \
      between;                                                                                    \
    }                                                                                             \
    out[row] = total;                                                                             \
  }

// CHECK-LABEL: @guarded(
// CHECK: load float
// CHECK-NOT: load float
KERNEL(guarded, row < n ? in[row] : 0.5f, )

// CHECK-LABEL: @bothArms(
// CHECK-COUNT-2: load float
// CHECK-NOT: load float
KERNEL(bothArms, row < n ? 3 * in[row] : in[row + 64] - 1, )

// CHECK-LABEL: @written(
// CHECK-COUNT-4: load float
KERNEL(written, row < n ? in[row] : 0.5f, in[row + n / 41] = total)

// CHECK-LABEL: @otherAddress(
// CHECK-COUNT-4: load float
KERNEL(otherAddress, row < n ? in[row + 64 * j] : 0.5f, )

// CHECK-LABEL: @otherArm(
// CHECK-COUNT-2: load float
KERNEL(otherArm, (row < n) == j % 2 ? in[row] : 0.5f, )

// CHECK-LABEL: @isVolatile(
// CHECK-COUNT-4: load volatile float
KERNEL(isVolatile, row < n ? *(volatile float *)&in[row] : 0.5f, )
