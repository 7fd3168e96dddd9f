// The kernels assert the values that the guarded faults would change. Only a GPU
// runs the PTX, in test/gpu/faults.test; here the CPU checks the assertions themselves.
// RUN: cuda2ir %s -arch=sm_90 -o %t.cubin
// RUN: cuda2ir validate %s -arch=sm_90 --device=cpu --grid 1 --block 128 --arg 'out=[128]'

#include <cassert>

using u64 = unsigned long long;

// Hides a value from LLVM and from ptxas.
__device__ int hide(int *out, int x) {
  volatile int *slot = out + threadIdx.x;
  *slot = x;
  return *slot;
}

__global__ void shifts(int *out) {
  int t = threadIdx.x;
  u64 ones = (long long)hide(out, -1), n = u64(hide(out, t & 1)) << 32 | 4;
  assert(hide(out, (n < 64 ? ones >> n : 0) != 0) == !(t & 1));
  assert(hide(out, (n >= 32 ? 0 : unsigned(ones) << n) != 0) == !(t & 1));

  unsigned count = hide(out, t);
  assert(hide(out, __popcll(count < 64 ? ones << count : 0)) == max(64 - t, 0));
  assert(hide(out, __popc((count < 32 ? 1u << count : 0) - 1)) == min(t, 32));
  assert(hide(out, __popc(hide(out, 1u << 31) >> min(count, 31u))) == min(t + 1, 32));

  int sign = hide(out, -(t & 1));
  __builtin_assume(sign >= -1 && sign <= 0);
  long long widened = int(unsigned(sign) << 31);
  assert(hide(out, widened >> 32) == -(t & 1));
}

__global__ void signs(int *out) {
  int bits = threadIdx.x & 1 ? 0x7fc01234 : 0x1234;
  volatile float *real = (float *)out + threadIdx.x;
  hide(out, bits);
  *real = __uint_as_float(__float_as_uint(*real) ^ 0x80000000u);
  assert(*(volatile unsigned *)real == (bits | 0x80000000u));
  *real = __uint_as_float(__float_as_uint(*real) & 0x7fffffffu);
  assert(*(volatile int *)real == bits);
}

__global__ void shorts(int *out) {
  int t = threadIdx.x, expected = t ? 32768 - t : -32768;
  volatile short *slot = (short *)(out + t);
  short x = hide(out, t - 32768);
  *slot = x;
  x = *slot;
  short negated = -x;
  *slot = negated;
  assert(hide(out, negated) == expected);
  *slot = x;
  x = *slot;
  short size = x < 0 ? -x : x;
  *slot = size;
  assert(hide(out, size) == expected);

  unsigned char a = hide(out, t), b = hide(out, 200);
  unsigned char sum = __builtin_elementwise_add_sat(a, b);
  assert(hide(out, sum == 255 ? 7 : sum) == (t >= 55 ? 7 : t + 200));

  // ptxas sees through a local variable.
  volatile int minusOne = -1;
  signed char c = minusOne, twice;
  assert(!__builtin_add_overflow(c, c, &twice) && twice == -2);
}

__global__ void conversions(int *out) {
  int t = threadIdx.x;
  short s = hide(out, t - 64);
  assert(hide(out, unsigned(float(s))) == max(t - 64, 0));
}

__global__ void indices(int *out) {
  __shared__ int table[256];
  int t = threadIdx.x;
  table[t] = t;
  table[t + 128] = t + 128;
  __syncthreads();
  const int *middle = table + hide(out, 128);
  hide(out, t);
  signed char x = *(volatile signed char *)(out + t);
  int step = middle[(signed char)(x + 100)] - middle[x];
  assert(hide(out, step) == (t < 28 ? 100 : -156));
}

__global__ void loopWithTwoEntries(int *out) {
  int skips = hide(out, threadIdx.x & 1), rounds = 0, sum = 0;
  if (skips)
    goto middle;
  do {
    sum += hide(out, 100);
  middle:
    for (int i = hide(out, 2); i; --i)
      sum += hide(out, 1);
  } while (++rounds < 3);
  assert(hide(out, sum) == 306 - 100 * skips);
}

__global__ void magnitude(int *out) {
  int lowest = hide(out, 1u << 31);
  float size = lowest < 0 ? -unsigned(lowest) : unsigned(lowest);
  assert(hide(out, __float_as_int(size)) == 0x4f000000);
}
