// A shift that is defined for every count is one instruction, in whichever form
// the optimiser leaves it. A test that says anything else stays.
//
// RUN: cuda2ir -arch=sm_90 %s --emit=ptx | FileCheck %s

using u64 = unsigned long long;
template <class T> __device__ T left(T x, unsigned n) { return n < sizeof x * 8 ? x << n : 0; }
template <class T> __device__ T right(T x, unsigned n) { return n < sizeof x * 8 ? x >> n : 0; }
template <class T> __device__ T arithmetic(T x, unsigned n) {
  return x >> min(n, unsigned(sizeof x * 8 - 1));
}

extern "C" {
// CHECK-LABEL: .entry plain(
// CHECK-NOT: {{setp|selp|min\.}}
// CHECK: shl.b32
// CHECK-NOT: {{setp|selp|min\.}}
// CHECK: shr.u64
// CHECK-NOT: {{setp|selp|min\.}}
// CHECK: shr.s32
// CHECK-NOT: {{setp|selp|min\.}}
// CHECK: shr.s64
// CHECK-NOT: {{setp|selp|min\.}}
__global__ void plain(volatile u64 *o, unsigned x, u64 y, unsigned n) {
  *o = left(x, n);
  *o = right(y, n);
  *o = arithmetic(int(x), n);
  *o = arithmetic((long long)y, n);
}

__global__ void counts(volatile u64 *o, unsigned x, u64 y, unsigned n, u64 wide, unsigned char byte) {
  *o = right(x, 32 - n);
  *o = left(y, 64 - n);
  *o = left(x, n + 3);
  *o = right(x, n & 63);
  *o = right(x, n * 4 + 1);
  *o = left(1u, int(n) % 32);
  *o = left(1ull, int(x) % 64);
  *o = left(y, wide);
  *o = left(x, wide);
  *o = left(x, byte);
  *o = right(y, byte);
  *o = arithmetic((long long)y, wide);
  *o = arithmetic(int(x), byte);
  *o = arithmetic(int(x & 0xffff), n);
}

__global__ void results(volatile unsigned *o, unsigned x, unsigned y, unsigned n) {
  *o = left(1u, n) - 1;
  *o = right(x, n) & 255;
  *o = (unsigned char)left(x, n);
  *o = right(y, n) | x;
}

// The test leaves the loop, and the shift stays.
// CHECK-LABEL: .entry loop(
// CHECK-NOT: selp
__global__ void loop(unsigned *o, unsigned n, int size) {
#pragma unroll 1
  for (int i = 0; i < size; ++i)
    o[i] = left(o[i], n);
}

// CHECK-LABEL: .entry other_tests(
// CHECK-COUNT-5: selp
// CHECK: min.u32 {{.*}}, 30;
// CHECK: min.u32 {{.*}}, 31;
__global__ void other_tests(volatile unsigned *o, unsigned x, unsigned n, u64 wide) {
  *o = n < 31 ? x << n : 0;
  *o = n < 32 ? x >> n : 1;
  *o = n - 1 < 32 ? x << (31 - n) : 0;
  *o = n < 32 ? (x << n) + 1 : 0;
  *o = wide < 32 ? x << wide : 0;
  *o = int(x) >> min(n, 30u);
  *o = x >> min(n + 1, 31u);
}
}
