// The block has grown, and the shared array has not.
// RUN: %exits 1 %{validate} 2>&1 | grep 'error: .*\[out-of-bounds\]'
// RUN: %{validate} -DFIXED -Werror

#include "Inputs/pick.h"

__global__ void rotate(int *v) {
  __shared__ int s[256];
  s[threadIdx.x] = v[threadIdx.x];
  __syncthreads();
  v[threadIdx.x] = s[(threadIdx.x + 1) % blockDim.x];
}

void run(int *v) { rotate<<<1, PICK(512, 256)>>>(v); }
