// The dynamic shared size lacks its sizeof.
// RUN: %exits 1 %{validate} 2>&1 | grep 'error: .*\[out-of-bounds\]'
// RUN: %{validate} -DFIXED -Werror

#include "Inputs/pick.h"

__global__ void reverse(float *v) {
  extern __shared__ float s[];
  int t = threadIdx.x, base = blockIdx.x * blockDim.x;
  s[t] = v[base + t];
  __syncthreads();
  v[base + t] = s[blockDim.x - 1 - t];
}

void run(float *v, int rows) { reverse<<<rows, 128, 128 * PICK(1, sizeof(float))>>>(v); }
