// The guard lets one thread too many through.
// RUN: %exits 1 %{validate} 2>&1 | grep 'error: .*\[out-of-bounds\]'
// RUN: %{validate} -DFIXED -Werror

#include "Inputs/pick.h"

__global__ void negate(int *v, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (PICK(i <= n, i < n))
    v[i] = -v[i];
}

void run(int n) {
  int *v;
  cudaMalloc(&v, n * sizeof(int));
  cudaMemset(v, 1, n * sizeof(int));
  negate<<<n / 64 + 1, 64>>>(v, n);
}
