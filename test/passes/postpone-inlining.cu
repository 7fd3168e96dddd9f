// A forced function is inlined at every call, though it is simplified first.
// RUN: cuda2ir %s -arch=sm_90 -Rpass=loop-unroll 2>%t.remarks | FileCheck %s --implicit-check-not=forced-later
// RUN: grep -c remark: %t.remarks | grep -x 1
// CHECK: define {{.*}} @thrice(
// CHECK-NOT: call {{.*}}mix
// CHECK-NOT: define

__device__ __forceinline__ unsigned mix(unsigned x, const unsigned *keys) {
#pragma unroll
  for (int round = 0; round < 100; ++round) {
    x = (x * 77 + keys[round]) ^ (x >> 5) * x;
    x = (x * 33 + keys[round + 1]) ^ (x >> 7) * x + keys[x & 3] * keys[x & 5];
  }
  return x;
}

extern "C" __global__ void thrice(unsigned *out, const unsigned *keys) {
  out[0] = mix(out[0], keys);
  out[1] = mix(out[1], keys);
  out[2] = mix(out[2], keys);
}
