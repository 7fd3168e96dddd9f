// RUN: cuda2ir %s -arch=sm_90 | FileCheck %s
// Threads start at 0 to 63, so each run has many numbers of iterations.
// DEFINE: %{run} = cuda2ir validate %s -arch=sm_90 --device=cpu --grid 1 --block 64 \
// DEFINE:   --arg 'out=[64]' --arg 'in=[256]:random'
// RUN: %{run} --kernel below --kernel upTo --kernel wraps --arg start=0 --arg end=60 --arg step=3
// RUN: %{run} --kernel below --arg start=-2147483648 --arg end=-2147483600 --arg step=20
// RUN: %{run} --kernel below --kernel upTo --arg start=-2000000000 --arg end=1000000000 --arg step=600000000
// RUN: %{run} --kernel wraps --arg start=0 --arg end=60 --arg step=-7

#define KERNEL(name, Int, test, extra)                                                            \
  extern "C" __global__ void name(float *out, const float *in, int start, int end, int step) {    \
    float total = 1, before = 0;                                                                  \
    for (Int i = start + threadIdx.x; i test Int(end); i += step) {                               \
      float now = total;                                                                          \
      total = before + in[i & 255];                                                               \
      before = now;                                                                               \
      extra;                                                                                      \
    }                                                                                             \
    out[threadIdx.x] = total;                                                                     \
  }

// CHECK-LABEL: @below(
// CHECK-COUNT-5: load float
// CHECK-NOT: load float
KERNEL(below, int, <, )
// CHECK-LABEL: @upTo(
// CHECK-COUNT-5: load float
// CHECK-NOT: load float
KERNEL(upTo, int, <=, )
// CHECK-LABEL: @wraps(
// CHECK-COUNT-5: load float
// CHECK-NOT: load float
KERNEL(wraps, unsigned, <, )

// ptxas unrolls a loop with a constant step, unless it has an atomic.
// CHECK-LABEL: @counts(
// CHECK-COUNT-5: atomicrmw
// CHECK-NOT: atomicrmw
// RUN: %{run} --kernel counts --arg end=250
extern "C" __global__ void counts(int *out, const int *in, int end) {
  for (int i = threadIdx.x; i < end; i += 32)
    atomicAdd(&out[in[i] & 63], i);
}

// Exactly four iterations need only the unrolled copy, whose values are used after the loop.
// CHECK-LABEL: @four(
// CHECK: mul i32 %step, 3
// CHECK: strided.rest:
// RUN: %{run} --kernel four --arg end=256 --arg step=64
// RUN: %{run} --kernel four --arg end=220 --arg step=64
extern "C" __global__ void four(int *out, const int *in, int end, int step) {
  int i = threadIdx.x, last = 0, total = 0;
  for (; i < end; i += step)
    total += last = in[i];
  out[threadIdx.x] = total ^ last ^ i;
}

// CHECK-LABEL: @unequal(
// CHECK-NOT: strided
KERNEL(unequal, int, !=, )
// CHECK-LABEL: @barrier(
// CHECK-NOT: {{^}}strided
KERNEL(barrier, int, <, __syncthreads())
