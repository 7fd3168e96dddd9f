// ptxas would merge or fold something in each kernel. A GPU runs them in
// test/gpu/faults.test; here the CPU checks the assertions themselves.
// RUN: cuda2ir %s -arch=sm_90 -o %t.cubin
// RUN: cuda2ir %s -arch=sm_90 --emit=ptx -o - | FileCheck %s
// RUN: cuda2ir validate %s -arch=sm_90 --device=cpu --grid 1 --block 128 --arg 'out=[128]'

#include <cassert>
#include <climits>

using u64 = unsigned long long;

// Hides a value from LLVM and from ptxas.
static __device__ int hide(int *out, int x) {
  volatile int *slot = out + threadIdx.x;
  *slot = x;
  return *slot;
}

// CHECK-LABEL: .entry saturatedMagnitude(
// CHECK: abs.s32 [[SIZE:%r[0-9]+]],
// CHECK: setp.le.s32 %p{{[0-9]+}}, [[SIZE]], -1;
extern "C" __global__ void saturatedMagnitude(int *out) {
  int lowest = hide(out, INT_MIN);
  int size = lowest < 0 ? -unsigned(lowest) : unsigned(lowest);
  assert(hide(out, __builtin_elementwise_add_sat(hide(out, -257), size)) == INT_MIN);
}

// CHECK-LABEL: .entry retriedAtomic(
// CHECK: pmevent.mask 0;
// CHECK-NEXT: atom.shared.min.u64
extern "C" __global__ void retriedAtomic(int *out) {
  __shared__ u64 slots[128];
  u64 *slot = slots + threadIdx.x, sum = 0, limit = hide(out, 7);
  *slot = hide(out, 100);
#pragma unroll 1
  for (unsigned rounds = gridDim.x + 2; rounds; --rounds)
    sum += atomicMin(slot, limit);
  assert(hide(out, sum) == 114);
}

// The load keeps the two loops apart.
// CHECK-LABEL: .entry histogram(
// CHECK-NOT: pmevent
// CHECK-NOT: prmt
extern "C" __global__ void histogram(int *out) {
  __shared__ float bins[128];
  bins[threadIdx.x] = 0;
  hide(out, threadIdx.x);
  __syncthreads();
#pragma unroll 1
  for (unsigned i = 0; i < blockDim.x; i += 32)
    atomicAdd(bins + out[(threadIdx.x + i) % 128], 1.0f);
  __syncthreads();
  assert(float(bins[threadIdx.x] * 0.1) == 0.4f);
}

// CHECK-LABEL: .entry sameLowWord(
// CHECK-COUNT-60: prmt.b32 %low, %low, %high, 0x3210;
extern "C" __global__ void sameLowWord(int *out) {
  unsigned low = hide(out, 1), one = hide(out, 1), sum = 0;
#pragma unroll
  for (int i = 0; i < 60; ++i) {
    unsigned high = hide(out, 0x40700000 + (i << 12));
    // Which two ptxas confuses depends on how far apart they are.
    if (i * i % 11 & 1)
      high = hide(out, high);
    if (i * i % 11 & 2)
      high *= one;
    float real = __longlong_as_double(u64(high) << 32 | low);
    sum += hide(out, __float_as_int(real)) == __float_as_int(256.0f + i);
  }
  assert(sum == 60);
}

// The `xor` leaves the low half as it is, so NVPTX stores it from the float.
// CHECK-LABEL: .entry lowHalfOfFloat(
// CHECK: cvt.rn.f32.s32 [[REAL:%r[0-9]+]],
// CHECK: mov.b32 [[BITS:%r[0-9]+]], [[REAL]];
// CHECK: st.shared.b16 [{{.*}}], [[BITS]];
extern "C" __global__ void lowHalfOfFloat(int *out) {
  struct __attribute__((packed, aligned(2))) Halves {
    short before;
    unsigned bits;
  };
  __shared__ Halves slots[128];
  slots[threadIdx.x].bits = __float_as_uint(hide(out, -13650)) ^ 0x80000000u;
  __syncthreads();
  assert(slots[threadIdx.x ^ 1].bits == 0x46554800);
}

__constant__ int limit;
__device__ unsigned rows[4][128];

// CHECK-LABEL: .func leavesEarly(
// CHECK: pmevent.mask 0;
// CHECK-NEXT: ret;
extern "C" __noinline__ __device__ void leavesEarly(unsigned thread, unsigned *slot) {
  if (thread & 1) {
    slot[128] = thread;
    if (limit < 31)
      return;
  }
  *slot += (blockDim.x ^ 48) * (limit + 1);
}

// CHECK-LABEL: .entry earlyReturn(
// CHECK-NOT: pmevent
extern "C" __global__ void earlyReturn(int *out) {
  unsigned thread = threadIdx.x, *slot = &rows[0][thread];
  leavesEarly(thread, slot);
  if (thread & 2)
    for (unsigned i = 0; i < slot[128]; ++i)
      slot[256] += rows[3][i] + 1;
  out[thread] = (blockDim.x ^ 3) * (limit + 1);
  assert(*slot == (thread & 1 ? 0 : 176) && slot[256] == (thread % 4 == 3 ? thread : 0));
}
