// The shared histogram starts unset.
// RUN: %exits 1 %{validate} 2>&1 | grep 'error: .*\[uninitialized-read\]'
// RUN: %{validate} -DFIXED -Werror

#include "Inputs/pick.h"

__global__ void histogram(const unsigned char *in, unsigned *out, int n) {
  __shared__ unsigned bins[256];
  PICK(, bins[threadIdx.x] = 0);
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += 256)
    atomicAdd(&bins[in[i]], 1);
  __syncthreads();
  out[threadIdx.x] = bins[threadIdx.x];
}

void run(const unsigned char *in, unsigned *out, int n) { histogram<<<1, 256>>>(in, out, n); }
