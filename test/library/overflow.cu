// What overflows inside libdevice has the hardware's result, and is not poison.

// RUN: cuda2ir validate %s --device=cpu --grid 1 --block 256 \
// RUN:   --arg 'in=[256]:random(-8000000,8000000)' --arg 'out=[256]' | grep '2 runs: 2 match'

#include <cassert>
#include <climits>

__global__ void square(const int *in, long long *out) {
  int x = in[threadIdx.x];
  long long product = __mul24(x, x);
  assert(product == int(unsigned(x) * unsigned(x)));
  out[threadIdx.x] = product;
}

__global__ void huge(long long *out) {
  long long rounded = threadIdx.x % 2 ? llround(1e300) : lround(-1e300);
  assert(rounded == (threadIdx.x % 2 ? LLONG_MAX : LLONG_MIN));
  out[threadIdx.x] = rounded;
}
