// The next tile is loaded while others still read this one.
// RUN: %exits 1 %{validate} 2>&1 | grep 'error: .*\[data-race\]'
// RUN: %{validate} -DFIXED -Werror

#include "Inputs/pick.h"

__global__ void forces(const float *p, float *f, int n) {
  __shared__ float tile[64];
  int i = blockIdx.x * 64 + threadIdx.x;
  float mine = i < n ? p[i] : 0, sum = 0;
  for (int base = 0; base < n; base += 64) {
    tile[threadIdx.x] = base + threadIdx.x < n ? p[base + threadIdx.x] : 0;
    __syncthreads();
    for (int j = 0; j < 64; ++j)
      sum += tile[j] * mine;
    PICK(, __syncthreads());
  }
  if (i < n)
    f[i] = sum;
}

void run(const float *p, float *f, int n) { forces<<<(n + 63) / 64, 64>>>(p, f, n); }
