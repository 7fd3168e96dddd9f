// What ISO C++ leaves undefined, and nvcc gives one steady result for. The same
// assertions run on a GPU with both compilers; see test/gpu/meaning.test.
//
// RUN: cuda2ir validate %s -arch=sm_90 -w --device=cpu --grid=1 --block=1 \
// RUN:   --disable uninitialized-read | FileCheck %s
// CHECK: 12 runs: 12 match
//
// A kernel that lost its body would pass its assertions.
// RUN: cuda2ir %s -arch=sm_90 -w | grep 'store i32 -1, ptr %done' | count 12

#include "../emulator/Inputs/Known.h"

#include <climits>
#include <cmath>
#include <cstring>
#include <math_constants.h>

#define KERNEL(name) extern "C" __global__ void name(int *done)

template <int N> __device__ unsigned lowBits() { return (1u << N) - 1; }

KERNEL(constantShifts) {
  assert(lowBits<32>() == ~0u);
  assert((-500 >> 40) == -1);
  *done = -1;
}

KERNEL(shifts) {
  assert((opaque(5u) << opaque(32)) == 0);
  assert((opaque(500u) >> opaque(33)) == 0);
  assert((opaque(-500) >> opaque(40)) == -1);
  assert((opaque(5u) << opaque(-1)) == 0);
  assert((opaque(5ull) << opaque(64)) == 0);
  assert((opaque(-5ll) >> opaque(200)) == -1);
  assert(opaque((1u << opaque(32)) - 1) == ~0u);
  // Only the low 32 bits of a count are read.
  assert((opaque(5ull) << opaque(0x100000001ll)) == 10);
  *done = -1;
}

__device__ unsigned rotate(unsigned x, int n) { return x << n | x >> (32 - n); }

KERNEL(rotations) {
  assert(rotate(opaque(0x80000001u), opaque(0)) == 0x80000001u);
  assert(rotate(opaque(0x80000001u), opaque(32)) == 0x80000001u);
  assert(rotate(opaque(0x80000001u), opaque(36)) == 0x18u);
  *done = -1;
}

template <class To, class From> __device__ To convert(From x) { return (To)x; }

// Each is tried as a literal, as a constant after inlining, and at run time.
#define CONVERTS(To, value, expected)                                          \
  assert((To)(value) == (expected));                                           \
  assert(convert<To>(value) == (expected));                                    \
  assert((To)opaque(value) == (expected))

KERNEL(conversions) {
  CONVERTS(int, INFINITY, INT_MAX);
  CONVERTS(int, -1e30, INT_MIN);
  CONVERTS(unsigned, -5.f, 0);
  CONVERTS(long long, 1e30f, LLONG_MAX);
  CONVERTS(short, 70000.f, 4464);
  CONVERTS(unsigned char, 300.f, 44);
  CONVERTS(unsigned short, -3.f, 0);
  const short named = 70000.f;
  assert(opaque(named) == 4464);
  *done = -1;
}

KERNEL(conversionsOfNan) {
  CONVERTS(int, __builtin_nanf(""), 0);
  CONVERTS(int, __builtin_nan(""), INT_MIN);
  CONVERTS(unsigned, CUDART_NAN, 0x80000000u);
  CONVERTS(long long, CUDART_NAN_F, LLONG_MIN);
  CONVERTS(unsigned long long, CUDART_NAN, 1ull << 63);
  *done = -1;
}

// The first comparison reads `last` before it is set. Its outcome is not used.
KERNEL(unsetVariable) {
  int last, changes = 0;
  volatile int seen = 0;
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    int next = opaque(i / 2);
    if (next != last) {
      seen = 1;
      changes += i > 0;
    }
    last = next;
  }
  assert(changes == 1);
  *done = -1;
}

KERNEL(unsetArray) {
  int flags[16];
  volatile int seen = 0;
  if (flags[opaque(3)])
    seen = 1;
  *done = -1;
}

KERNEL(endOfScope) {
  int *kept;
  {
    int first[32];
    for (int i = 0; i < 32; ++i)
      first[i] = opaque(i);
    kept = first;
  }
  {
    int second[32];
    for (int i = 0; i < 32; ++i)
      second[i] = opaque(-i);
    assert(second[opaque(5)] == -5);
  }
  assert(kept[opaque(5)] == 5);
  *done = -1;
}

KERNEL(valueFromTheIterationBefore) {
  int last = 0;
  for (int i = 0; i < opaque(3); ++i) {
    int sum;
    if (i == 0)
      sum = opaque(10);
    last = sum += i;
  }
  assert(last == 13);
  *done = -1;
}

KERNEL(boolOfAnyByte) {
  unsigned char byte = opaque<unsigned char>(2);
  bool flag;
  memcpy(&flag, &byte, 1);
  assert((flag ? 7 : 9) == 7);
  assert(!flag == false);
  *done = -1;
}

struct Node {
  int value;
  __device__ int valueOr(int other) const { return this ? value : other; }
};
__device__ int readIf(const int &x, bool valid) { return valid ? x : 3; }

KERNEL(nullObjects) {
  Node *none = (Node *)opaque(0ull);
  assert(none->valueOr(4) == 4);
  assert(readIf(*(int *)none, opaque(0)) == 3);
  assert(__builtin_clz(opaque(0)) == 32);
  *done = -1;
}

KERNEL(signedRandomNumbers) {
  int state = 1, negative = 0;
  for (int i = 0; i < opaque(8); ++i) {
    state = state * 1103515245 + 12345;
    negative += state < 0;
  }
  assert(negative == 6);
  *done = -1;
}
