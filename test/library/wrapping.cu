// The low half of a 24-bit product may be negative, even that of a square.

// RUN: cuda2ir validate %s --device=cpu --grid 1 --block 256 \
// RUN:   --arg 'in=[256]:random(-8000000,8000000)' --arg 'out=[256]' | grep ': match: '

#include <cassert>

__global__ void square(const int *in, long long *out) {
  int x = in[threadIdx.x];
  long long product = __mul24(x, x);
  assert(product == int(unsigned(x) * unsigned(x)));
  out[threadIdx.x] = product;
}
