// The kernels assert values that ptxas would work out wrongly. Only a GPU runs the PTX,
// in test/gpu/faults.test; here the CPU checks the assertions themselves.
// RUN: cuda2ir %s -arch=sm_90 -o %t.cubin
// RUN: cuda2ir validate %s -arch=sm_90 --device=cpu --grid 1 --block 128 --arg 'out=[128]'

#include <cassert>

// Hides a value from LLVM and from ptxas.
__device__ int hide(int *out, int x) {
  volatile int *slot = out + threadIdx.x;
  *slot = x;
  return *slot;
}

__global__ void comparisonsOfNan(int *out) {
  int isNumber = threadIdx.x & 1;
  float x = __int_as_float(hide(out, isNumber ? 0x40000000 : 0x7fc00000));
  assert(hide(out, fabsf(x) >= -6.75f) == isNumber);
  assert(hide(out, fabsf(x) + 1 > 0.5f) == isNumber);
  assert(hide(out, x * x > -1) == isNumber);
  assert(hide(out, __sinf(x) < 2) == isNumber);
}

union Parts {
  unsigned long long whole;
  unsigned words[2];
  short halves[4];
  unsigned char bytes[8];
};

__device__ Parts table[128];

// The word is put together before the first entry, and again inside the loop.
__global__ void valueOfOtherEntry(int *out) {
  int t = threadIdx.x, skips = hide(out, t & 1), sum = 0;
  table[t ^ 1].whole = (t ^ 1) + 0x50000;
  __syncthreads();
  Parts parts = table[t];
  parts.words[1] = (unsigned char)hide(out, 7);
  unsigned long long mask = hide(out, 0), rounds = 0;
  hide(out, hide(out, t) & 2 ? hide(out, parts.halves[hide(out, t) & 3]) : parts.halves[3]);
  if (skips)
    goto middle;
  do {
    sum += hide(out, table[t].halves[parts.bytes[7] % 4] * mask +
                         (signed char)(parts.whole ^ mask));
  middle:
    table[t].bytes[t % 8] ^= hide(out, t) & 4 ? hide(out, 1) : t;
  } while (++rounds < 3);
  table[t].whole = parts.whole;
  assert(hide(out, sum) == t * (3 - skips));
  assert(*(volatile unsigned long long *)&table[t] == 0x700050000 + t);
}
