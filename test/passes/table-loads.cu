// RUN: cuda2ir %s -arch=sm_90 -ptx | FileCheck %s

__device__ const unsigned long long table[4] = {1, 2ull << 40, 3, 4ull << 33};

// The two halves of an element are one load, but not two that span elements.
// CHECK-LABEL: .entry halves(
// CHECK: ld.global.nc.{{v2.b32|b64}}
// CHECK-COUNT-2: ld.global.nc.b32
extern "C" __global__ void halves(int *out, int i, int j) {
  const int *one = (const int *)(table + i), *two = (const int *)(table + j);
  out[0] = one[0] * one[1];
  __syncthreads();
  out[1] = two[1] * two[2];
}

// The load after an unrolled loop uses the read-only cache too.
// CHECK-LABEL: .entry afterLoop(
// CHECK-NOT: ld.global.b32
extern "C" __global__ void afterLoop(const int *__restrict__ in, int *__restrict__ out, unsigned n) {
  int sum = 0;
  for (in += threadIdx.x; n > 12; n -= 12, in += 3)
    sum = sum * 3 + *in;
  out[threadIdx.x] = sum + *in;
}
